// Chooses the default parameters of `gemm` for a shape. The best tiles for a large square are many
// times too slow for a skinny product or a batch of tiny ones. So this estimates the time of a few
// configurations, with each split of K, and takes the fastest that a search would try.
#include "base/mem.h"
#include "model/params.h"
#include "model/precision.h"
#include "workload/gemm.h"
#include "workload/gemm_grid.h"

#include <math.h>

enum { LARGEST_SPLIT = 256, VECTOR_BYTES = 16 };

// All times are nanoseconds. They were fitted to an H100's times on over 500 random shapes for each
// precision; bench/defaults.py shows how well they choose.
static const double BYTES_PER_NS = 3000;
static const double COMBINE_NS = 9000, COMBINE_NS_PER_SUM = 0.001, COMBINE_NS_PER_PART = 15;
static const double ALIGN_NS = 9000, ALIGN_BYTES_PER_NS = 2000;
// What a step costs more where its operands are loaded one element at a time.
static const double SCALAR_LOAD_SHARE = 0.2;
// What a short tile of gemm_grid.h costs, of a full one. That is a little more than a 128 x 256
// tile.
static const double SHORT_TILE_SHARE = 0.7;

// What one compute unit takes.
struct costs {
    double tile;                  // for each tile, whatever its K
    double step;                  // for each step of k of a tile, when it is kept busy
    double latency;               // of such a step, however little else it has to do
    double overlap;               // tiles whose latencies overlap
    double result, ragged_result; // for each element that it stores, if C's rows are aligned or not
};

enum loads {
    LOADS_VECTORS, // vectors where an operand's rows are aligned, and else single elements
    LOADS_STAGED,  // likewise, but an operand that it transposes always comes by elements
    LOADS_ALIGNED, // always vectors, from an aligned copy if need be
};

struct candidate {
    const char *variant;
    uint64_t tile_m, tile_n, tile_k;
    const char *others; // parameters, apart from the tile's sides and SPLIT_K
    enum loads loads;
    struct costs costs;
};

#define GPU(tile_m, tile_n, tile_k, reg_m, reg_n, lanes_n, stages, registers)                      \
    "gpu", tile_m, tile_n, tile_k,                                                                 \
        "TILE_K=" #tile_k " REG_M=" #reg_m " REG_N=" #reg_n " LANES_N=" #lanes_n                   \
        " STAGES=" #stages " REGISTERS=" #registers " PACK=0",                                     \
        (stages) ? LOADS_STAGED : LOADS_VECTORS

static const struct candidate SINGLES[] = {
    {GPU(8, 64, 8, 4, 4, 16, 0, 0), {5, 6.43, 47, 16, 0.02, 0.02}},
    {GPU(8, 64, 16, 4, 4, 16, 0, 0), {18.8, 5.67, 27.6, 9.39, 0.0919, 0.02}},
    {GPU(64, 8, 16, 4, 4, 2, 4, 0), {5, 2.56, 17.2, 1.96, 0.0508, 0.829}},
    {GPU(16, 32, 8, 4, 4, 8, 0, 0), {5, 5.53, 44.9, 16, 0.0227, 0.0608}},
    {GPU(16, 32, 16, 4, 4, 8, 0, 0), {22.4, 5.2, 24.6, 11, 0.0553, 0.0271}},
    {GPU(16, 32, 32, 4, 4, 8, 4, 0), {69.6, 3.21, 14.7, 3.16, 0.02, 0.0216}},
    {GPU(32, 16, 8, 4, 4, 4, 0, 0), {5, 5.27, 39.6, 14.6, 0.02, 0.298}},
    {GPU(32, 16, 16, 4, 4, 4, 0, 0), {5, 5.27, 26.9, 11.7, 0.0607, 0.258}},
    {GPU(32, 16, 32, 4, 4, 4, 4, 0), {45.7, 2.56, 13.7, 2.64, 0.0753, 0.325}},
    {GPU(64, 16, 32, 4, 4, 4, 3, 0), {11.9, 9.28, 11.1, 4, 0.0783, 0.502}},
    {GPU(32, 32, 16, 4, 4, 8, 4, 0), {39.3, 7.05, 14.1, 4.38, 0.02, 0.146}},
    {GPU(32, 32, 32, 4, 4, 8, 4, 0), {51, 8.06, 12.2, 3.37, 0.0585, 0.204}},
    {GPU(16, 64, 16, 8, 4, 16, 0, 0), {5.03, 7.95, 37.5, 8, 0.0972, 0.02}},
    {GPU(64, 64, 16, 8, 4, 8, 4, 0), {5, 22.3, 24, 3, 0.02, 0.189}},
    {GPU(32, 128, 16, 8, 4, 8, 0, 0), {5, 24.3, 22.1, 2.4, 0.066, 0.069}},
    {GPU(64, 64, 16, 8, 8, 8, 3, 168), {5, 20.5, 33.7, 4.24, 0.02, 0.347}},
    {GPU(32, 128, 8, 8, 8, 8, 3, 168), {5, 20.7, 39.7, 3.66, 0.02, 0.207}},
    {GPU(128, 32, 16, 8, 8, 4, 3, 168), {5, 20.5, 38.7, 2.51, 0.02, 0.658}},
    {GPU(64, 128, 8, 8, 8, 8, 3, 168), {5, 41, 29.5, 2.34, 0.02, 0.241}},
    {GPU(128, 64, 16, 16, 4, 16, 3, 168), {5, 41.5, 25, 16, 0.0516, 0.155}},
    {GPU(128, 128, 8, 8, 8, 8, 0, 0), {5, 77, 58, 2, 0.2, 0.4}},
    {0},
};

