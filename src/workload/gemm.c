// C = alpha op(A) op(B) + beta C, row-major. The kernels' files say what each parameter means.
#include "workload/gemm.h"

#include "base/mem.h"
#include "base/units.h"
#include "model/precision.h"
#include "workload/builtin.h"
#include "workload/gemm_grid.h"

#include <inttypes.h>
#include <math.h>

enum { LONGEST_SIDE = 1 << 30 };

static const struct workload_option OPTIONS[] = {
    {"size", "N|MxNxK", "C is M by N, and each element sums K products", NULL,
     "to suit the device"},
    {"batch", "N", "products done at once, laid one after another", NULL, "1"},
    {"transpose", "nn|nt|tn|tt", "whether A and B are stored transposed", "nn nt tn tt", "nn"},
    {"alpha", "X", "factor on the product (1)", NULL, "1"},
    {"beta", "X", "factor on what C held (0)", NULL, "0"},
    {0},
};

#define LARGE "m * n * batch >= 128 * 128 * 2 * units"
#define MEDIUM "m * n * batch >= 128 * 56 * units"
#define WIDE LARGE " and not few_registers"
// Only here are small tiles sure to lose: a batch of tiny products can be LARGE too.
#define THICK "min(m, n, k) >= 512"
#define THICK_MEDIUM "(" MEDIUM " and " THICK ")"
#define THICK_LARGE "(" LARGE " and " THICK ")"

#define SPLIT_K                                                                                    \
    {                                                                                              \
        "SPLIT_K", "[1, 2, 4, 8, 16, 32, 64, 128, 256]",                                           \
            "min(k // 256, (8 if min(m, n) <= 16 else 2) * units // (batch * ceil(m / 64) * "      \
            "ceil(n / 64)))"                                                                       \
    }
// A split needs a long k and idle units, and a long k with idle units needs a split.
#define GROUPS "SPLIT_K * batch * ceil(m / TILE_M) * ceil(n / TILE_N)"
#define GROUPS_THAT_FILL "(16 if TILE_M * TILE_N <= 2048 else 6) * units"
#define SPLIT_K_HINT                                                                               \
    "(SPLIT_K == 1 or (k >= 64 * SPLIT_K and " GROUPS " <= " GROUPS_THAT_FILL ")) and (" GROUPS    \
    " * 3 >= units or k < 1024 * SPLIT_K or SPLIT_K >= 128)"
#define HAS_DOUBLES "precision == 'fp64' and nvidia == 90"

static const struct parameter_spec GPU[] = {
    {"TILE_M", "[8, 16, 32, 64, 128, 256]", "min(2 * m - 1, 128 if " MEDIUM " else 64)"},
    {"TILE_N", "[8, 16, 32, 64, 128, 256]", "min(2 * n - 1, 128 if " WIDE " else 64)"},
    {"TILE_K", "[8, 16, 32]", "8 if " LARGE " or real_bytes == 8 else 16"},
    {"REG_M", "[4, 8, 16]", "8 if " MEDIUM " else 4"},
    {"REG_N", "[4, 8, 16]", "8 if " WIDE " else 4"},
    {"LANES_N", "[2, 4, 8, 16]", "8"},
    {"STAGES", "[0, 2, 3, 4] if nvidia >= 80 and precision != 'fp16' else [0]", "0"},
    {"REGISTERS", "[0, 128, 168] if nvidia else [0]", "0"},
    {"PACK", "[0, 1]", "0"},
    SPLIT_K,
    {0},
};

#define ITEMS GEMM_GPU_ITEMS
static const char *const GPU_RULES[] = {GEMM_GPU_RULES, NULL};

static const char *const GPU_HINTS[] = {
    "TILE_M <= max(2 * m, 32) and TILE_N <= max(2 * n, 32)",
    "TILE_M >= min(m, 16) and TILE_N >= min(n, 16) or k < 32",
    "min(TILE_M, TILE_N) >= 32 and TILE_M * TILE_N >= 4096 or not " THICK_MEDIUM,
    SPLIT_K_HINT,
    "(TILE_M + TILE_N) * TILE_K <= 48 * " ITEMS,
    "REG_M * REG_N >= 32 or not " THICK_MEDIUM,
    "TILE_M * TILE_N * real_bytes <= 128 * 1024", // more would not fit in a unit's registers
    "REGISTERS == 0 or REGISTERS // 3 < REG_M * REG_N * real_bytes // 4 < REGISTERS - 40",
    NULL,
};

