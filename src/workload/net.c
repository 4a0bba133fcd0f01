// The forward pass of a Leela Zero residual network. The kernels' files say what each parameter
// means.
#include "workload/net.h"

#include "base/mem.h"
#include "base/paths.h"
#include "base/units.h"
#include "model/precision.h"
#include "workload/board.h"
#include "workload/builtin.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_THREADS = 16 };

static const struct workload_option OPTIONS[] = {
    {"weights", "FILE", "a Leela Zero weights file, plain or gzip", NULL, "random ones"},
    {"shape", "BLOCKSxFILTERS", "seeded random weights of this shape instead", NULL,
     "to suit the device"},
    {"batch", "N", "positions evaluated at once", NULL, "1"},
    {"moves", "MOVES", "the position, such as \"Q16 D4 pass\"", NULL, "an empty board"},
    {"threads", "N", "batches in flight, each on a queue of its own", NULL, "1"},
    {0},
};

#define LARGE "batch * ceil(side / 4) ** 2 >= 256"
#define RELAXED                                                                                    \
    { "RELAXED", "[0, 1]", "0" }
// Halves keep too few bits of F(4x4)'s large cells for it to be their default.
#define WINOGRAD                                                                                   \
    { "WINOGRAD", "[2, 4]", "2 if precision == 'fp16' else 4" }
#define GPU_TRANSFORMS                                                                             \
    WINOGRAD, {"SLAB", "[4, 8, 16, 32, 64]", "32 if " LARGE " else 8"},                            \
        {"CHANNELS", "[1, 2, 4]", "1"}, {                                                          \
        "GROUP", "[32, 64, 128, 224, 256, 416, 800]", "416 if " LARGE " else 224"                  \
    }
#define TRANSFORM_RULE "GROUP <= max_group and CHANNELS <= SLAB"
#define TRANSFORM_ITEMS "ceil(side / WINOGRAD) ** 2 * SLAB // CHANNELS"
#define TRANSFORM_HINT                                                                             \
    "min(" TRANSFORM_ITEMS ", 4 * max_group) <= 4 * GROUP and GROUP < " TRANSFORM_ITEMS            \
    " + 64 and "                                                                                   \
    "GROUP * CHANNELS <= 832 and (WINOGRAD == 2 or CHANNELS < 4)"
#define TILE_HINT                                                                                  \
    "TILE_N < 2 * max(filters, 16) and TILE_M < 2 * max(32, batch * ceil(side / WINOGRAD) ** 2)"

static const struct parameter_spec GPU[] = {
    GPU_TRANSFORMS,
    {"TILE_M", "[16, 32, 64, 128]", "64 if " LARGE " else 32"},
    {"TILE_N", "[16, 32, 64, 128]", "min(filters, 64 if " LARGE " else 32)"},
    {"TILE_K", "[8, 16, 32]", "16"},
    {"REG_M", "[4, 8]", "8 if " LARGE " else 4"},
    {"REG_N", "[4, 8]", "8 if " LARGE " else 4"},
    {"LANES_N", "[4, 8]", "8 if " LARGE " else 4"},
    {"STAGES", "[0, 3, 4] if nvidia >= 80 and precision != 'fp16' else [0]",
     "0 if " LARGE " else 4"},
    RELAXED,
    {0},
};
static const char *const GPU_RULES[] = {TRANSFORM_RULE, GEMM_GPU_RULES, NULL};
static const char *const GPU_HINTS[] = {TRANSFORM_HINT, TILE_HINT,
                                        "REG_M * REG_N >= 32 or not " LARGE, NULL};

static const struct parameter_spec TENSOR[] = {
    {"WARPS", "[2, 4, 8, 12, 16]",
     "12 if batch * side * side >= 128 * units else 8 if batch * side * side >= 24 * units else 4"},
    {"WARP_M", "[16, 32]", "16"},
    {"TILE_N", "[64, 128, 192, 256]",
     "(128 if filters % 192 else 192) if batch * side * side >= 80 * units and filters > 64 else "
     "64"},
    {"TAPS", "[3, 9]", "9"},
    {"STAGES", "[2, 3, 4, 6]", "3"},
    RELAXED,
    {0},
};
#define TENSOR_BYTES                                                                               \
    "STAGES * 32 * (TAPS * TILE_N + WARPS * WARP_M + 12 + 2 * (side + 1 if TAPS == 9 else 1))"
