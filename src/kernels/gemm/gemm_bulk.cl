// GEMM as a pipeline of hopper.cl: this file is the producer, and the consumers are in
// gemm_bulk_halves.cl or gemm_bulk_doubles.cl. The grid is persistent: each work-group takes tile after
// tile of C, so the next tile's operands arrive while this one's results leave.
//
// A stage holds A's tile and then B's, for TILE_K steps, in rows of 128 bytes. A row is a line if the
// operand's steps are contiguous. Otherwise it is one step of a panel of lines, and the panels follow
// each other. The copy engine puts the 16 bytes at place p of row r at place p ^ r % 8, which spreads
// them over the banks, and fills what overhangs a matrix with zeros.
//   SPLIT_K      tiles that share one part of C, each summing a part of k; at most one for each stage
//   GROUPS       work-groups in the grid
//   FULL_ROWS    rows of tiles that are TILE_M high
//   SHORT_ROWS   rows of tiles below those, which are lower by SHORTER_BY
//   A_BOX_LINES  lines of A that one copy brings
//
// A large product of halves runs at the card's power limit, so whatever spares memory traffic raises the
// clock. Its bands of tiles and its steps of k are therefore both swept back and forth: each sweep starts
// with the operands that the last one left in the cache. The largest tiles also stream C: it leaves the
// cache first, so that more of B stays. They stream A too if a band fits in a round, since few tiles then come
// back to it. Every round then reads all of B, so the bands need not turn. Smaller tiles gain nothing by this.
//
// Neighbouring compute units also share one read of the cache if they ask for the same line at the same moment.
// Their cycle counters agree on the cards measured, so their producers stay in step by fetching each stage on
// the next beat. Only speed depends on that.

#define ROW_BYTES 128
#define TILE_K (ROW_BYTES / (uint)sizeof(stored))
#define PANEL_LINES TILE_K
#define PANEL_BYTES (TILE_K * ROW_BYTES)
#define A_BYTES (TILE_M * ROW_BYTES)
#define STAGE_BYTES (A_BYTES + TILE_N * ROW_BYTES)
#define SHORTER_BY 64 // A_BOX_LINES is the same where there are short rows
#define TILES_M (FULL_ROWS + SHORT_ROWS)
#define TILES_N CEIL_DIV(N, TILE_N)
#define TILES (BATCH * SPLIT_K * TILES_M * TILES_N)
#define OF_HALVES (sizeof(stored) == 2)
#define SWEEPS_TURN (OF_HALVES && TILES > GROUPS)
// Where all tiles run at once, the order only decides what neighbouring compute units share.
#define BAND_ROWS (OF_HALVES && TILES <= GROUPS ? 4 : 8)
#define CACHE_BYTES (50UL << 20)
#define MATRIX_BYTES (((ulong)M * K + (ulong)N * K + (ulong)M * N) * sizeof(stored))
#define STREAMS_C (SHARES_BLOCK && SWEEPS_TURN && MATRIX_BYTES > CACHE_BYTES)
#define STREAMS_A (STREAMS_C && BAND_ROWS * TILES_N <= GROUPS)
#define STAGE_CYCLES (TILE_M * TILE_N / 32) // that the tensor cores take for a stage of halves
#define BEAT_CYCLES (STAGE_CYCLES >= 1024 ? 1024 : 512)
// A product with less reuse is short or waits for memory, and the beats would slow it by up to 4%.
#define USES_PER_ELEMENT ((ulong)M * N * K * sizeof(stored) / MATRIX_BYTES)
// With two stages, no full one would be in reserve while the producer waits. That bound is a precaution.
#define KEEPS_BEAT (SWEEPS_TURN && USES_PER_ELEMENT >= 1000 && STAGE_CYCLES >= BEAT_CYCLES && STAGES >= 3)

// What gemm_maps.cl writes for the copy engine.
struct tensor_maps {
    uint a[32], b[32], c[32];
};

struct bulk_tile {
    uint row, column, product;
    bool is_short;
    uint part;        // of the batch and of k
    uint first, last; // its stages are those from `first` up to `last`, in units of TILE_K
};

INLINE struct bulk_tile bulk_tile_at(uint index) {
    const uint2 place = tile_of(index % (TILES_M * TILES_N), TILES_M, TILES_N, BAND_ROWS);
    const bool sweeps_back = SWEEPS_TURN && !STREAMS_A && place.x / BAND_ROWS % 2;
    const bool is_short = SHORT_ROWS > 0 && place.x >= FULL_ROWS;
    const uint short_rows_above = is_short ? place.x - FULL_ROWS : 0;
    const uint part = index / (TILES_M * TILES_N), share = part % SPLIT_K;
    const ulong stages = CEIL_DIV(K, TILE_K);
    const struct bulk_tile tile = {.row = place.x * TILE_M - short_rows_above * SHORTER_BY,
                                   .column = (sweeps_back ? TILES_N - 1 - place.y : place.y) * TILE_N,
                                   .product = part / SPLIT_K,
                                   .is_short = is_short,
                                   .part = part,
                                   .first = stages * share / SPLIT_K,
                                   .last = stages * (share + 1) / SPLIT_K};
    return tile;
}

