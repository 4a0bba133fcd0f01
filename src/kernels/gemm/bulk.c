#include "kernels/gemm/bulk.h"

#include "embedded.h"
#include "kernels/gemm/steps.h"
#include "kernels/hopper.h"
#include "workload/gemm_grid.h"

// These are the sizes of gemm_bulk.cl and its consumers.
enum { ROW_BYTES = 128, PARCEL_ROWS = 16, TEAM_WARPS = 4, MAP_BYTES = 128 };

// With more, the first stage of a short product arrives later.
enum { MOST_STAGES_OF_HALVES = 6 };

enum map_index { MAP_A, MAP_B, MAP_C, MAP_COUNT };

struct pipeline {
    bool of_halves;
    uint64_t tile_m, tile_n, tile_k;
    uint64_t teams, resident, split;
    uint64_t tiles, groups;
    bool shares_block;
    uint64_t full_rows, short_rows; // of tiles
    uint64_t a_box_lines;
    uint64_t outbox_bytes;
    bool c_is_mapped;
};

static void choose_grid(struct pipeline *pipeline, uint64_t m, uint64_t tiles_in_row,
                        uint64_t units) {
    if (pipeline->shares_block) {
        const struct uneven_grid grid = gemm_grid_uneven(m, tiles_in_row, units);
        pipeline->groups = grid.groups;
        pipeline->full_rows = grid.full_rows;
        pipeline->short_rows = grid.short_rows;
        pipeline->tiles = (grid.full_rows + grid.short_rows) * tiles_in_row;
        return;
    }
    pipeline->full_rows = ceil_div(m, pipeline->tile_m);
    pipeline->tiles = pipeline->full_rows * tiles_in_row;
    if (pipeline->of_halves && pipeline->resident == 1)
        pipeline->groups = gemm_grid_groups(pipeline->tiles, units);
    else
        pipeline->groups = MIN(pipeline->tiles, units * pipeline->resident);
}

static struct pipeline pipeline_of(const struct device_task *task, const struct settings *params,
                                   const struct product *product) {
    struct pipeline pipeline = {.of_halves = task->precision->bytes == 2,
                                .tile_m = settings_size(params, "TILE_M"),
                                .tile_n = settings_size(params, "TILE_N"),
                                .tile_k = ROW_BYTES / task->precision->bytes,
                                .resident = settings_size(params, "RESIDENT")};
    pipeline.split = MIN(settings_size(params, "SPLIT_K"), ceil_div(product->k, pipeline.tile_k));
    if (pipeline.of_halves) {
        pipeline.teams = settings_size(params, "TEAMS");
        pipeline.shares_block = gemm_grid_is_uneven(pipeline.tile_m, pipeline.tile_n);
        pipeline.outbox_bytes = pipeline.teams * TEAM_WARPS * PARCEL_ROWS * ROW_BYTES;
    } else {
        const uint64_t per_warp = settings_size(params, "WARP_M") * settings_size(params, "WARP_N");
        pipeline.teams = pipeline.tile_m * pipeline.tile_n / per_warp / TEAM_WARPS;
    }
    const uint64_t tiles_in_row =
        product->batch * pipeline.split * ceil_div(product->b.lines, pipeline.tile_n);
    choose_grid(&pipeline, product->a.lines, tiles_in_row, task->device->compute_units);
    pipeline.c_is_mapped = pipeline.of_halves && pipeline.split == 1 && product->b.lines % 8 == 0 &&
                           pipeline.tiles > pipeline.groups;
    // Other boxes are squares, which for halves are one block high.
    const bool in_one_box = product->a.k_fast && pipeline.short_rows == 0;
    pipeline.a_box_lines = in_one_box ? pipeline.tile_m : pipeline.tile_k;
    return pipeline;
}

static uint64_t stages_of(const struct pipeline *pipeline) {
    const uint64_t stage_bytes = (pipeline->tile_m + pipeline->tile_n) * ROW_BYTES;
    const uint64_t fitting = hopper_stages(stage_bytes, pipeline->outbox_bytes, pipeline->resident);
    return pipeline->of_halves ? MIN(fitting, MOST_STAGES_OF_HALVES) : fitting;
}

