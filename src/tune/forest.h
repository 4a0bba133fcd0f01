// Extremely randomised regression trees (Geurts, Ernst and Wehenkel, 2006) over a space's points.
#pragma once

#include "tune/space.h"

struct forest;

struct forest *forest_fit(const struct space *space, const struct point *points,
                          const double *targets, size_t count, struct rng *rng);
void forest_free(struct forest *forest);

// How far the trees disagree says how little is known there.
void forest_predict(const struct forest *forest, const struct point *point, double *mean,
                    double *deviation);
