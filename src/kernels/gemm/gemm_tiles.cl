// What the GPU kernels share. A work-group of ITEMS makes a TILE_M x TILE_N tile of C, and walks
// along k in tiles of TILE_K steps.
//   SPLIT_K  groups that share one tile of C, each summing a part of k
//   X_WIDTH  elements of one global load; X_EDGE, K_EDGE: whether a tile can overhang

#if REAL_BYTES == 8
#define V 2 // reals in 16 bytes
#else
#define V 4
#endif
#define LOADS(lines, width) CEIL_DIV((lines)*TILE_K, ITEMS *(width))

#if SPLIT_K > 1
#define RESULT real
#else
#define RESULT stored
#endif

#if STAGES
#define COMMIT() COPY_COMMIT()
#define AWAIT() COPY_AWAIT(STAGES - 2)
#else
#define COMMIT()
#define AWAIT()
#endif

// All of it is known at compile time, and folds away.
struct operand {
    uint lines, width, k_fast, edge;
    ulong pitch;
};

// The (line, step) in a tile of this work-item's load number i. Every size is a power of two, so the
// part that depends on i is a constant.
INLINE uint2 place_of(struct operand op, uint item, uint i) {
    const uint per_row = (op.k_fast ? TILE_K : op.lines) / op.width;
    const uint fast = (item % per_row + i * ITEMS % per_row) * op.width;
    const uint slow = item / per_row + i * ITEMS / per_row;
    return op.k_fast ? (uint2)(slow, fast) : (uint2)(fast, slow);
}

INLINE ulong offset_of(struct operand op, uint2 place) {
    return op.k_fast ? place.x * op.pitch + place.y : place.y * op.pitch + place.x;
}

INLINE bool takes_part(struct operand op, uint item) {
    return op.lines * TILE_K >= ITEMS * op.width || item < op.lines * TILE_K / op.width;
}

// Work-groups that run together share operands when they sweep bands of 8 rows of tiles.
INLINE uint2 tile_of(uint tile, uint tiles_m, uint tiles_n) {
    const uint band = tile / (8 * tiles_n), within = tile % (8 * tiles_n);
    const uint height = tiles_m % 8 ? min(8U, tiles_m - band * 8) : 8;
    return (uint2)(band * 8 + within % height, within / height);
}

// Declares op_a, op_b, part (of the batch and of k), row0, column0 and k_left, and moves a and b to
// this work-item's first load.
#define FIND_TILE() \
    const struct operand op_a = {TILE_M, A_WIDTH, A_K_FAST, A_EDGE, A_PITCH}; \
    const struct operand op_b = {TILE_N, B_WIDTH, B_K_FAST, B_EDGE, B_PITCH}; \
    const uint tiles_m = CEIL_DIV(M, TILE_M), tiles_n = CEIL_DIV(N, TILE_N); \
    const uint group = get_group_id(0), part = group / (tiles_m * tiles_n); \
    const uint2 tile = tile_of(group % (tiles_m * tiles_n), tiles_m, tiles_n); \
    const uint row0 = tile.x * TILE_M, column0 = tile.y * TILE_N; \
    const uint share = CEIL_DIV(k, TILE_K * SPLIT_K) * TILE_K, k0 = part % SPLIT_K * share; \
    int k_left = min((int)share, (int)k - (int)k0); \
    a += part / SPLIT_K * a_stride + offset_of(op_a, (uint2)(row0, k0) + place_of(op_a, item, 0)); \
    b += part / SPLIT_K * b_stride + offset_of(op_b, (uint2)(column0, k0) + place_of(op_b, item, 0))
