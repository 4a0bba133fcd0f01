#include "workload/gemm_grid.h"

#include "base/mem.h"

enum {
    // A grid of a multiple of this takes whole columns of a band in every round.
    GRID_MULTIPLE = 8,
    FULL_BLOCKS = 3,
    SHORT_BLOCKS = 2,
};

static uint64_t fewer_units(uint64_t units) {
    return units < GRID_MULTIPLE ? units : units / GRID_MULTIPLE * GRID_MULTIPLE;
}

uint64_t gemm_grid_groups(uint64_t tiles, uint64_t units) {
    if (tiles <= units)
        return tiles;
    const uint64_t fewer = fewer_units(units);
    return ceil_div(tiles, fewer) == ceil_div(tiles, units) ? fewer : units;
}

bool gemm_grid_is_uneven(uint64_t tile_m, uint64_t tile_n) {
    return tile_m == 192 && tile_n == 256;
}

static struct uneven_grid spread(uint64_t blocks, uint64_t tiles_in_row, uint64_t units) {
    const uint64_t fewest_tiles = ceil_div(blocks, FULL_BLOCKS) * tiles_in_row;
    const uint64_t room = round_up(fewest_tiles, units);
    const uint64_t rows = MIN(room / tiles_in_row, ceil_div(blocks, SHORT_BLOCKS));
    struct uneven_grid grid = {.groups = MIN(rows * tiles_in_row, units),
                               .full_rows = blocks - MIN(blocks, rows * SHORT_BLOCKS)};
    grid.short_rows = rows - grid.full_rows;
    grid.full_rounds = ceil_div(grid.full_rows * tiles_in_row, units);
    grid.short_rounds = ceil_div(rows * tiles_in_row, units) - grid.full_rounds;
    return grid;
}

static uint64_t busiest_blocks(struct uneven_grid grid) {
    return FULL_BLOCKS * grid.full_rounds + SHORT_BLOCKS * grid.short_rounds;
}

struct uneven_grid gemm_grid_uneven(uint64_t m, uint64_t tiles_in_row, uint64_t units) {
    const uint64_t blocks = ceil_div(m, GEMM_BLOCK_ROWS);
    const struct uneven_grid whole = spread(blocks, tiles_in_row, units);
    const struct uneven_grid fewer = spread(blocks, tiles_in_row, fewer_units(units));
    return busiest_blocks(fewer) <= busiest_blocks(whole) ? fewer : whole;
}
