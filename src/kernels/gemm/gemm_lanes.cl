// The arithmetic of gemm_gpu.cl by plain multiply-adds. A work-item's elements are vectors of V,
// spread across the tile so that local reads do not conflict.
//   LANES_N  32 neighbouring work-items form a block this wide, so that they share local reads

#define PAD V     // after each step of a tile in local memory
#define STRIDE 1  // steps of k in one multiplication
#define B_PARTS REG_N
#define ITEMS_M (TILE_M / REG_M)
#define ITEMS_N (TILE_N / REG_N)

// Where in the tile this work-item's row i, or column j, lies.
INLINE uint row_of(uint item, uint i) {
    const uint y = item / 32 / (ITEMS_N / LANES_N) * (32 / LANES_N) + item % 32 / LANES_N;
    return (i / V * ITEMS_M + y) * V + i % V;
}

INLINE uint column_of(uint item, uint j) {
    const uint x = item / 32 % (ITEMS_N / LANES_N) * LANES_N + item % LANES_N;
    return (j / V * ITEMS_N + x) * V + j % V;
}

// Where from the start of a step it reads part i of A, or part j of B.
#define a_part_of row_of
#define b_part_of column_of

INLINE void multiply(real sums[REG_M][REG_N], const real *a, const real *b) {
    UNROLLED for (uint i = 0; i < REG_M; i++)
        UNROLLED for (uint turn = 0; turn < REG_N; turn++) {
            const uint j = i % 2 ? REG_N - 1 - turn : turn; // keeps one operand between rows
            sums[i][j] += a[i] * b[j];
        }
}
