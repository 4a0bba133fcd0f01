#include "kernels/gemm/product.h"

#include "base/mem.h"
#include "embedded.h"
#include "model/params.h"

static uint64_t size_or(const json_t *params, const char *name, uint64_t otherwise) {
    return json_object_get(params, name) ? field_size(params, name) : otherwise;
}

static void define_for(json_t *defines, char operand, const char *name, uint64_t value) {
    field_set_size(defines, label_of("%c_%s", operand, name).text, value);
}

static void define_layout(json_t *defines, char name, const struct operand *operand, uint64_t k) {
    define_for(defines, name, "K_FAST", operand->k_fast);
    define_for(defines, name, "PITCH", operand->k_fast ? k : operand->lines);
}

static json_t *common_defines(const json_t *params, const struct product *product) {
    json_t *defines = json_deep_copy(params);
    field_set_size(defines, "M", product->a.lines);
    field_set_size(defines, "N", product->b.lines);
    field_set_size(defines, "USE_BETA", product->beta != 0);
    field_set_size(defines, "SPLIT_K", size_or(params, "SPLIT_K", 1));
    return defines;
}

static double operand_bytes(const struct bench *bench, const struct product *product,
                            uint64_t lines) {
    return (double)(product->batch * lines * product->k * bench->precision->bytes);
}

// `shape` is the problem as it was given, and `product` the same after packing.
static void add_multiply(struct bench *bench, const struct product *shape,
                         const struct product *product, struct launch launch, struct plan *plan) {
    const uint64_t m = shape->a.lines, n = shape->b.lines;
    const size_t width = bench->precision->sum_bytes;
    const struct argument arguments[] = {ARG_BUFFER(product->a.buffer),
                                         ARG_BUFFER(product->b.buffer),
                                         ARG_BUFFER(product->c),
                                         ARG_U32(product->k),
                                         ARG_U64(product->a.lines * product->k),
                                         ARG_U64(product->b.lines * product->k),
                                         ARG_REAL(width, shape->alpha),
                                         ARG_REAL(width, shape->beta)};
    launch.kernel = "gemm";
    launch.layer = shape->layer;
    launch.arguments = arguments;
    launch.argument_count = COUNT_OF(arguments);
    launch.flops = 2 * (double)(shape->batch * m * n) * (double)shape->k;
    launch.bytes = operand_bytes(bench, shape, m + n) +
                   (double)(shape->batch * m * n * bench->precision->bytes);
    plan_add_launch(plan, &launch, bench->err);
}

static void pack_for_cpu(struct bench *bench, struct program *program,
                         const struct product *product, struct operand *operand, uint64_t panel,
                         const char *kernel, struct plan *plan) {
    const uint64_t padded = round_up(operand->lines, panel);
    struct buffer *packed = plan_scratch(
        plan, kernel, product->batch * padded * product->k * bench->precision->sum_bytes,
        bench->err);
    const uint64_t parts = operand->k_fast ? padded / panel : ceil_div(product->k, 16);
    plan_add_launch(plan,
                    &(struct launch){.program = program,
                                     .kernel = kernel,
                                     .layer = product->layer,
                                     .groups = {product->batch * parts},
                                     .bytes = 2 * operand_bytes(bench, product, operand->lines),
                                     ARGUMENTS(ARG_BUFFER(operand->buffer), ARG_BUFFER(packed),
                                               ARG_U32(product->k))},
                    bench->err);
    *operand = (struct operand){packed, padded, false};
}

