// How the `bulk` variants of gemm spread their tiles over a persistent grid. The kernel's plan and
// the choice of defaults both use this, so that they agree.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { GEMM_BLOCK_ROWS = 64 };

// Leaves a few compute units idle where the tiles take no more rounds for it. Neighbouring units
// then fetch the same operands at the same time, which saves the power that halves run short of.
uint64_t gemm_grid_groups(uint64_t tiles, uint64_t units);

// Tiles of three blocks are so large that the last round would often leave many work-groups idle.
// So there are as many rows of tiles as the rounds have room for, and the last have two blocks.
struct uneven_grid {
    uint64_t groups;
    uint64_t full_rows, short_rows;
    uint64_t full_rounds, short_rounds; // of the busiest work-group, in a single product
};

// The one tile whose grid is uneven, as a function and as a rule of a space. Its two teams share
// the third block; the registers allow no other number of teams.
bool gemm_grid_is_uneven(uint64_t tile_m, uint64_t tile_n);
#define GEMM_GRID_IS_UNEVEN "(TILE_M == 192 and TILE_N == 256 and TEAMS == 2)"

// C has `m` rows. `tiles_in_row` counts those of every product, and of every part of a split K.
struct uneven_grid gemm_grid_uneven(uint64_t m, uint64_t tiles_in_row, uint64_t units);
