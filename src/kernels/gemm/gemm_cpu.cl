// One work-item makes a block of PANELS_M x PANELS_N register tiles of C, BLOCK_K steps at a time. A
// register tile is REG_M rows of VECTORS vectors of WIDTH. A panel of B stays in the first cache
// while the block's panels of A stream past it.
//   PACK_A, PACK_B  the operand was first copied to [panel][k][line in panel], as `real`
//   UNROLL          steps of k in one turn of the inner loop
//   PREFETCH        asks for the tile of C before the sums, so that its misses hide behind them

#define REG_N (VECTORS * WIDTH)
#define PRAGMA(text) _Pragma(#text)
#define UNROLLED_BY(n) PRAGMA(unroll n)
typedef VECTOR(WIDTH) lanes;

// A work-group packs one panel where lines are contiguous, and otherwise 16 steps of every panel,
// so that it always reads along rows.
INLINE void pack(global const stored *from, global real *to, uint lines, uint k,
                 uint panel_lines, bool k_fast) {
    const uint panels = CEIL_DIV(lines, panel_lines), parts = k_fast ? panels : CEIL_DIV(k, 16);
    const uint batch = get_group_id(0) / parts, part = get_group_id(0) % parts;
    from += (ulong)batch * lines * k;
    to += (ulong)batch * panels * panel_lines * k;
    const ulong line_pitch = k_fast ? k : 1, step_pitch = k_fast ? 1 : lines;
    for (uint panel = k_fast ? part : 0; panel < (k_fast ? part + 1 : panels); panel++) {
        const uint line0 = panel * panel_lines, last = k_fast ? k : min(k, part * 16 + 16);
        for (uint step = k_fast ? 0 : part * 16; step < last; step++) {
            global const stored *in = from + line0 * line_pitch + step * step_pitch;
            global real *out = to + (ulong)line0 * k + (ulong)step * panel_lines;
            if (line0 + panel_lines > lines) {
                for (uint i = 0; i < panel_lines; i++)
                    out[i] = line0 + i < lines ? LOAD(1, in + i * line_pitch) : 0;
            } else if (!k_fast && panel_lines % WIDTH == 0) {
                UNROLLED for (uint i = 0; i < panel_lines; i += WIDTH)
                    *(global lanes *)(out + i) = LOAD(WIDTH, in + i);
            } else {
                UNROLLED for (uint i = 0; i < panel_lines; i++)
                    out[i] = LOAD(1, in + i * line_pitch);
            }
        }
    }
}

kernel GROUP_OF(1) void gemm_pack_a(global const stored *restrict from, global real *restrict to, uint k) {
    pack(from, to, M, k, REG_M, A_K_FAST);
}

kernel GROUP_OF(1) void gemm_pack_b(global const stored *restrict from, global real *restrict to, uint k) {
    pack(from, to, N, k, REG_N, B_K_FAST);
}

#if PACK_A
#define A_STEP REG_M
#else
#define A_STEP (A_K_FAST ? 1 : A_PITCH)
#endif
#define B_STEP (PACK_B ? REG_N : B_PITCH)

// `first` is whether C does not yet hold a part of this product.
INLINE void multiply_tile(global const real *a, global const real *b, global stored *c, uint row, uint column,
                          uint steps, bool first, real alpha, real beta) {
    lanes sums[REG_M][VECTORS];
    ulong a_rows[REG_M];
    UNROLLED for (uint i = 0; i < REG_M; i++) {
        // Rows past the end repeat the last one; their sums are dropped.
        const uint own = M % REG_M ? min(i, M - 1 - row) : i;
        a_rows[i] = PACK_A ? i : A_K_FAST ? own * (ulong)A_PITCH : own;
        UNROLLED for (uint j = 0; j < VECTORS; j++) {
            sums[i][j] = 0;
            if (PREFETCH)
                FETCH_SOON(c + (ulong)own * N + j * WIDTH);
        }
    }
    UNROLLED_BY(UNROLL)
    for (uint step = 0; step < steps; step++, a += A_STEP, b += B_STEP) {
        lanes b_step[VECTORS];
        UNROLLED for (uint j = 0; j < VECTORS; j++)
            b_step[j] = ((global const lanes *)b)[j];
        UNROLLED for (uint i = 0; i < REG_M; i++) {
            const real a_step = a[a_rows[i]];
            UNROLLED for (uint j = 0; j < VECTORS; j++)
                sums[i][j] += a_step * b_step[j];
        }
    }
    const bool keeps = USE_BETA || !first;
    const real factor = first ? beta : 1;
    UNROLLED for (uint i = 0; i < REG_M; i++)
        UNROLLED for (uint j = 0; j < VECTORS; j++) {
            global stored *to = c + (ulong)i * N + j * WIDTH;
            lanes result = alpha * sums[i][j];
            if (M % REG_M && row + i >= M)
                continue;
            if (N % REG_N == 0 || column + (j + 1) * WIDTH <= N) {
                if (keeps)
                    result += factor * LOAD(WIDTH, to);
                STORE(WIDTH, result, to);
            } else if (column + j * WIDTH < N) {
                real rest[WIDTH];
                SPLIT_LANES(WIDTH, result, rest);
                for (uint lane = 0; lane < N % WIDTH; lane++)
                    STORE(1, keeps ? rest[lane] + factor * LOAD(1, to + lane) : rest[lane], to + lane);
            }
        }
}

kernel GROUP_OF(1) void gemm(GEMM_ARGUMENTS(real, real, stored)) {
    const uint panels_m = CEIL_DIV(M, REG_M), panels_n = CEIL_DIV(N, REG_N);
    const uint blocks_m = CEIL_DIV(panels_m, PANELS_M), blocks_n = CEIL_DIV(panels_n, PANELS_N);
    const uint group = get_group_id(0), batch = group / (blocks_m * blocks_n);
    // Blocks are as equal as they can be, so that no core is left with the last, small one.
    const ulong block_m = group % blocks_m, block_n = group / blocks_m % blocks_n;
    const uint row0 = block_m * panels_m / blocks_m * REG_M, row1 = (block_m + 1) * panels_m / blocks_m * REG_M;
    const uint column0 = block_n * panels_n / blocks_n * REG_N;
    const uint column1 = (block_n + 1) * panels_n / blocks_n * REG_N;
    a += batch * a_stride;
    b += batch * b_stride;
    c += (ulong)batch * M * N;
    for (uint k0 = 0; k0 < k; k0 += BLOCK_K)
        for (uint column = column0; column < column1; column += REG_N)
            for (uint row = row0; row < row1; row += REG_M)
                multiply_tile(a + (PACK_A || A_K_FAST ? (ulong)row * k : row) + (ulong)k0 * A_STEP,
                              b + (PACK_B ? (ulong)column * k : column) + (ulong)k0 * B_STEP,
                              c + (ulong)row * N + column, row, column, min(k - k0, (uint)BLOCK_K),
                              k0 == 0, alpha, beta);
}
