// The arithmetic of gemm_gpu.cl on Hopper's fp64 tensor cores, in full double precision; the names are
// those of gemm_lanes.cl. A warp makes 8 REG_M x 4 REG_N elements. mma.sync does not care which line is
// which, so they are dealt out in the order that lets a work-item read and write whole vectors.

#define PAD 4
#define STRIDE 4
#define B_PARTS (REG_N / 2)
#define WARPS_M (TILE_M / (8 * REG_M))

INLINE uint row_of(uint item, uint i) {
    return item / 32 % WARPS_M * 8 * REG_M + i / 2 * 16 + item % 32 / 4 * 2 + i % 2;
}

INLINE uint column_of(uint item, uint j) {
    return item / 32 / WARPS_M * 4 * REG_N + j / 4 * 16 + item % 4 * 4 + j % 4;
}

INLINE uint a_part_of(uint item, uint i) {
    return item % 4 * (TILE_M + PAD) + row_of(item, i);
}

INLINE uint b_part_of(uint item, uint j) {
    return item % 4 * (TILE_N + PAD) + item / 32 / WARPS_M * 4 * REG_N + j / 2 * 16 + item % 32 / 4 * 2 + j % 2;
}

INLINE void multiply(real sums[REG_M][REG_N], const real *a, const real *b) {
    UNROLLED for (uint i = 0; i < REG_M; i += 2)
        UNROLLED for (uint part = 0; part < B_PARTS; part++) {
            const uint j = part / 2 * 4 + part % 2;
            asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
                : "+d"(sums[i][j]), "+d"(sums[i][j + 2]), "+d"(sums[i + 1][j]), "+d"(sums[i + 1][j + 2])
                : "d"(a[i]), "d"(a[i + 1]), "d"(b[part]));
        }
}