#define TENSOR_RULE                                                                                \
    "32 * WARPS <= max_group and WARP_M * (TILE_N + 8 * TAPS) // 32 + 32 <= min(255, 2048 // "     \
    "WARPS)"
static const char *const TENSOR_RULES[] = {TENSOR_RULE, TENSOR_BYTES " <= local_bytes", NULL};
static const char *const HOPPER_RULES[] = {TENSOR_RULE, "WARPS % 4 == 0",
                                           TENSOR_BYTES " <= 226 * 1024", NULL};
static const char *const TENSOR_HINTS[] = {"TILE_N < filters + 64", NULL};

// A board's rows, in blocks of 64, and how many tiles of 64 by 32 a layer has for each unit.
#define BOARD_BLOCKS "ceil(side * (side + 1) / 64)"
#define TOWER_LOAD "batch * " BOARD_BLOCKS " * ceil(filters / 32) / units"
#define TOWER_TEAMS                                                                                \
    "(3 if " TOWER_LOAD " > 5 and " BOARD_BLOCKS " % 3 == 0 else 2 if " TOWER_LOAD                 \
    " > 2.5 and " BOARD_BLOCKS " > 1 else 1)"

static const struct parameter_spec TOWER[] = {
    {"TILE_M", "[64, 128, 192, 384]", "64 * " TOWER_TEAMS},
    {"TILE_N", "[32, 64, 96, 128, 192]",
     "32 if filters <= 32 or " TOWER_LOAD " < 1.2 else 64 if " TOWER_LOAD " < 12 else "
     "96 if ceil(filters / 32) % 3 == 0 else 128 if ceil(filters / 32) % 4 == 0 else 64"},
    {"TEAMS", "[1, 2, 3]", TOWER_TEAMS},
    {"RESIDENT", "[1, 2]", "2 if filters <= 64 and " TOWER_LOAD " > 5 else 1"},
    {0},
};
static const char *const TOWER_RULES[] = {
    TEAMS_SHARE_ROWS,
    WGMMA_REGISTER_RULES,
    "2 * (288 * TILE_N + 32 * (TILE_M + 2 * ceil((side + 2) / 8) * 8)) <= " PIPELINE_BYTES,
    "(2 * blocks + 1) * batch * ceil(side * (side + 1) / TILE_M) * ceil(filters / TILE_N) < 2 ** "
    "31",
    NULL,
};
static const char *const TOWER_HINTS[] = {"TILE_N < filters + 32 and TILE_M <= 64 * " BOARD_BLOCKS,
                                          NULL};

static const struct parameter_spec ROWS[] = {{"SLICES", "[4, 8, 12, 16]", "16"},
                                             {"REG_N", "[1, 2]", "1"},
                                             {"AHEAD", "[1, 2]", "1"},
                                             RELAXED,
                                             {0}};
#define ROWS_FIT "12 * side * max(ceil(filters / 16) * 16, 32) <= local_bytes"
static const char *const ROWS_RULES[] = {
    "32 * SLICES // REG_N <= max_group and SLICES * side * 128 <= local_bytes", ROWS_FIT, NULL};
// While a layer's arithmetic takes about as long as a launch.
#define FEW "batch * (side * filters) ** 2 <= 130000 * units"

