// fp16 on NVIDIA's tensor cores, with fp32 sums, by inline PTX. Each warp makes WARP_M x WARP_N of the
// group's tile with mma.sync, and STAGES tiles are in flight by cp.async. In local memory a tile
// keeps the layout that it has in global memory; ldmatrix transposes where that is needed.

#define A_SLOT (TILE_M * TILE_K * 2) // bytes
#define SLOT (A_SLOT + TILE_N * TILE_K * 2)

// The byte offset in a tile of the 16 bytes at (line, step). The chunks of a row are permuted, so
// that the eight rows that ldmatrix reads at once lie in different banks.
INLINE uint chunk_at(struct operand op, uint2 place) {
    const uint chunks = (op.k_fast ? TILE_K : op.lines) / 8;
    const uint row = op.k_fast ? place.x : place.y, chunk = (op.k_fast ? place.y : place.x) / 8;
    return (row * chunks + (chunk ^ (chunks >= 8 ? row % 8 : row / 2 % 4))) * 16;
}

// Part `turn` of `turns` of one tile. What overhangs reads as zero.
INLINE void copy_part(struct operand op, global const half *from, uint lines_left, int k_left, uint to,
                      uint turn, uint turns) {
    const uint item = get_local_id(0);
    UNROLLED for (uint i = turn; i < LOADS(op.lines, 8); i += turns) {
        const uint2 place = place_of(op, item, i);
        const bool inside = (!op.edge || place.x < lines_left) && (K_EDGE ? (int)place.y : 0) < k_left;
        if (takes_part(op, item))
            asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to + chunk_at(op, place)),
                         "l"(from + offset_of(op, place_of(op, 0, i))), "r"(inside ? 16 : 0));
    }
}

// 16 lines by 16 steps, as four 8 x 8 blocks: lines first, then steps.
INLINE uint4 read_fragment(struct operand op, uint tile, uint line, uint step) {
    const uint lane = get_local_id(0) % 32;
    const uint2 block = (uint2)(line + lane / 8 % 2 * 8, step + lane / 16 * 8);
    const uint from = tile + chunk_at(op, block + (op.k_fast ? (uint2)(lane % 8, 0) : (uint2)(0, lane % 8)));
    uint x, y, z, w;
    if (op.k_fast)
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];" : "=r"(x), "=r"(y), "=r"(z), "=r"(w) : "r"(from));
    else
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];" : "=r"(x), "=r"(y), "=r"(z), "=r"(w) : "r"(from));
    return (uint4)(x, y, z, w);
}

INLINE void multiply(float *sums, uint4 a, uint b0, uint b1) {
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                 : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b0), "r"(b1));
}

// `left` columns of C remain from `to` on.
INLINE void write_pair(global RESULT *to, float2 sums, uint left, float alpha, float beta) {
#if SPLIT_K > 1
    to[0] = sums.x;
    if (N % 2 == 0 || left > 1)
        to[1] = sums.y;
#elif N % 2 == 0
    STORE_ALIGNED(2, USE_BETA ? alpha * sums + beta * LOAD_ALIGNED(2, to) : alpha * sums, to);
#else
    finish(to, sums.x, alpha, beta);
    if (left > 1)
        finish(to + 1, sums.y, alpha, beta);
#endif
}

#define TURNS (TILE_K / 16)

#define COPY_PART(slot, turn, turns) \
    copy_part(op_a, a, M - row0, k_left, tiles + (slot)*SLOT, turn, turns); \
    copy_part(op_b, b, N - column0, k_left, tiles + (slot)*SLOT + A_SLOT, turn, turns)

#define END_TILE() \
    a += offset_of(op_a, (uint2)(0, TILE_K)); \
    b += offset_of(op_b, (uint2)(0, TILE_K)); \
    k_left -= TILE_K; \
    COMMIT()

#define READ_TURN(slot, turn) \
    UNROLLED for (uint i = 0; i < WARP_M / 16; i++) \
        a_parts[(turn) % 2][i] = read_fragment(op_a, tiles + (slot)*SLOT, warp_row + i * 16, (turn)*16); \
    UNROLLED for (uint j = 0; j < WARP_N / 16; j++) \
        b_parts[(turn) % 2][j] = read_fragment(op_b, tiles + (slot)*SLOT + A_SLOT, warp_column + j * 16, (turn)*16)

kernel GROUP_OF(ITEMS) void gemm(GEMM_ARGUMENTS(half, half, RESULT)) {
    local uint4 memory[STAGES * SLOT / 16] __attribute__((aligned(128)));
    const uint tiles = (uint)(size_t)memory, item = get_local_id(0), lane = item % 32;
    const uint warp_row = item / 32 % (TILE_M / WARP_M) * WARP_M, warp_column = item / 32 / (TILE_M / WARP_M) * WARP_N;
    FIND_TILE();

    float sums[WARP_M / 16][WARP_N / 8][4] = {{{0}}};
    uint4 a_parts[2][WARP_M / 16], b_parts[2][WARP_N / 16];
    int todo = k_left;
    UNROLLED for (uint slot = 0; slot < STAGES - 1; slot++) {
        COPY_PART(slot, 0, 1);
        END_TILE();
    }
    AWAIT();
    barrier(CLK_LOCAL_MEM_FENCE);
    READ_TURN(0, 0);
    for (uint slot = 0; todo > 0; todo -= TILE_K) {
        const uint free_slot = slot ? slot - 1 : STAGES - 1;
        UNROLLED for (uint turn = 0; turn < TURNS; turn++) {
            if (turn == TURNS - 1) {
                END_TILE();
                AWAIT();
                barrier(CLK_LOCAL_MEM_FENCE);
                slot = slot == STAGES - 1 ? 0 : slot + 1;
            }
            READ_TURN(slot, (turn + 1) % TURNS);
            if (turn < TURNS - 1) {
                COPY_PART(free_slot, turn, TURNS - 1);
            }
            UNROLLED for (uint i = 0; i < WARP_M / 16; i++)
                UNROLLED for (uint n = 0; n < WARP_N / 8; n++) {
                    const uint j = i % 2 ? WARP_N / 8 - 1 - n : n; // keeps one operand between rows
                    const uint4 both = b_parts[turn % 2][j / 2];
                    multiply(sums[i][j], a_parts[turn % 2][i], j % 2 ? both.y : both.x, j % 2 ? both.w : both.z);
                }
        }
    }

    c += (ulong)part * M * N;
    UNROLLED for (uint i = 0; i < WARP_M / 8; i++)
        UNROLLED for (uint j = 0; j < WARP_N / 8; j++) {
            const uint row = row0 + warp_row + i * 8 + lane / 4, column = column0 + warp_column + j * 8 + lane % 4 * 2;
            if ((M % TILE_M == 0 || row < M) && (N % TILE_N == 0 || column < N))
                write_pair(c + (ulong)row * N + column, PACK_LANES(2, &sums[i / 2][j][i % 2 * 2]), N - column, alpha, beta);
        }
}
