#include "kernels/net/reference.h"

#include "base/mem.h"

#include <math.h>

// Adds what one input point gives to one output point. Most inputs are zero, after a ReLU.
static void add_tap(const double *restrict in, const double *restrict taps, double *restrict sums,
                    size_t inputs, size_t outputs) {
    for (size_t c = 0; c < inputs; c++)
        for (size_t f = 0; in[c] != 0 && f < outputs; f++)
            sums[f] += in[c] * taps[c * outputs + f];
}

// out = relu(unit(in) + out), so `out` holds the residual or zeros. `reach` is 1 for 3x3, 0 for
// 1x1.
static void convolve(const struct unit *unit, size_t side, size_t reach, const double *in,
                     double *out) {
    const size_t span = 2 * reach + 1, outputs = unit->bias.count;
    const size_t inputs = unit->weights.count / (outputs * span * span);
    double *taps = mem_alloc(inputs * outputs, sizeof *taps);
    for (size_t tap = 0; tap < span * span; tap++) {
        for (size_t f = 0; f < outputs; f++) {
            const double scale = unit_scale(unit, f);
            for (size_t c = 0; c < inputs; c++)
                taps[c * outputs + f] =
                    scale * unit->weights.values[(f * inputs + c) * span * span + tap];
        }
        for (size_t point = 0; point < side * side; point++) {
            // Off the board's low edges these wrap around, and so fail the same test.
            const size_t x = point % side + tap % span - reach,
                         y = point / side + tap / span - reach;
            if (x < side && y < side)
                add_tap(in + (y * side + x) * inputs, taps, out + point * outputs, inputs, outputs);
        }
    }
    for (size_t f = 0; f < outputs; f++) {
        const double shift = unit_shift(unit, f);
        for (size_t point = 0; point < side * side; point++)
            out[point * outputs + f] = fmax(out[point * outputs + f] + shift, 0);
    }
    free(taps);
}

// `in` is [point][channel], which the layer reads channel by channel.
static void apply_dense(struct dense dense, const double *in, size_t channels, double *out) {
    const size_t inputs = dense.weights.count / dense.bias.count, points = inputs / channels;
    for (size_t o = 0; o < dense.bias.count; o++) {
        out[o] = dense.bias.values[o];
        for (size_t i = 0; i < inputs; i++)
            out[o] += dense.weights.values[o * inputs + i] * in[i % points * channels + i / points];
    }
}

void net_reference(struct bench *bench, const struct weights *weights, const uint32_t *planes,
                   double *tower, double *logits) {
    const size_t side = weights->side, points = side * side;
    const size_t size = points * MAX(weights->filters, NET_PLANES);
    double *other = mem_alloc(size, sizeof *other);
    for (size_t i = 0; i < points * NET_PLANES; i++)
        other[i] = planes[i / NET_PLANES] >> i % NET_PLANES & 1;
    memset(tower, 0, points * weights->filters * sizeof *tower);
    for (size_t layer = 0; layer <= 2 * weights->blocks; layer++) {
        bench_announce(bench, ACTIVITY_PREPARE);
        const struct unit unit = weights_tower(weights, layer);
        if (layer % 2)
            convolve(&unit, side, 1, tower, memset(other, 0, size * sizeof *other));
        else
            convolve(&unit, side, 1, other, tower);
    }

    const struct unit policy = weights_policy_unit(weights), value = weights_value_unit(weights);
    convolve(&policy, side, 0, tower, memset(other, 0, size * sizeof *other));
    apply_dense(weights_policy_dense(weights), other, 2, logits);
    convolve(&value, side, 0, tower, memset(other, 0, size * sizeof *other));
    double hidden[NET_VALUE_HIDDEN] = {0};
    apply_dense(weights_value_dense(weights, 0), other, 1, hidden);
    for (size_t i = 0; i < NET_VALUE_HIDDEN; i++)
        hidden[i] = fmax(hidden[i], 0);
    apply_dense(weights_value_dense(weights, 1), hidden, 1, logits + points + 1);
    free(other);
}