static const struct parameter_spec CPU[] = {
    WINOGRAD,
    {"SLAB", "[16, 32, 64]", "32"},
    {"CHANNELS", "[4, 8, 16]", "lanes"},
    {"REG_M", "[3, 4, 5, 6, 8, 10]", "5"},
    {"VECTORS", "[1, 2, 4]", "2"},
    {"WIDTH", "[4, 8, 16]", "lanes"},
    {"PANELS_M", "[5, 10, 20, 40]", "20"},
    {"UNROLL", "[1, 2, 4]", "4"},
    RELAXED,
    {0},
};
static const char *const CPU_RULES[] = {GEMM_CPU_RULES, NULL};
static const char *const CPU_HINTS[] = {
    "WIDTH == lanes and CHANNELS >= lanes",
    "8 <= REG_M * VECTORS < (32 if lanes == 16 else 16) - VECTORS",
    NULL,
};

static const struct variant_spec VARIANTS[] = {
    {"cpu", NULL, "cpu", CPU, CPU_RULES, CPU_HINTS, NULL},
    {"tower", HAS_HOPPER, HAS_HOPPER, TOWER, TOWER_RULES, TOWER_HINTS, "tensor"},
    {"hopper", HAS_HOPPER, HAS_HOPPER, TENSOR, HOPPER_RULES, TENSOR_HINTS, "tensor"},
    {"tensor", HAS_TENSOR, HAS_TENSOR, TENSOR, TENSOR_RULES, TENSOR_HINTS, "tensor"},
    {"rows", NULL, FEW " and " ROWS_FIT " and not (cpu or " HAS_TENSOR ")", ROWS, ROWS_RULES, NULL,
     NULL},
    {"gpu", NULL, "not (cpu or " HAS_TENSOR ")", GPU, GPU_RULES, GPU_HINTS, NULL},
    {0},
};

struct net_problem net_problem_of(const struct settings *problem) {
    return (struct net_problem){.blocks = settings_size(problem, "blocks"),
                                .filters = settings_size(problem, "filters"),
                                .side = settings_size(problem, "side"),
                                .batch = settings_size(problem, "batch"),
                                .threads = settings_size(problem, "threads")};
}

static void set_shape(struct settings *problem, const struct net_problem *shape) {
    settings_set_size(problem, "blocks", shape->blocks);
    settings_set_size(problem, "filters", shape->filters);
    settings_set_size(problem, "side", shape->side);
}

static bool read_shape(const char *given, struct net_problem *shape, struct error *err) {
    uint64_t sides[2] = {0};
    struct error unreadable = {0}; // the message below says more
    if (units_parse_sides(given, sides, 2, &unreadable) != 2 || sides[0] > NET_MAX_BLOCKS ||
        sides[1] < 1 || sides[1] > NET_MAX_FILTERS)
        return FAIL(err, ERROR_USAGE,
                    "--shape '%s' is not BLOCKSxFILTERS, such as 6x64, up to %dx%d", given,
                    NET_MAX_BLOCKS, NET_MAX_FILTERS);
    shape->blocks = sides[0];
    shape->filters = sides[1];
    return true;
}

static bool find_shape(struct task *task, const struct task_order *order, struct net_problem *shape,
                       struct error *err) {
    const char *given = settings_text_or(order->options, "shape", NULL);
    if (!order->inspected || !order->inspected->known)
        return !given || read_shape(given, shape, err);
    if (given)
        return FAIL(err, ERROR_USAGE, "give either --weights or --shape");
    text_set(&task->input.weights, settings_text(order->inspected, "path"));
    *shape = net_problem_of(order->inspected);
    return true;
}

static bool define(struct task *task, const struct task_order *order, const struct device *device,
                   size_t rung, struct error *err) {
    static const struct ladder BLOCKS = {{15, 6, 6, 6}, {6, 6, 6, 6}, 1};
    static const struct ladder FILTERS = {{192, 128, 64, 32}, {64, 64, 32, 32}, 8};
    const struct settings *options = order->options;
    struct net_problem shape = {.blocks = ladder_size(&BLOCKS, device, rung),
                                .filters = ladder_size(&FILTERS, device, rung),
                                .side = 19};
    if (!find_shape(task, order, &shape, err))
        return false;
    set_shape(&task->problem, &shape);
    task->input.has_position = true;
    text_set(&task->input.moves, settings_text(options, "moves"));
    struct board board = {.side = shape.side};
    if (!board_play(&board, text_get(&task->input.moves), err)) {
        error_prefix(err, "--moves");
        return false;
    }
    return option_count(options, "batch", 1, 1 << 16, &task->problem, err) &&
           option_count(options, "threads", 1, MOST_THREADS, &task->problem, err);
}