static struct program *build(struct device_task *task, const struct settings *params,
                             const struct product *product, const struct pipeline *pipeline) {
    struct settings defines = product_defines(params, product);
    settings_set_size(&defines, "K", product->k);
    settings_set_size(&defines, "BATCH", product->batch);
    settings_set_size(&defines, "SPLIT_K", pipeline->split);
    settings_set_size(&defines, "TEAMS", pipeline->teams);
    settings_set_size(&defines, "GROUPS", pipeline->groups);
    settings_set_size(&defines, "SHARES_BLOCK", pipeline->shares_block);
    settings_set_size(&defines, "FULL_ROWS", pipeline->full_rows);
    settings_set_size(&defines, "SHORT_ROWS", pipeline->short_rows);
    settings_set_size(&defines, "A_BOX_LINES", pipeline->a_box_lines);
    settings_set_size(&defines, "STAGES", stages_of(pipeline));
    settings_set_size(&defines, "OUTBOX_BYTES", pipeline->outbox_bytes);
    settings_set_size(&defines, "C_IS_MAPPED", pipeline->c_is_mapped);
    const char *consumers = pipeline->of_halves ? CL_GEMM_BULK_HALVES : CL_GEMM_BULK_DOUBLES;
    return device_task_program(task, SOURCES(CL_HOPPER, CL_GEMM_COMMON, CL_GEMM_BULK, consumers),
                               defines);
}

// A map holds only a matrix's address and sizes. Like a kernel's arguments, it is set once.
static struct buffer *add_maps(struct device_task *task, const struct product *product,
                               const struct pipeline *pipeline, struct plan *plan) {
    const uint64_t n = product->b.lines;
    const struct matrix matrices[MAP_COUNT] = {
        [MAP_A] = operand_matrix(&product->a, product->k),
        [MAP_B] = operand_matrix(&product->b, product->k),
        [MAP_C] = {.buffer = product->c, .rows = product->a.lines, .columns = n, .pitch = n}};
    const uint64_t box_rows[MAP_COUNT] = {[MAP_A] = pipeline->a_box_lines,
                                          [MAP_B] = product->b.k_fast ? pipeline->tile_n
                                                                      : pipeline->tile_k,
                                          [MAP_C] = PARCEL_ROWS};
    struct plan *setup = plan_setup(plan);
    struct buffer *maps =
        plan_scratch(setup, "tensor maps", (uint64_t)MAP_COUNT * MAP_BYTES, task->err);
    struct program *program = device_task_program(task, SOURCES(CL_GEMM_MAPS), SETTINGS_EMPTY);
    for (size_t i = 0; i < MAP_COUNT; i++) {
        const struct matrix *matrix = &matrices[i];
        const struct launch launch = {
            .program = program,
            .kernel = "gemm_map",
            .groups = {1},
            .items = {32},
            ARGUMENTS(ARG_BUFFER(maps), ARG_U32(i), ARG_BUFFER(matrix->buffer),
                      ARG_U32(matrix->columns), ARG_U32(matrix->rows), ARG_U32(matrix->pitch),
                      ARG_U32(product->batch), ARG_U32(box_rows[i]))};
        if (i != MAP_C || pipeline->c_is_mapped)
            plan_add_launch(setup, &launch, task->err);
    }
    return maps;
}

void bulk_plan(struct device_task *task, const struct settings *params, struct product product,
               struct plan *plan) {
    const struct product shape = product;
    const struct pipeline pipeline = pipeline_of(task, params, &shape);
    product_align(task, &product, plan);
    product.c = product_parts(task, &shape, pipeline.split, plan);
    struct buffer *maps = add_maps(task, &product, &pipeline, plan);
    struct program *program = build(task, params, &shape, &pipeline);

    const struct launch launch = {.program = program,
                                  .groups = {pipeline.groups},
                                  .items = {hopper_items(pipeline.teams)},
                                  ARGUMENTS(ARG_BUFFER(maps))};
    product_add_multiply(task, &shape, &product, launch, plan);
    product_add_combine(task, program, &shape, product.c, pipeline.split, plan);
}
