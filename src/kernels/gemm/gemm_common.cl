// What the GEMM kernels share. C is M x N, row-major, and the products of a batch lie one after
// another. An operand is seen as lines (A's rows, B's columns) of k elements: with X_K_FAST a line
// is contiguous and X_PITCH separates lines; otherwise X_PITCH separates steps of k.

#define GEMM_ARGUMENTS(a_type, b_type, c_type) \
    global const a_type *restrict a, global const b_type *restrict b, global c_type *restrict c, \
        uint k, ulong a_stride, ulong b_stride, real alpha, real beta

// C is never read when beta is 0, so it may hold anything.
INLINE void finish(global stored *to, real sum, real alpha, real beta) {
    STORE(1, USE_BETA ? alpha * sum + beta * LOAD(1, to) : alpha * sum, to);
}

#if SPLIT_K > 1
// Adds up the partial products of a split K, which lie as [batch][split][M][N].
kernel void gemm_combine(global const real *restrict parts, global stored *restrict c, ulong count,
                         real alpha, real beta) {
    const ulong at = get_global_id(0), size = (ulong)M * N;
    if (at >= count)
        return;
    parts += at / size * size * SPLIT_K + at % size;
    real sum = 0;
    for (uint split = 0; split < SPLIT_K; split++)
        sum += parts[split * size];
    finish(c + at, sum, alpha, beta);
}
#endif