#define TENSOR(tile_m, tile_n, tile_k, warp_m, warp_n, stages)                                     \
    "tensor", tile_m, tile_n, tile_k,                                                              \
        "TILE_K=" #tile_k " WARP_M=" #warp_m " WARP_N=" #warp_n " STAGES=" #stages                 \
        " REGISTERS=0 PACK=0",                                                                     \
        LOADS_ALIGNED
#define BULK(tile_m, tile_n, teams, resident)                                                      \
    "bulk", tile_m, tile_n, 64, "TEAMS=" #teams " RESIDENT=" #resident, LOADS_ALIGNED

static const struct candidate HALVES[] = {
    {TENSOR(32, 32, 32, 32, 32, 2), {5, 2.32, 9.81, 16, 0.174, 0.652}},
    {TENSOR(32, 64, 64, 16, 32, 4), {312, 1.31, 2.97, 1.15, 0.124, 0.581}},
    {TENSOR(64, 32, 64, 32, 16, 4), {304, 1.44, 2.74, 1.06, 0.125, 0.57}},
    {TENSOR(32, 64, 32, 32, 32, 3), {89.6, 2.36, 5.24, 2.51, 0.141, 0.675}},
    {TENSOR(64, 32, 32, 32, 32, 3), {74.7, 2.56, 5.46, 2.74, 0.166, 0.689}},
    {TENSOR(32, 128, 32, 32, 32, 4), {5, 1.6, 5.35, 1.06, 0.225, 0.799}},
    {TENSOR(128, 32, 32, 32, 32, 4), {5, 2.83, 5.18, 1.18, 0.253, 0.775}},
    {BULK(64, 64, 1, 2), {198, 3.45, 1, 1, 0.02, 0.186}},
    {BULK(64, 64, 1, 3), {108, 3.53, 2.7, 2, 0.02, 0.215}},
    {BULK(64, 128, 1, 1), {550, 4.8, 1, 1, 0.0207, 0.4}},
    {BULK(128, 64, 2, 1), {351, 5.22, 1, 1, 0.02, 0.242}},
    {BULK(128, 128, 2, 1), {671, 7.14, 1, 1, 0.02, 0.371}},
    {BULK(128, 192, 2, 1), {882, 9.11, 1, 1, 0.0309, 0.321}},
    // Taken from the row above, with a dearer step, so it wins only where it covers C better.
    {BULK(192, 128, 3, 1), {882, 10, 1, 1, 0.0309, 0.321}},
    {BULK(128, 256, 2, 1), {1480, 10.9, 1, 1, 0.0289, 0.45}},
    // From the row above and five large shapes, on which it gains 1 to 6% unless it covers C worse.
    {BULK(192, 256, 2, 1), {4200, 15.6, 1, 1, 0.0289, 0.45}},
    {0},
};

#define TENSOR_FP64(tile_m, tile_n, tile_k, reg_m, reg_n, stages)                                  \
    "tensor_fp64", tile_m, tile_n, tile_k,                                                         \
        "TILE_K=" #tile_k " REG_M=" #reg_m " REG_N=" #reg_n " STAGES=" #stages " PACK=0",          \
        LOADS_STAGED
