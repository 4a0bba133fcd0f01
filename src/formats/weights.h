// Leela Zero weights files, v1 and v2, plain or gzip.
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

enum {
    NET_PLANES = 18,
    NET_VALUE_HIDDEN = 256,
    NET_MAX_BLOCKS = 256,
    NET_MAX_FILTERS = 1024,
    NET_MAX_SIDE = 25,
};

struct tensor {
    float *values;
    size_t count, line;
};

// A convolution and its batch norm, in the file's order.
struct unit {
    struct tensor weights, bias, mean, variance; // weights are [out][in][ky][kx]
};

struct dense {
    struct tensor weights, bias; // weights are [out][in]
};

struct weights {
    size_t version, blocks, filters, side;
    struct tensor *tensors; // one for each line after the first
    size_t tensor_count;
};

// With `shape_only`, the values are counted and not kept.
bool weights_read(const char *path, bool shape_only, struct weights *weights, struct error *err);
// Random weights of the shape that is set, scaled so that activations stay near 1.
void weights_make(struct weights *weights, uint64_t seed);
void weights_release(struct weights *weights);

struct unit weights_tower(const struct weights *weights, size_t convolution); // 0 is the input's
struct unit weights_policy_unit(const struct weights *weights);
struct unit weights_value_unit(const struct weights *weights);
struct dense weights_policy_dense(const struct weights *weights);
struct dense weights_value_dense(const struct weights *weights, size_t layer); // 0 or 1

// Batch norm as unit(x) = scale * conv(x) + shift.
double unit_scale(const struct unit *unit, size_t channel);
double unit_shift(const struct unit *unit, size_t channel);
