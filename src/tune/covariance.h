// How closely the merits of two sites are taken to go together. It has three terms: a constant, the
// product of their hints, and, within one variant, a likeness that falls with the weighted
// difference of their traits and hints. The weights are learned.
#pragma once

#include "tune/space.h"

enum { MOST_HINTS = 8 };

// A point, and what is known of it from elsewhere. The model finds out how merit goes with each
// hint. A hint that is zero everywhere has no effect.
struct site {
    struct point point;
    float hints[MOST_HINTS];
};

// Sites are compared in batches. Compilers turn loops of this fixed length into vector code.
enum { BATCH = 16 };

// A number for each site of a batch.
struct batch_row {
    float of[BATCH];
};

struct covariance;

struct covariance *covariance_create(const struct space *space);
void covariance_free(struct covariance *model);

// Replaces the sites that others are compared with, by a copy.
void covariance_set_sites(struct covariance *model, const struct site *sites, size_t count);
// Compares a batch of at most BATCH sites with each of the first `row_count` that were set.
void covariance_compare(const struct covariance *model, const struct site *sites, size_t count,
                        struct batch_row *rows, size_t row_count);
double covariance_with_itself(const struct covariance *model, const struct site *site);
double covariance_noise(const struct covariance *model); // the variance that measuring adds

// Moves the weights by one step. `pulls` is the lower triangle of a square matrix over the first
// `count` sites that were set: the slope of the log likelihood by the covariance of each pair.
void covariance_learn(struct covariance *model, const double *pulls, size_t count);