#define BULK_FP64(tile_m, tile_n, warp_m, warp_n, depth, resident)                                 \
    "bulk_fp64", tile_m, tile_n, 16,                                                               \
        "WARP_M=" #warp_m " WARP_N=" #warp_n " DEPTH=" #depth " RESIDENT=" #resident,              \
        LOADS_ALIGNED

static const struct candidate DOUBLES[] = {
    {TENSOR_FP64(32, 32, 8, 4, 4, 0), {5.08, 8.76, 28.7, 8, 0.213, 0.8}},
    {TENSOR_FP64(32, 32, 8, 4, 4, 3), {5, 8.16, 15, 5.06, 0.385, 0.882}},
    {TENSOR_FP64(32, 32, 16, 4, 4, 4), {5, 4.18, 11.3, 1.21, 0.313, 1.07}},
    {TENSOR_FP64(32, 64, 16, 4, 4, 3), {5, 8.36, 13.8, 1.05, 0.483, 1.12}},
    {TENSOR_FP64(64, 32, 16, 4, 4, 3), {5, 8.36, 16.2, 1.17, 0.464, 1.22}},
    {TENSOR_FP64(64, 64, 8, 4, 8, 3), {5, 16.7, 23.3, 1.65, 0.546, 1.3}},
    {BULK_FP64(16, 64, 16, 16, 8, 3), {5, 4.18, 7.92, 1.15, 0.02, 1.3}},
    {BULK_FP64(64, 16, 16, 16, 8, 3), {5, 4.18, 7.74, 1.07, 0.02, 1.56}},
    {BULK_FP64(32, 32, 16, 16, 8, 1), {513, 4.18, 7.44, 1, 0.02, 0.611}},
    {BULK_FP64(64, 64, 32, 16, 8, 1), {22.1, 16.7, 8.69, 1, 0.0652, 1.23}},
    {BULK_FP64(128, 64, 32, 32, 8, 1), {349, 35, 1, 16, 0.0602, 1.27}},
    {BULK_FP64(128, 128, 64, 32, 16, 1), {1330, 66.9, 4.37, 1, 0.0788, 1.38}},
    {0},
};

// NULL where the costs above say nothing. The plain kernel's are assumed to hold from Ampere on.
static const struct candidate *candidates_for(size_t element_bytes, const struct device *device) {
    if (element_bytes == sizeof(float))
        return device->nvidia_arch >= 80 ? SINGLES : NULL;
    if (device->nvidia_arch != 90 || device->lacks_tensor_maps)
        return NULL;
    return element_bytes == sizeof(double) ? DOUBLES : HALVES;
}

struct side {
    uint64_t lines;
    bool k_fast, is_aligned;
};

struct shape {
    struct side a, b;
    bool c_is_aligned;
    uint64_t k;
    double batch, element_bytes, units;
};

static struct side side_of(uint64_t lines, uint64_t k, bool k_fast, size_t element_bytes) {
    const uint64_t row_bytes = (k_fast ? k : lines) * element_bytes;
    return (struct side){lines, k_fast, row_bytes % VECTOR_BYTES == 0};
}

static struct shape shape_of(const struct settings *problem, const struct device *device) {
    const struct gemm_problem gemm = gemm_problem_of(problem);
    const size_t bytes = precision_of(problem)->bytes;
    // Doubles are stored in runs of four, which are slow if they straddle the cache's sectors.
    const size_t c_vector = MAX(VECTOR_BYTES / bytes, 4);
    return (struct shape){.a = side_of(gemm.m, gemm.k, !gemm.a_transposed, bytes),
                          .b = side_of(gemm.n, gemm.k, gemm.b_transposed, bytes),
                          .c_is_aligned = gemm.n % c_vector == 0,
                          .k = gemm.k,
                          .batch = (double)gemm.batch,
                          .element_bytes = (double)bytes,
                          .units = (double)MAX(device->compute_units, 1)};
}

static double results_of(const struct shape *shape) {
    return shape->batch * (double)shape->a.lines * (double)shape->b.lines;
}

static double operand_bytes(const struct shape *shape, uint64_t lines) {
    return shape->batch * (double)lines * (double)shape->k * shape->element_bytes;
}

static bool comes_by_elements(enum loads loads, struct side side) {
    if (loads == LOADS_ALIGNED)
        return false;
    return !side.is_aligned || (loads == LOADS_STAGED && side.k_fast);
}