static const struct parameter_spec TENSOR[] = {
    {"TILE_M", "[32, 64, 128, 256]", "min(2 * m - 1, 128 if " MEDIUM " else 64)"},
    {"TILE_N", "[32, 64, 128, 256]", "min(2 * n - 1, 128 if " LARGE " else 64)"},
    {"TILE_K", "[32, 64]", "32"},
    {"WARP_M", "[16, 32, 64, 128]", "64 if " MEDIUM " else 32"},
    {"WARP_N", "[16, 32, 64, 128]", "64 if " LARGE " else 32"},
    {"STAGES", "[2, 3, 4]", "3"},
    {"REGISTERS", "[0, 128, 168]", "0"},
    {"PACK", "[0, 1]", "0"},
    SPLIT_K,
    {0},
};

static const char *const TENSOR_RULES[] = {
    "WARP_M <= TILE_M and WARP_N <= TILE_N and WARP_M * WARP_N <= 4096",
    "TILE_M * TILE_N <= 16 * WARP_M * WARP_N",
    "(TILE_M + TILE_N) * TILE_K * 2 * STAGES <= local_bytes",
    NULL,
};

static const char *const TENSOR_HINTS[] = {
    "TILE_M <= max(2 * m, 64) and TILE_N <= max(2 * n, 64) and PACK == 0",
    "TILE_M * TILE_N >= 8192 and WARP_M * WARP_N >= 2048 or not " THICK_LARGE,
    "REGISTERS == 0 or WARP_M * WARP_N == 2048",
    SPLIT_K_HINT,
    NULL,
};

static const struct parameter_spec HOPPER[] = {
    {"TILE_M", "[64, 128, 256]", "128 if " LARGE " else 64"},
    {"TILE_N", "[128, 256]", "128"},
    {"TILE_K", "[32, 64]", "32"},
    {"TEAMS", "[1, 2, 4]", "1"},
    {"STAGES", "[2, 3, 4]", "3"},
    {"REGISTERS", "[0, 128, 168]", "0"},
    SPLIT_K,
    {0},
};

static const char *const HOPPER_RULES[] = {
    "64 * TEAMS <= TILE_M and TILE_M * TILE_N <= 16384 * TEAMS",
    "(TILE_M + TILE_N) * TILE_K * 2 * STAGES <= local_bytes",
    "REGISTERS == 0 or (TILE_M * TILE_N // (128 * TEAMS) + 40 <= REGISTERS <= 512 // TEAMS)",
    NULL,
};

static const char *const SPLIT_HINTS[] = {SPLIT_K_HINT, NULL};

static const struct parameter_spec DOUBLES[] = {
    {"TILE_M", "[32, 64, 128]", "min(2 * m - 1, 128 if " LARGE " else 64)"},
    {"TILE_N", "[32, 64, 128]", "min(2 * n - 1, 64)"},
    {"TILE_K", "[8, 16]", "8"},
    {"REG_M", "[4, 8]", "8 if " LARGE " else 4"},
    {"REG_N", "[4, 8, 16]", "8"},
    {"STAGES", "[0, 2, 3, 4]", "3"},
    {"PACK", "[0, 1]", LARGE},
    SPLIT_K,
    {0},
};

static const char *const DOUBLES_RULES[] = {
    "8 * REG_M <= TILE_M and 4 * REG_N <= TILE_N and REG_M * REG_N <= 64 and " ITEMS " <= 512",
    "(TILE_M + TILE_N + 8) * TILE_K * max(STAGES, 2) * 8 <= local_bytes",
    NULL,
};

#define BULK_COUNT_RULE GROUPS " < 2 ** 31"

static const struct parameter_spec BULK[] = {
    {"TILE_M", "[64, 128, 192, 256]", "128 if m > 64 else 64"},
    {"TILE_N", "[64, 128, 192, 256]", "min(2 * n - 1, 256 if " LARGE " else 64)"},
    {"TEAMS", "[1, 2, 3]", "2 if m > 64 else 1"},
    {"RESIDENT", "[1, 2, 3]", "1"},
    SPLIT_K,
    {0},
};

static const char *const BULK_RULES[] = {
    TEAMS_SHARE_ROWS " or " GEMM_GRID_IS_UNEVEN,
    WGMMA_REGISTER_RULES,
    "2 * 128 * (TILE_M + TILE_N) + 8192 * TEAMS <= " PIPELINE_BYTES,
    BULK_COUNT_RULE,
    NULL,
};

static const char *const BULK_HINTS[] = {
    "TILE_M <= max(2 * m, 64) and TILE_N <= max(2 * n, 64)",
    "TILE_M * TILE_N >= 16384 or not " THICK_LARGE,
    SPLIT_K_HINT,
    NULL,
};

