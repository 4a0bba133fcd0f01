#include "kernels/net/reference.h"

#include "base/mem.h"

#include <math.h>
#include <string.h>

#if defined(__x86_64__) && defined(__GLIBC__)
#define WIDE_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define WIDE_VECTORS
#endif

enum { BLOCK_POINTS = 5, BLOCK_OUTPUTS = 8 };

typedef double quad __attribute__((vector_size(32), aligned(8)));

// Activations as [y][x][channel], inside a border of zeros that is wide enough for whole blocks.
struct image {
    double *values;
    size_t side, channels;
};

static size_t pitch_of(const struct image *image) {
    return (image->side + BLOCK_POINTS + 1) * image->channels;
}

static struct image image_make(size_t side, size_t channels) {
    struct image image = {NULL, side, channels};
    image.values = mem_alloc((side + 2) * pitch_of(&image), sizeof(double));
    return image;
}

static double *image_at(const struct image *image, size_t point) {
    return image->values + (point / image->side + 1) * pitch_of(image) +
           (point % image->side + 1) * image->channels;
}

// The sums of neighbouring points from `in` on. `taps` is [ky][kx][input][output of the block].
WIDE_VECTORS static void sum_block(const double *in, size_t pitch, size_t inputs,
                                   const double *taps, double out[BLOCK_POINTS][BLOCK_OUTPUTS]) {
    quad sums[BLOCK_POINTS][2] = {{{0}}};
    const quad *tap = (const quad *)taps;
    for (const double *row = in - pitch - inputs; row <= in + pitch; row += pitch)
        for (size_t i = 0; i < 3 * inputs; i++, tap += 2)
            for (size_t point = 0; point < BLOCK_POINTS; point++) {
                sums[point][0] += row[point * inputs + i] * tap[0];
                sums[point][1] += row[point * inputs + i] * tap[1];
            }
    memcpy(out, sums, sizeof sums);
}

// out = relu(unit(in) + out) with `residual`, and relu(unit(in)) without.
static void convolve(const struct unit *unit, const struct image *in, const struct image *out,
                     bool residual) {
    const size_t inputs = in->channels, side = in->side;
    double *taps = mem_alloc(9 * inputs * BLOCK_OUTPUTS, sizeof *taps);
    for (size_t first = 0; first < out->channels; first += BLOCK_OUTPUTS) {
        const size_t outputs = MIN(BLOCK_OUTPUTS, out->channels - first);
        double shifts[BLOCK_OUTPUTS], sums[BLOCK_POINTS][BLOCK_OUTPUTS];
        for (size_t f = 0; f < outputs; f++) {
            const double scale = unit_scale(unit, first + f);
            shifts[f] = unit_shift(unit, first + f);
            for (size_t i = 0; i < 9 * inputs; i++)
                taps[(i % 9 * inputs + i / 9) * BLOCK_OUTPUTS + f] =
                    scale * unit->weights.values[(first + f) * inputs * 9 + i];
        }
        for (size_t point = 0, count; point < side * side; point += count) {
            count = MIN(BLOCK_POINTS, side - point % side);
            sum_block(image_at(in, point), pitch_of(in), inputs, taps, sums);
            for (size_t i = 0; i < count; i++) {
                double *to = image_at(out, point + i) + first;
                for (size_t f = 0; f < outputs; f++)
                    to[f] = MAX(sums[i][f] + shifts[f] + (residual ? to[f] : 0), 0);
            }
        }
    }
    free(taps);
}

// A 1x1 unit and its ReLU, to [channel][point].
static void apply_head(const struct unit *unit, const struct image *in, double *out) {
    const size_t points = in->side * in->side;
    for (size_t i = 0; i < unit->bias.count * points; i++) {
        const size_t f = i / points;
        const double *from = image_at(in, i % points);
        double sum = 0;
        for (size_t c = 0; c < in->channels; c++)
            sum += from[c] * unit->weights.values[f * in->channels + c];
        out[i] = fmax(unit_scale(unit, f) * sum + unit_shift(unit, f), 0);
    }
}

static void apply_dense(struct dense dense, const double *in, double *out) {
    const size_t inputs = dense.weights.count / dense.bias.count;
    for (size_t o = 0; o < dense.bias.count; o++) {
        out[o] = dense.bias.values[o];
        for (size_t i = 0; i < inputs; i++)
            out[o] += dense.weights.values[o * inputs + i] * in[i];
    }
}

static float *keep(float *to, const double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        to[i] = (float)values[i];
    return to + count;
}

static void run_heads(const struct weights *weights, const struct image *tower, float *to) {
    const size_t points = weights->side * weights->side;
    const struct unit policy = weights_policy_unit(weights), value = weights_value_unit(weights);
    double *results = mem_alloc(4 * points + 2, sizeof *results), hidden[NET_VALUE_HIDDEN] = {0};
    apply_head(&policy, tower, results);
    apply_head(&value, tower, results + 2 * points);
    apply_dense(weights_policy_dense(weights), results, results + 3 * points);
    apply_dense(weights_value_dense(weights, 0), results + 2 * points, hidden);
    for (size_t i = 0; i < NET_VALUE_HIDDEN; i++)
        hidden[i] = fmax(hidden[i], 0);
    apply_dense(weights_value_dense(weights, 1), hidden, results + 4 * points + 1);
    keep(to, results, 4 * points + 2);
    free(results);
}

float *reference_run(const struct weights *weights, const uint32_t *planes, bool every_layer) {
    const size_t side = weights->side, points = side * side, filters = weights->filters,
                 last = 2 * weights->blocks;
    float *results =
              mem_alloc(points * (filters * (every_layer ? last + 1 : 1) + 4) + 2, sizeof *results),
          *to = results;
    const struct image input = image_make(side, NET_PLANES);
    const struct image boards[] = {image_make(side, filters),
                                   image_make(side, filters)}; // the tower, and a block's middle
    for (size_t i = 0; i < points * NET_PLANES; i++)
        image_at(&input, i / NET_PLANES)[i % NET_PLANES] =
            planes[i / NET_PLANES] >> i % NET_PLANES & 1;
    for (size_t layer = 0; layer <= last; layer++) {
        const struct unit unit = weights_tower(weights, layer);
        convolve(&unit, layer ? &boards[1 - layer % 2] : &input, &boards[layer % 2],
                 layer && layer % 2 == 0);
        for (size_t point = 0; (every_layer || layer == last) && point < points; point++)
            to = keep(to, image_at(&boards[layer % 2], point), filters);
    }
    run_heads(weights, &boards[0], to);
    free(input.values);
    free(boards[0].values);
    free(boards[1].values);
    return results;
}
