// The operator that a reduce or scan problem asks for.
#pragma once

#include "tune/formula.h"

struct fold {
    struct formula map, combine; // over "xyi" and "ab"
    union number init;
    bool two_inputs, is_sum, maps_x;
};

bool fold_parse(struct fold *fold, const json_t *problem, struct error *err);
void fold_release(struct fold *fold);