static const struct parameter_spec BULK_DOUBLES[] = {
    {"TILE_M", "[16, 32, 64, 128]", "min(max(2 * m - 1, 32), 128 if " MEDIUM " else 64)"},
    {"TILE_N", "[16, 32, 64, 128]", "min(max(2 * n - 1, 32), 128 if " LARGE " else 64)"},
    {"WARP_M", "[16, 32, 64]", "64 if " LARGE " else 32"},
    {"WARP_N", "[16, 32]", "32"},
    {"DEPTH", "[8, 16]", "8"},
    {"RESIDENT", "[1, 2, 3]", "1"},
    SPLIT_K,
    {0},
};

#define DOUBLES_WARPS "(TILE_M * TILE_N // (WARP_M * WARP_N))"
#define DOUBLES_TEAMS "(" DOUBLES_WARPS " // 4)"
static const char *const BULK_DOUBLES_RULES[] = {
    "WARP_M <= TILE_M and WARP_N <= TILE_N and " DOUBLES_WARPS " in [4, 8, 16]",
    "WARP_M * WARP_N // 16 + DEPTH * WARP_N // 16 + 48 <= " CONSUMER_REGISTERS(DOUBLES_TEAMS),
    "2 * 128 * (TILE_M + TILE_N) <= " PIPELINE_BYTES,
    BULK_COUNT_RULE,
    NULL,
};

static const char *const BULK_DOUBLES_HINTS[] = {
    "TILE_M <= max(2 * m, 32) and TILE_N <= max(2 * n, 32)",
    "TILE_M * TILE_N >= 8192 or not " THICK_LARGE,
    SPLIT_K_HINT,
    NULL,
};

static const struct parameter_spec CPU[] = {
    {"REG_M", "[1, 2, 3, 4, 5, 6, 8, 12, 14]", "min(m, 12 if lanes * real_bytes == 64 else 6)"},
    {"VECTORS", "[1, 2, 3, 4]", "2 if n > lanes else 1"},
    {"WIDTH", "[2, 4, 8, 16]", "lanes"},
    {"PANELS_M", "[4, 8, 16, 32, 64]", "16"},
    {"PANELS_N", "[1, 4, 8, 16, 32]", "min(16, n // (2 * lanes * units))"},
    {"BLOCK_K", "[128, 256, 512, 1024]", "512"},
    {"UNROLL", "[1, 2, 4, 8]", "4"},
    {"PREFETCH", "[0, 1]", "1"},
    {"PACK_A", "[0, 1]", "n > 64"},
    {"PACK_B", "[0, 1]", "m > 16"},
    {0},
};

static const char *const CPU_RULES[] = {GEMM_CPU_RULES, NULL};

static const char *const CPU_HINTS[] = {
    "WIDTH == lanes",
    "(REG_M + 1) * VECTORS < (32 if lanes * real_bytes == 64 else 17)",
    "REG_M <= m and (REG_M * VECTORS >= 8 or min(m, n // lanes) < 8)",
    NULL,
};

static const struct variant_spec VARIANTS[] = {
    {"cpu", NULL, "cpu", CPU, CPU_RULES, CPU_HINTS, NULL},
    {"hopper", HAS_HOPPER, HAS_HOPPER " and " MEDIUM " and min(m, n) >= 128", HOPPER, HOPPER_RULES,
     SPLIT_HINTS, "tensor"},
    {"tensor_fp64", HAS_DOUBLES, HAS_DOUBLES, DOUBLES, DOUBLES_RULES, SPLIT_HINTS, "tensor_fp64"},
    {"tensor", HAS_TENSOR, HAS_TENSOR, TENSOR, TENSOR_RULES, TENSOR_HINTS, "tensor"},
    {"bulk", HAS_HOPPER, HAS_HOPPER, BULK, BULK_RULES, BULK_HINTS, "tensor"},
    {"bulk_fp64", HAS_DOUBLES, HAS_DOUBLES, BULK_DOUBLES, BULK_DOUBLES_RULES, BULK_DOUBLES_HINTS,
     "tensor_fp64"},
    {"gpu", NULL, "not (cpu or " HAS_TENSOR " or " HAS_DOUBLES ")", GPU, GPU_RULES, GPU_HINTS,
     NULL},
    {0},
};

struct gemm_problem gemm_problem_of(const struct settings *problem) {
    const char *transpose = settings_text(problem, "transpose");
    return (struct gemm_problem){.m = settings_size(problem, "m"),
                                 .n = settings_size(problem, "n"),
                                 .k = settings_size(problem, "k"),
                                 .batch = settings_size(problem, "batch"),
                                 .a_transposed = text_has_word("tn tt", transpose),
                                 .b_transposed = text_has_word("nt tt", transpose),
                                 .alpha = settings_real(problem, "alpha"),
                                 .beta = settings_real(problem, "beta")};
}