static bool inspect(const char *path, struct settings *inspected, struct error *err) {
    struct weights weights;
    if (!weights_read(path, true, &weights, err))
        return false;
    const struct net_problem shape = {
        .blocks = weights.blocks, .filters = weights.filters, .side = weights.side};
    set_shape(inspected, &shape);
    weights_release(&weights);
    char *bytes = path_for_system(path);
    char *whole = realpath(bytes, NULL);
    free(bytes);
    if (!whole)
        return FAIL(err, ERROR_USAGE, "%s is not a plain file; each worker must be able to read it",
                    path);
    char *written = path_for_record(whole);
    settings_set_text(inspected, "path", written);
    free(written);
    free(whole);
    return true;
}

// The operations here are those of the products in the F(4x4,3x3) form, which no variant undercuts.
static struct cost cost(const struct settings *problem) {
    const struct net_problem net = net_problem_of(problem);
    const double filters = (double)net.filters;
    const double threads = (double)net.threads;
    const double bytes = (double)precision_of(problem)->bytes;
    const double cells = 36 * pow(ceil((double)net.side / 4), 2) * (double)net.batch;
    const double pairs = filters * (NET_PLANES + 2 * (double)net.blocks * filters);
    // F(2x2,3x3) has the most cells.
    const double work = bytes * 1.8 * cells * fmax(filters + 15, 32);
    return (struct cost){.flops = 2 * cells * pairs * threads,
                         .bytes = bytes * 9 * pairs,
                         .footprint = bytes * (36 + 16) * pairs + 3 * work * threads,
                         .largest = fmax(work, bytes * 36 * filters * filters),
                         .rate_unit = RATE_FLOPS,
                         .bandwidth = "read"};
}

// Of the convolutions' products, as the variant makes them: Winograd's forms need up to four times
// fewer than the direct one. Channels count with their padding, as in the profile.
static double operations(const struct settings *problem, const struct settings *params) {
    const struct net_problem net = net_problem_of(problem);
    const uint64_t width = round_up(net.filters, NET_PAD);
    const uint64_t pairs = width * (NET_PADDED_PLANES + 2 * net.blocks * width);
    const uint64_t winograd = settings_size(params, "WINOGRAD");
    const uint64_t across = winograd ? ceil_div(net.side, winograd) * (winograd + 2) : 3 * net.side;
    return 2 * (double)(across * across * pairs) * (double)(net.batch * net.threads);
}

static struct label describe(const struct settings *problem) {
    const struct net_problem net = net_problem_of(problem);
    const struct label none = {""};
    const struct label board = net.side == 19 ? none : label_of(" on %" PRIu64, net.side);
    const struct label threads = net.threads > 1 ? label_of(" t%" PRIu64, net.threads) : none;
    return label_of("%" PRIu64 "x%" PRIu64 "%s b%" PRIu64 "%s %s", net.blocks, net.filters,
                    board.text, net.batch, threads.text, settings_text(problem, "precision"));
}

static bool make_odd(struct task *task, size_t index) {
    record_release(&TASK_INPUT_TYPE, &task->input);
    set_shape(&task->problem, &(struct net_problem){.blocks = 1, .filters = 37, .side = 7});
    settings_set_size(&task->problem, "batch", 3);
    settings_set_size(&task->problem, "threads", 1);
    return index == 0;
}

const struct workload WORKLOAD_NET = {
    .name = "net",
    .summary = "forward pass of a Leela Zero network",
    .options = OPTIONS,
    .precisions = "fp32 fp16",
    .variants = VARIANTS,
    .tunable = true,
    .define = define,
    .inspect = inspect,
    .cost = cost,
    .operations = operations,
    .describe = describe,
    .make_odd = make_odd,
};