static void plan_cpu(struct bench *bench, const json_t *params, struct product product,
                     struct plan *plan) {
    const struct product shape = product;
    const uint64_t reg_m = field_size(params, "REG_M");
    const uint64_t reg_n = field_size(params, "VECTORS") * field_size(params, "WIDTH");
    // Halves are widened by packing, and their sums must not be rounded between blocks of k.
    const bool half = bench->precision->bytes == 2;
    const bool pack_a = half || field_flag(params, "PACK_A");
    const bool pack_b =
        half || field_flag(params, "PACK_B") || product.b.k_fast || product.b.lines % reg_n;
    const uint64_t panels_n = size_or(params, "PANELS_N", 64);
    json_t *defines = common_defines(params, &product);
    define_layout(defines, 'A', &product.a, product.k);
    define_layout(defines, 'B', &product.b, product.k);
    field_set_size(defines, "PACK_A", pack_a);
    field_set_size(defines, "PACK_B", pack_b);
    field_set_size(defines, "PANELS_N", panels_n);
    field_set_size(defines, "PREFETCH", field_flag(params, "PREFETCH"));
    field_set_size(defines, "BLOCK_K", half ? product.k : size_or(params, "BLOCK_K", 1024));
    struct program *program = bench_program(bench, SOURCES(CL_GEMM_COMMON, CL_GEMM_CPU), defines);

    const uint64_t blocks = ceil_div(shape.a.lines, reg_m * field_size(params, "PANELS_M")) *
                            ceil_div(shape.b.lines, reg_n * panels_n);
    if (pack_a)
        pack_for_cpu(bench, program, &shape, &product.a, reg_m, "gemm_pack_a", plan);
    if (pack_b)
        pack_for_cpu(bench, program, &shape, &product.b, reg_n, "gemm_pack_b", plan);
    add_multiply(bench, &shape, &product,
                 (struct launch){.program = program, .groups = {product.batch * blocks}}, plan);
}

// Leaves the operand as [k][lines] with whole tiles, copying it only if it is not so already.
static void pack_for_gpu(struct bench *bench, const struct product *shape, struct operand *operand,
                         uint64_t tile, uint64_t padded_k, const char *name, struct plan *plan) {
    const uint64_t padded = round_up(operand->lines, tile),
                   rows = bench->device->max_group >= 256 ? 8 : 1;
    if (!operand->k_fast && padded == operand->lines && padded_k == shape->k)
        return;
    struct buffer *packed = plan_scratch(
        plan, name, shape->batch * padded * padded_k * bench->precision->bytes, bench->err);
    plan_add_launch(
        plan,
        &(struct launch){.program = bench_program(bench, SOURCES(CL_GEMM_PACK),
                                                  json_pack("{si}", "ROWS", (int)rows)),
                         .kernel = "gemm_pack",
                         .layer = shape->layer,
                         .groups = {shape->batch * ceil_div(padded, 32) * ceil_div(padded_k, 32)},
                         .items = {32 * rows},
                         .bytes = 2 * operand_bytes(bench, shape, operand->lines),
                         ARGUMENTS(ARG_BUFFER(operand->buffer), ARG_BUFFER(packed),
                                   ARG_U32(operand->lines), ARG_U32(shape->k), ARG_U32(padded),
                                   ARG_U32(padded_k), ARG_U32(operand->k_fast))},
        bench->err);
    *operand = (struct operand){packed, padded, false};
}

static bool uses_tensor_cores(const json_t *params) {
    return text_has_word("tensor hopper", field_text(params, PARAMS_VARIANT));
}

static uint64_t items_of(const json_t *params) {
    const uint64_t tile = field_size(params, "TILE_M") * field_size(params, "TILE_N");
    if (field_is(params, PARAMS_VARIANT, "hopper"))
        return 128 * field_size(params, "TEAMS");
    if (field_is(params, PARAMS_VARIANT, "tensor"))
        return 32 * tile / (field_size(params, "WARP_M") * field_size(params, "WARP_N"));
    return tile / (field_size(params, "REG_M") * field_size(params, "REG_N"));
}