// The steps of one tile, counted dearer for the part of their loads that is not vectors.
static double steps_of(const struct shape *shape, const struct candidate *candidate,
                       uint64_t split) {
    const uint64_t steps = round_up(ceil_div(shape->k, split), candidate->tile_k);
    const uint64_t a_lines = comes_by_elements(candidate->loads, shape->a) ? candidate->tile_m : 0;
    const uint64_t b_lines = comes_by_elements(candidate->loads, shape->b) ? candidate->tile_n : 0;
    const double scalar =
        (double)(a_lines + b_lines) / (double)(candidate->tile_m + candidate->tile_n);
    return (double)steps * (1 + SCALAR_LOAD_SHARE * scalar);
}

// What the busiest compute unit has to do, in whole tiles.
static double tiles_per_unit(const struct shape *shape, const struct candidate *candidate,
                             uint64_t split) {
    const uint64_t tiles_in_row = ceil_div(shape->b.lines, candidate->tile_n);
    const double parts = shape->batch * (double)split;
    // In a batch, one work-group may get a full tile in every round.
    if (gemm_grid_is_uneven(candidate->tile_m, candidate->tile_n) && parts == 1) {
        const struct uneven_grid grid =
            gemm_grid_uneven(shape->a.lines, tiles_in_row, (uint64_t)shape->units);
        return (double)grid.full_rounds + SHORT_TILE_SHARE * (double)grid.short_rounds;
    }
    const uint64_t per_product = ceil_div(shape->a.lines, candidate->tile_m) * tiles_in_row;
    return ceil(parts * (double)per_product / shape->units);
}

// Work, latency and memory each bound the time, and they overlap only in part.
static double multiply_ns(const struct shape *shape, const struct candidate *candidate,
                          uint64_t split) {
    const struct costs *costs = &candidate->costs;
    const double tiles = tiles_per_unit(shape, candidate, split);
    const double steps = steps_of(shape, candidate, split);
    const double stored = results_of(shape) * (double)split / shape->units;
    const double result = shape->c_is_aligned ? costs->result : costs->ragged_result;
    const double work = tiles * (costs->tile + steps * costs->step) + stored * result;
    const double latency = fmax(1, tiles / costs->overlap) * steps * costs->latency;
    const double bytes = operand_bytes(shape, shape->a.lines + shape->b.lines) +
                         results_of(shape) * shape->element_bytes;
    return hypot(hypot(work, latency), bytes / BYTES_PER_NS);
}

static double estimate_ns(const struct shape *shape, const struct candidate *candidate,
                          uint64_t split) {
    double ns = multiply_ns(shape, candidate, split);
    if (split > 1)
        ns += COMBINE_NS +
              (double)split * (COMBINE_NS_PER_PART + results_of(shape) * COMBINE_NS_PER_SUM);
    const uint64_t ragged_lines =
        (shape->a.is_aligned ? 0 : shape->a.lines) + (shape->b.is_aligned ? 0 : shape->b.lines);
    if (candidate->loads == LOADS_ALIGNED && ragged_lines > 0)
        ns += ALIGN_NS + operand_bytes(shape, ragged_lines) / ALIGN_BYTES_PER_NS;
    return ns;
}

static bool find_in(struct space *space, const struct candidate *candidate, uint64_t split,
                    struct point *point) {
    struct settings params = {0};
    struct error outside = {0};
    settings_set_text(&params, PARAMS_VARIANT, candidate->variant);
    settings_set_size(&params, "TILE_M", candidate->tile_m);
    settings_set_size(&params, "TILE_N", candidate->tile_n);
    settings_set_size(&params, "SPLIT_K", split);
    const bool found = params_parse(candidate->others, &params, &outside) &&
                       space_find(space, &params, point, &outside);
    settings_release(&params);
    return found;
}

bool gemm_suggest(const struct settings *problem, const struct device *device, struct space *space,
                  struct point *best) {
    const struct shape shape = shape_of(problem, device);
    const struct candidate *candidate = candidates_for(precision_of(problem)->bytes, device);
    double best_ns = INFINITY;
    for (; candidate && candidate->variant; candidate++)
        for (uint64_t split = 1; split <= LARGEST_SPLIT; split *= 2) {
            const double ns = estimate_ns(&shape, candidate, split);
            struct point point;
            if (ns < best_ns && find_in(space, candidate, split, &point)) {
                best_ns = ns;
                *best = point;
            }
        }
    return isfinite(best_ns);
}