static void set_sides(struct settings *problem, const uint64_t *sides) {
    settings_set_size(problem, "m", sides[0]);
    settings_set_size(problem, "n", sides[1]);
    settings_set_size(problem, "k", sides[2]);
}

static bool read_factor(const struct settings *options, const char *name, double value,
                        struct settings *problem, struct error *err) {
    if (settings_has(options, name) &&
        !units_parse_real(settings_text(options, name), &value, err)) {
        error_prefix(err, "--%s", name);
        return false;
    }
    settings_set_real(problem, name, value);
    return value == 0 || (fabs(value) >= 1e-6 && fabs(value) <= 1e6) ||
           FAIL(err, ERROR_USAGE, "--%s must be 0, or from 1e-6 to 1e6 in size", name);
}

static bool define(struct task *task, const struct task_order *order, const struct device *device,
                   size_t rung, struct error *err) {
    const struct settings *options = order->options;
    static const struct ladder LADDER = {{4096, 2048, 1024, 512}, {1024, 512, 256, 128}, 32};
    uint64_t sides[3] = {ladder_size(&LADDER, device, rung)};
    const char *size = settings_text_or(options, "size", NULL);
    struct error unreadable = {0}; // the message below says more
    const size_t given = size ? units_parse_sides(size, sides, 3, &unreadable) : 1;
    if (given == 1)
        sides[1] = sides[2] = sides[0];
    for (size_t i = 0; i < 3; i++)
        if (!given || sides[i] < 1 || sides[i] > LONGEST_SIDE)
            return FAIL(err, ERROR_USAGE, "--size '%s' is not N or MxNxK, with each from 1 to 1Gi",
                        size);
    set_sides(&task->problem, sides);
    if (!option_count(options, "batch", 1, 1 << 24, &task->problem, err) ||
        !option_choice(options, "transpose", "nn nt tn tt", &task->problem, err) ||
        !read_factor(options, "alpha", 1, &task->problem, err) ||
        !read_factor(options, "beta", 0, &task->problem, err))
        return false;
    // Expressions on the space multiply these, so they must stay far inside 64 bits.
    return (double)sides[0] * (double)sides[1] * settings_real(&task->problem, "batch") < 0x1p50 ||
           FAIL(err, ERROR_USAGE, "C would have more than 2^50 elements");
}

static struct cost cost(const struct settings *problem) {
    const struct gemm_problem gemm = gemm_problem_of(problem);
    const double m = (double)gemm.m;
    const double n = (double)gemm.n;
    const double k = (double)gemm.k;
    const double batch = (double)gemm.batch;
    const double bytes = batch * (double)precision_of(problem)->bytes;
    const double c = m * n * (gemm.beta != 0 ? 2 : 1);
    return (struct cost){.flops = 2 * m * n * k * batch,
                         .bytes = (m * k + k * n + c) * bytes,
                         .footprint = (m * k + k * n + c) * bytes,
                         .largest = fmax(m * n, fmax(m, n) * k) * bytes,
                         .rate_unit = RATE_FLOPS,
                         .bandwidth = "read"};
}

static struct label describe(const struct settings *problem) {
    const struct gemm_problem gemm = gemm_problem_of(problem);
    struct text text = {0};
    text_addf(&text, "%" PRIu64 "x%" PRIu64 "x%" PRIu64, gemm.m, gemm.n, gemm.k);
    if (gemm.batch > 1)
        text_addf(&text, " b%" PRIu64, gemm.batch);
    if (gemm.a_transposed || gemm.b_transposed)
        text_join(&text, " ", settings_text(problem, "transpose"));
    if (gemm.alpha != 1 || gemm.beta != 0)
        text_addf(&text, " %g,%g", gemm.alpha, gemm.beta);
    const struct label label =
        label_of("%s %s", text_get(&text), settings_text(problem, "precision"));
    text_free(&text);
    return label;
}

static bool make_odd(struct task *task, size_t index) {
    static const uint64_t SHAPES[][3] = {{257, 131, 67}, {1, 17, 263}};
    if (index >= COUNT_OF(SHAPES))
        return false;
    set_sides(&task->problem, SHAPES[index]);
    settings_set_size(&task->problem, "batch", 1 + index * 2);
    return true;
}

const struct workload WORKLOAD_GEMM = {
    .name = "gemm",
    .summary = "matrix product",
    .options = OPTIONS,
    .precisions = "fp32 fp64 fp16",
    .variants = VARIANTS,
    .tunable = true,
    .define = define,
    .cost = cost,
    .describe = describe,
    .make_odd = make_odd,
    .suggest = gemm_suggest,
};
