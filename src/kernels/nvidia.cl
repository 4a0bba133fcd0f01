// NVIDIA's asynchronous copies and tensor cores, from Ampere on. Local addresses are 32-bit numbers.
#if NVIDIA >= 80
#define COPY_COMMIT() asm volatile("cp.async.commit_group;")
#define COPY_AWAIT(pending) asm volatile("cp.async.wait_group %0;" ::"n"(pending) : "memory")
// Sums as the operands of an asm statement.
#define SUMS_4(s, i) "+f"(s[i]), "+f"(s[i + 1]), "+f"(s[i + 2]), "+f"(s[i + 3])
#define SUMS_16(s, i) SUMS_4(s, i), SUMS_4(s, i + 4), SUMS_4(s, i + 8), SUMS_4(s, i + 12)
#define SUMS_64(s) SUMS_16(s, 0), SUMS_16(s, 16), SUMS_16(s, 32), SUMS_16(s, 48)

// Starts 16 bytes on their way to local memory; zeros unless `inside`.
INLINE void copy_16(uint to, global const void *from, bool inside) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from), "r"(inside ? 16 : 0));
}

// Four 8 x 8 blocks of halves; each lane gives the address of one row.
INLINE uint4 read_matrices(uint from) {
    uint x, y, z, w;
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(x), "=r"(y), "=r"(z), "=r"(w) : "r"(from));
    return (uint4)(x, y, z, w);
}

// vloada_half8 and vstorea_half8, which NVIDIA's compiler does one element at a time.
INLINE float2 widen(uint pair) {
    float low, high;
    asm("{.reg .f16 l, h; mov.b32 {l, h}, %2; cvt.f32.f16 %0, l; cvt.f32.f16 %1, h;}" : "=f"(low), "=f"(high) : "r"(pair));
    return (float2)(low, high);
}

INLINE uint narrow(float2 values) {
    uint pair;
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(values.y), "f"(values.x));
    return pair;
}

INLINE float8 widen_8(uint4 h) { return (float8)(widen(h.x), widen(h.y), widen(h.z), widen(h.w)); }
INLINE uint4 narrow_8(float8 v) { return (uint4)(narrow(v.s01), narrow(v.s23), narrow(v.s45), narrow(v.s67)); }

// A warp's 16 x 8 sums of 16 products.
INLINE void multiply_halves(float *sums, uint4 a, uint b0, uint b1) {
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                 : SUMS_4(sums, 0) : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));
}
#endif