INLINE uint swizzled(uint row, uint place) { return row * ROW_BYTES + (place ^ row % 8) * 16; }

// An earlier launch wrote the maps, and nothing changes them, so they need no fence here, which takes 4 us.
INLINE void prefetch_map(global const uint *map) { asm volatile("prefetch.tensormap [%0];" ::"l"(map)); }

// Marks the data of an access as the first to leave the cache. Other accesses must carry no policy at all:
// one that says evict_normal makes a product up to a third slower.
INLINE ulong evict_first(void) {
    ulong policy;
    asm("createpolicy.fractional.L2::evict_first.b64 %0, 1.0;" : "=l"(policy));
    return policy;
}

INLINE uint current_beat(void) {
    uint cycles;
    asm volatile("mov.u32 %0, %%clock;" : "=r"(cycles)::"memory");
    return cycles / BEAT_CYCLES;
}

INLINE void await_beat(void) {
    const uint beat = current_beat();
    while (current_beat() == beat)
        continue;
}

// How the producer fetches A or B.
struct operand {
    global const uint *map;
    bool k_fast, streams;
    uint box_lines, most_lines;
};

// Naming the target shared::cta takes PTX 8.6. That keeps out older drivers, which get a map's strides wrong.
#define COPY_BOX HOPPER_ONLY "cp.async.bulk.tensor.3d.shared::cta.global.mbarrier::complete_tx::bytes"

INLINE void copy_box(struct ring ring, uint to, struct operand operand, uint line, uint step, uint product) {
    const uint x = operand.k_fast ? step : line;
    const uint y = operand.k_fast ? line : step;
    const uint full = full_barrier(ring);
    if (operand.streams)
        asm volatile(COPY_BOX ".L2::cache_hint [%0], [%1, {%2, %3, %4}], [%5], %6;\n"
                     ::"r"(to), "l"(operand.map), "r"(x), "r"(y), "r"(product), "r"(full), "l"(evict_first()) : "memory");
    else
        asm volatile(COPY_BOX " [%0], [%1, {%2, %3, %4}], [%5];\n"
                     ::"r"(to), "l"(operand.map), "r"(x), "r"(y), "r"(product), "r"(full) : "memory");
}

INLINE void copy_operand(struct ring ring, uint to, struct operand operand, uint lines, uint line, uint step,
                         uint product) {
    UNROLLED for (uint done = 0; done < operand.most_lines; done += operand.box_lines)
        if (done < lines)
            copy_box(ring, to + done * ROW_BYTES, operand, line + done, step, product);
}

INLINE void produce(struct ring ring, uint stages, global const struct tensor_maps *maps) {
    const struct operand a = {maps->a, A_K_FAST, STREAMS_A, A_BOX_LINES, TILE_M};
    const struct operand b = {maps->b, B_K_FAST, false, B_K_FAST ? TILE_N : PANEL_LINES, TILE_N};
    for (uint index = get_group_id(0); index < TILES; index += GROUPS) {
        const struct bulk_tile tile = bulk_tile_at(index);
        const bool sweeps_back = SWEEPS_TURN && index / GROUPS % 2;
        const uint height = tile.is_short ? TILE_M - SHORTER_BY : TILE_M;
        _Pragma("unroll 1") for (uint turn = 0; turn < tile.last - tile.first; turn++) {
            const uint step = (sweeps_back ? tile.last - 1 - turn : tile.first + turn) * TILE_K;
            const uint stage = stages + ring.stage * STAGE_BYTES;
            await_empty(ring);
            if (KEEPS_BEAT)
                await_beat();
            expect_bytes(ring, (height + TILE_N) * ROW_BYTES);
            copy_operand(ring, stage, a, height, tile.row, step, tile.product);
            copy_operand(ring, stage + A_BYTES, b, TILE_N, tile.column, step, tile.product);
            ring = next_stage(ring);
        }
    }
}

// Where the results go.
struct target {
    global RESULT *c;
    global const uint *map;
    uint outbox; // OUTBOX_BYTES of local memory
    real alpha, beta;
};

INLINE void consume(struct ring ring, uint stages, uint warp, struct target target);

// The copy engine finds A and B by their maps. They are arguments so that the driver knows of their use.
kernel GROUP_OF(PIPELINE_ITEMS) void gemm(GEMM_ARGUMENTS(stored, stored, RESULT), global const struct tensor_maps *maps) {
    const uint stages = RESERVE_LOCAL(STAGES * STAGE_BYTES + OUTBOX_BYTES + RING_BYTES(STAGES));
    const struct target target = {c, maps->c, stages + STAGES * STAGE_BYTES, alpha, beta};
    const struct ring ring = ring_at(target.outbox + OUTBOX_BYTES, STAGES);
    const uint warp = own_warp();
    if (warp == CONSUMER_WARPS && is_elected()) {
        prefetch_map(maps->a);
        prefetch_map(maps->b);
    }
    if (get_local_id(0) == 0)
        open_ring(ring);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (warp >= CONSUMER_WARPS) {
        become_producer();
        if (warp == CONSUMER_WARPS && is_elected())
            produce(ring, stages, maps);
    } else {
        become_consumer();
        consume(ring, stages, warp, target);
    }
}
