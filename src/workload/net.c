// The forward pass of a Leela Zero residual network.
#include "base/mem.h"
#include "base/units.h"
#include "workload/board.h"
#include "workload/builtin.h"

#include <inttypes.h>
#include <math.h>

static const struct workload_option OPTIONS[] = {
    {"weights", "FILE", "a Leela Zero weights file, plain or gzip"},
    {"shape", "BLOCKSxFILTERS", "seeded random weights of this shape instead"},
    {"batch", "N", "positions evaluated at once"},
    {"moves", "MOVES", "the position, such as \"Q16 D4 pass\""},
    {0},
};

// WINOGRAD is the side of an output tile; the rest after CHANNELS are those of the GEMM.
#define TILES "batch * ceil(side / 4) ** 2"

static const struct parameter_spec GPU[] = {
    {"WINOGRAD", "[2, 4]", "4"},
    {"GROUP", "[16, 32, 64, 128, 256]", "64"},
    {"CHANNELS", "[1, 2]", "1"},
    {"TILE_M", "[16, 32, 64, 128]", "128 if " TILES " >= 512 else 32"},
    {"TILE_N", "[16, 32, 64, 128]", "min(filters, 64)"},
    {"TILE_K", "[8, 16, 32]", "16"},
    {"REG_M", "[4, 8]", "8 if " TILES " >= 512 else 4"},
    {"REG_N", "[4, 8]", "8 if " TILES " >= 512 else 4"},
    {"LANES_N", "[4, 8]", "8"},
    {"STAGES", "[0, 3, 4] if nvidia >= 80 else [0]", "0"},
    {0},
};

static const char *const GPU_HINTS[] = {
    "min(32, max_group) <= GROUP <= max_group",
    "TILE_N < 2 * max(filters, 16) and TILE_M < 2 * max(16, batch * ceil(side / WINOGRAD) ** 2)",
    NULL,
};

static const struct parameter_spec CPU[] = {
    {"WINOGRAD", "[2, 4]", "4"},           {"CHANNELS", "[4, 8, 16]", "lanes"},
    {"REG_M", "[3, 4, 5, 6, 8, 10]", "5"}, {"VECTORS", "[1, 2, 4]", "2"},
    {"WIDTH", "[4, 8, 16]", "lanes"},      {"PANELS_M", "[5, 10, 20, 40]", "20"},
    {"UNROLL", "[1, 2, 4]", "4"},          {0},
};

static const char *const CPU_HINTS[] = {
    "WIDTH == lanes and CHANNELS >= lanes",
    "8 <= REG_M * VECTORS < (32 if lanes == 16 else 16) - VECTORS",
    NULL,
};

static const struct variant_spec VARIANTS[] = {
    {"cpu", NULL, "cpu", CPU, GEMM_CPU_RULES, CPU_HINTS},
    {"gpu", NULL, "not cpu", GPU, GEMM_GPU_RULES, GPU_HINTS},
    {0},
};

static bool find_shape(struct task *task, const json_t *options, struct weights *shape,
                       struct error *err) {
    const char *path = field_text_or(options, "weights", NULL);
    const char *given = field_text_or(options, "shape", NULL);
    if (path && given)
        return FAIL(err, ERROR_USAGE, "give either --weights or --shape");
    if (path) {
        char *whole = realpath(path, NULL);
        field_set_text(task->input, "weights", whole);
        free(whole);
        return weights_read(path, true, shape, err);
    }
    uint64_t sides[2] = {shape->blocks, shape->filters};
    if (given && (units_parse_sides(given, sides, 2, err) != 2 || sides[0] > NET_MAX_BLOCKS ||
                  sides[1] < 1 || sides[1] > NET_MAX_FILTERS))
        return FAIL(err, ERROR_USAGE,
                    "--shape '%s' is not BLOCKSxFILTERS, such as 6x64, up to %dx%d", given,
                    NET_MAX_BLOCKS, NET_MAX_FILTERS);
    shape->blocks = sides[0];
    shape->filters = sides[1];
    return true;
}

static bool define(struct task *task, const json_t *options, const struct device *device,
                   size_t rung, struct error *err) {
    static const struct ladder BLOCKS = {{15, 6, 6, 6}, {6, 6, 6, 6}, 1};
    static const struct ladder FILTERS = {{192, 128, 64, 32}, {64, 64, 32, 32}, 8};
    struct weights shape = {.blocks = ladder_size(&BLOCKS, device, rung),
                            .filters = ladder_size(&FILTERS, device, rung),
                            .side = 19};
    if (!find_shape(task, options, &shape, err))
        return false;
    field_set_size(task->problem, "blocks", shape.blocks);
    field_set_size(task->problem, "filters", shape.filters);
    field_set_size(task->problem, "side", shape.side);
    field_set_text(task->input, "moves", field_text(options, "moves"));
    struct board board = {.side = shape.side};
    weights_release(&shape);
    if (board_play(&board, field_text(options, "moves"), err))
        return option_count(options, "batch", 1, 4096, task->problem, err);
    error_prefix(err, "--moves");
    return false;
}

// Operations are those of the products in the F(4x4,3x3) form, which are fewer than any kernel here
// does, so that the rate never passes the hardware's and two forms of one network compare by it.
static struct cost cost(const json_t *problem) {
    const double filters = field_real(problem, "filters"), side = field_real(problem, "side");
    const double cells = 36 * pow(ceil(side / 4), 2) * field_real(problem, "batch");
    const double pairs = filters * (NET_PLANES + 2 * field_real(problem, "blocks") * filters);
    const double work = 4 * 1.8 * cells * fmax(filters + 15, 32); // F(2x2,3x3) has the most cells
    return (struct cost){.flops = 2 * cells * pairs,
                         .bytes = 4 * 16 * pairs,
                         .footprint = 4 * (36 + 16) * pairs + 3 * work,
                         .largest = fmax(work, 4 * 36 * filters * filters),
                         .rate_unit = "FLOP/s",
                         .bandwidth = "read"};
}

static struct label describe(const json_t *problem) {
    const uint64_t side = field_size(problem, "side");
    return label_of("%" PRIu64 "x%" PRIu64 "%s b%" PRIu64 " %s", field_size(problem, "blocks"),
                    field_size(problem, "filters"),
                    side == 19 ? "" : label_of(" on %" PRIu64, side).text,
                    field_size(problem, "batch"), field_text(problem, "precision"));
}

static bool make_odd(struct task *task, size_t index) {
    json_object_clear(task->input);
    json_object_update_new(
        task->problem, json_pack("{sisisisi}", "blocks", 1, "filters", 37, "side", 7, "batch", 3));
    return index == 0;
}

const struct workload WORKLOAD_NET = {
    .name = "net",
    .summary = "forward pass of a Leela Zero network",
    .options = OPTIONS,
    .precisions = "fp32",
    .variants = VARIANTS,
    .tunable = true,
    .define = define,
    .cost = cost,
    .describe = describe,
    .make_odd = make_odd,
};