static void define_loads(const struct bench *bench, json_t *defines, char name,
                         const struct operand *operand, uint64_t k, uint64_t tile) {
    const bool tensor = uses_tensor_cores(defines);
    const uint64_t vector = 16 / (tensor ? bench->precision->bytes : bench->precision->sum_bytes);
    // cp.async cannot transpose a vector, so there it moves single elements.
    const bool whole = (operand->k_fast ? k : operand->lines) % vector == 0 &&
                       (tensor || !(operand->k_fast && field_flag(defines, "STAGES")));
    define_layout(defines, name, operand, k);
    define_for(defines, name, "WIDTH", whole ? vector : 1);
    define_for(defines, name, "EDGE", operand->lines % tile != 0);
}

static void plan_gpu(struct bench *bench, const json_t *params, struct product product,
                     struct plan *plan) {
    const struct product shape = product;
    const uint64_t tile_m = field_size(params, "TILE_M"), tile_n = field_size(params, "TILE_N");
    const uint64_t tile_k = field_size(params, "TILE_K"), split = size_or(params, "SPLIT_K", 1);
    const uint64_t count = shape.batch * shape.a.lines * shape.b.lines;
    const size_t width = bench->precision->sum_bytes;
    const bool tensor = uses_tensor_cores(params);
    const uint64_t group = items_of(params);
    // The tensor kernels move only whole, aligned 16 bytes.
    const bool ragged = (shape.a.k_fast ? shape.k : shape.a.lines) % 8 ||
                        (shape.b.k_fast ? shape.k : shape.b.lines) % 8;
    if (field_flag(params, "PACK") || (tensor && ragged)) {
        product.k = round_up(shape.k, tile_k);
        pack_for_gpu(bench, &shape, &product.a, tile_m, product.k, "packed A", plan);
        pack_for_gpu(bench, &shape, &product.b, tile_n, product.k, "packed B", plan);
    }
    if (split > 1)
        product.c = plan_scratch(plan, "partial C", count * split * width, bench->err);
    json_t *defines = common_defines(params, &shape);
    define_loads(bench, defines, 'A', &product.a, product.k, tile_m);
    define_loads(bench, defines, 'B', &product.b, product.k, tile_n);
    field_set_size(defines, "K_EDGE", product.k % tile_k != 0);
    field_set_size(defines, "ITEMS", group);
    const char *kernel = field_is(params, PARAMS_VARIANT, "hopper") ? CL_GEMM_HOPPER
                         : tensor                                   ? CL_GEMM_TENSOR
                                                                    : CL_GEMM_GPU;
    const char *parts = tensor                                            ? CL_GEMM_HALVES
                        : field_is(params, PARAMS_VARIANT, "tensor_fp64") ? CL_GEMM_DOUBLES
                                                                          : CL_GEMM_LANES;
    struct program *program =
        bench_program(bench, SOURCES(CL_GEMM_COMMON, CL_GEMM_TILES, parts, kernel), defines);

    const uint64_t tiles = ceil_div(shape.a.lines, tile_m) * ceil_div(shape.b.lines, tile_n);
    add_multiply(bench, &shape, &product,
                 (struct launch){
                     .program = program, .groups = {shape.batch * split * tiles}, .items = {group}},
                 plan);
    const uint64_t items = MIN(bench->device->max_group, 128);
    if (split > 1)
        plan_add_launch(
            plan,
            &(struct launch){.program = program,
                             .kernel = "gemm_combine",
                             .layer = shape.layer,
                             .groups = {ceil_div(count, items)},
                             .items = {items},
                             .flops = (double)(count * split),
                             .bytes = (double)(count * (split + 1) * width),
                             ARGUMENTS(ARG_BUFFER(product.c), ARG_BUFFER(shape.c), ARG_U64(count),
                                       ARG_REAL(width, shape.alpha), ARG_REAL(width, shape.beta))},
            bench->err);
}

void product_plan(struct bench *bench, const json_t *params, struct product product,
                  struct plan *plan) {
    if (field_is(params, PARAMS_VARIANT, "cpu"))
        plan_cpu(bench, params, product, plan);
    else
        plan_gpu(bench, params, product, plan);
}
