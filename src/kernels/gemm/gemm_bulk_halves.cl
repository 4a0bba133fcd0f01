// The consumers of gemm_bulk.cl for fp16. The teams share the tile's rows, in blocks of 64, and wgmma
// reads both operands straight from the stages.
//   SHARES_BLOCK  two teams have three blocks, so each takes half the columns of the last. Per multiplication,
//                 such a tile fetches a fifth less than one of two blocks. A short tile lacks that last block.
//
// Results leave in parcels of 16 rows by 64 columns, through a place in the outbox that each warp has.
//   C_IS_MAPPED   the copy engine stores the parcels of all but a work-group's last tile, while the warps go on

#define BLOCKS (TILE_M / 64 / TEAMS)
#define PARCEL_BYTES (16 * ROW_BYTES)
#define BLOCK_PARCELS (TILE_N / 64)
#define PARCELS (BLOCKS * BLOCK_PARCELS) // of one warp, in its team's own blocks
#define SHARED_COLUMNS 128 // of one team, in the shared block
#define SHARED_PARCELS (SHARED_COLUMNS / 64)
#define COVERED_ROWS (TILES_M * TILE_M - SHORT_ROWS * SHORTER_BY)

// Where there are registers for it, a tile's results wait there as halves, and leave one parcel at a time
// during the first half of the next tile. The tensor cores then need not wait for them.
#define TURNS CEIL_DIV(K, 64)
#define TILE_SUMS (TILE_M * TILE_N / (TEAMS * TEAM_ITEMS))
#define HOLDS_RESULTS (C_IS_MAPPED && TURNS >= PARCELS && TILE_SUMS * 3 / 2 + 32 <= CONSUMER_REGISTERS)
#define TURNS_PER_PARCEL CEIL_DIV(TURNS, 2 * PARCELS)

INLINE ulong operand_descriptor(uint address) { return block_descriptor(address, PANEL_BYTES, 8 * ROW_BYTES, true); }
INLINE uint step_offset(bool k_fast, uint step) { return step * (k_fast ? 2 : ROW_BYTES); }

struct sums {
    float own[BLOCKS][BLOCK_SUMS];
    float shared[SHARED_COLUMNS / 2];
};

INLINE void pin_tile(struct sums *sums, bool with_shared) {
    UNROLLED for (uint block = 0; block < BLOCKS; block++)
        pin_sums(sums->own[block]);
    if (with_shared)
        PIN_COLUMNS(SHARED_COLUMNS, sums->shared);
}

// Starts one batch of products, for a stage's steps from `first` up to `last`.
INLINE void multiply_steps(struct sums *sums, uint stage, uint team, bool with_shared, uint first, uint last) {
    // In either orientation, 64 lines take the bytes of a panel.
    const ulong a = operand_descriptor(stage + team * BLOCKS * PANEL_BYTES);
    const ulong b = operand_descriptor(stage + A_BYTES);
    const ulong shared_a = operand_descriptor(stage + A_BYTES - PANEL_BYTES);
    const ulong shared_b = operand_descriptor(stage + A_BYTES + team * SHARED_COLUMNS * ROW_BYTES);
    UNROLLED for (uint step = first; step < last; step += 16) {
        const uint in_a = step_offset(A_K_FAST, step), in_b = step_offset(B_K_FAST, step);
        UNROLLED for (uint block = 0; block < BLOCKS; block++)
            MULTIPLY_BLOCKS(sums->own[block], descriptor_after(a, block * PANEL_BYTES + in_a), descriptor_after(b, in_b),
                            !A_K_FAST, !B_K_FAST);
        if (with_shared)
            MULTIPLY_COLUMNS(SHARED_COLUMNS, sums->shared, descriptor_after(shared_a, in_a),
                             descriptor_after(shared_b, in_b), !A_K_FAST, !B_K_FAST);
    }
    commit_products();
}

// Where pair number `index` of a lane's sums belongs, among 16 rows that begin at `corner`.
INLINE uint2 place_of_pair(uint2 corner, uint index) {
    return corner + (uint2)(index % 2 * 8 + own_lane() / 4, index / 2 * 8 + own_lane() % 4 * 2);
}

INLINE bool is_inside(uint2 place) { return (M == COVERED_ROWS || place.x < M) && (N % TILE_N == 0 || place.y < N); }
INLINE ulong index_of(struct bulk_tile tile, uint2 place) { return ((ulong)tile.part * M + place.x) * N + place.y; }

INLINE uint2 corner_of(struct bulk_tile tile, uint warp, uint parcel) {
    const uint block = warp / 4 * BLOCKS + parcel / BLOCK_PARCELS;
    return (uint2)(tile.row + block * 64 + warp % 4 * 16, tile.column + parcel % BLOCK_PARCELS * 64);
}

INLINE uint2 shared_corner_of(struct bulk_tile tile, uint warp, uint parcel) {
    return (uint2)(tile.row + TILE_M - 64 + warp % 4 * 16, tile.column + warp / 4 * SHARED_COLUMNS + parcel * 64);
}

INLINE const float *sums_of(const struct sums *sums, uint parcel) {
    return sums->own[parcel / BLOCK_PARCELS] + parcel % BLOCK_PARCELS * 32;
}

// Returns once the warp's last parcel has been read out of local memory.
INLINE void await_outbox(void) {
    if (C_IS_MAPPED && own_lane() == 0)
        asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
    join_lanes();
}

// A lane's share of a parcel, as pairs of halves.
struct parcel {
    uint pairs[16];
};

// The parcels of the tile before that have not left yet. The next to go is always the first.
struct held_results {
    struct parcel parcels[PARCELS];
    struct bulk_tile tile;
    uint count;
};

#if SPLIT_K > 1
// Partial sums are floats, which are wide enough to be stored straight from the lanes.
INLINE void store_parcel(struct target target, struct bulk_tile tile, uint2 corner, const float *sums, bool is_last) {
    UNROLLED for (uint i = 0; i < 16; i++) {
        const uint2 place = place_of_pair(corner, i);
        if (is_inside(place))
            write_pair(target.c + index_of(tile, place), PACK_LANES(2, sums + i * 2), N - place.y, target.alpha, target.beta);
    }
}
#else
INLINE float2 old_pair(struct target target, struct bulk_tile tile, uint2 place) {
    global const half *from = target.c + index_of(tile, place);
    if (!is_inside(place))
        return 0;
    if (N % 2 == 0)
        return widen(*(global const uint *)from);
    return (float2)(LOAD(1, from), place.y + 1 < N ? LOAD(1, from + 1) : 0);
}

INLINE struct parcel wrap_parcel(struct target target, struct bulk_tile tile, uint2 corner, const float *sums) {
    struct parcel parcel;
    UNROLLED for (uint i = 0; i < 16; i++) {
        float2 pair = target.alpha * PACK_LANES(2, sums + i * 2);
        if (USE_BETA)
            pair += target.beta * old_pair(target, tile, place_of_pair(corner, i));
        parcel.pairs[i] = narrow(pair);
    }
    return parcel;
}

INLINE void fill_outbox(uint outbox, struct parcel parcel) {
    const uint *pairs = parcel.pairs;
    await_outbox();
    UNROLLED for (uint i = 0; i < 16; i += 4)
        asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};"
                     ::"r"(outbox + swizzled(own_lane() % 16, i / 2 + own_lane() / 16)),
                     "r"(pairs[i]), "r"(pairs[i + 1]), "r"(pairs[i + 2]), "r"(pairs[i + 3]) : "memory");
}

#define STORE_BOX "cp.async.bulk.tensor.3d.global.shared::cta.bulk_group"

INLINE void send_by_engine(struct target target, struct bulk_tile tile, uint2 corner) {
    publish_local();
    join_lanes();
    if (own_lane() != 0)
        return;
    if (STREAMS_C)
        asm volatile(STORE_BOX ".L2::cache_hint [%0, {%1, %2, %3}], [%4], %5;"
                     ::"l"(target.map), "r"(corner.y), "r"(corner.x), "r"(tile.product), "r"(target.outbox),
                     "l"(evict_first()) : "memory");
    else
        asm volatile(STORE_BOX " [%0, {%1, %2, %3}], [%4];"
                     ::"l"(target.map), "r"(corner.y), "r"(corner.x), "r"(tile.product), "r"(target.outbox) : "memory");
    asm volatile("cp.async.bulk.commit_group;" ::: "memory");
}

// For aligned rows. This occupies the warp, but is over sooner than the engine's copy.
INLINE void send_vectors(struct target target, struct bulk_tile tile, uint2 corner) {
    const uint first_row = own_lane() / 8, place = own_lane() % 8;
    join_lanes();
    uint words[4][4];
    UNROLLED for (uint i = 0; i < 4; i++)
        asm volatile("ld.shared.v4.u32 {%0, %1, %2, %3}, [%4];"
                     : "=r"(words[i][0]), "=r"(words[i][1]), "=r"(words[i][2]), "=r"(words[i][3])
                     : "r"(target.outbox + swizzled(first_row + i * 4, place)) : "memory");
    const uint2 first = corner + (uint2)(first_row, place * 8);
    global half *to = target.c + index_of(tile, first);
    UNROLLED for (uint i = 0; i < 4; i++)
        if (is_inside(first + (uint2)(i * 4, 0)))
            *(global uint4 *)(to + i * 4 * (ulong)N) = (uint4)(words[i][0], words[i][1], words[i][2], words[i][3]);
}

// Neighbouring lanes store neighbouring elements, which they could not do from their own sums.
INLINE void send_elements(struct target target, struct bulk_tile tile, uint2 corner) {
    join_lanes();
    ushort elements[32];
    UNROLLED for (uint i = 0; i < 32; i++) {
        const uint column = i % 2 * 32 + own_lane();
        asm volatile("ld.shared.u16 %0, [%1];" : "=h"(elements[i]) : "r"(target.outbox + swizzled(i / 2, column / 8) + column % 8 * 2) : "memory");
    }
    global ushort *to = (global ushort *)target.c + index_of(tile, corner) + own_lane();
    UNROLLED for (uint i = 0; i < 32; i++)
        if (is_inside(corner + (uint2)(i / 2, i % 2 * 32 + own_lane())))
            to[i / 2 * (ulong)N + i % 2 * 32] = elements[i];
}

INLINE void store_parcel(struct target target, struct bulk_tile tile, uint2 corner, const float *sums, bool is_last) {
    fill_outbox(target.outbox, wrap_parcel(target, tile, corner, sums));
    if (C_IS_MAPPED && !is_last)
        send_by_engine(target, tile, corner);
    else if (N % 8 == 0)
        send_vectors(target, tile, corner);
    else
        send_elements(target, tile, corner);
}

INLINE void hold_results(struct held_results *held, struct target target, struct bulk_tile tile, uint warp,
                         const struct sums *sums) {
    UNROLLED for (uint i = 0; i < PARCELS; i++)
        held->parcels[i] = wrap_parcel(target, tile, corner_of(tile, warp, i), sums_of(sums, i));
    held->tile = tile;
    held->count = PARCELS;
}

// The others move up, since registers cannot be indexed.
INLINE void send_held_parcel(struct held_results *held, struct target target, uint warp) {
    const uint2 corner = corner_of(held->tile, warp, PARCELS - held->count);
    if (is_inside(corner)) {
        fill_outbox(target.outbox, held->parcels[0]);
        send_by_engine(target, held->tile, corner);
    }
    UNROLLED for (uint i = 1; i < PARCELS; i++)
        held->parcels[i - 1] = held->parcels[i];
    held->count--;
}
#endif

// What a warp keeps from tile to tile.
struct consumer {
    struct ring ring;
    uint stages, warp;
    struct target target;
    struct held_results held;
};

// A stage is released only after the next one's products have begun, so the tensor cores never rest. Tiles with
// a shared block have only three stages, so theirs is released after the fewest products.
#define STEPS_BEFORE_RELEASE (SHARES_BLOCK ? 16 : TILE_K)

INLINE void multiply_tile(struct consumer *self, struct bulk_tile tile, struct sums *sums, bool with_shared) {
    const uint team = self->warp / 4;
    pin_tile(sums, with_shared);
    struct ring previous = self->ring;
    _Pragma("unroll 1") for (uint turn = tile.first; turn < tile.last; turn++) {
        const uint stage = self->stages + self->ring.stage * STAGE_BYTES;
        await_full(self->ring);
        begin_products();
        multiply_steps(sums, stage, team, with_shared, 0, STEPS_BEFORE_RELEASE);
        AWAIT_PRODUCTS(1);
        if (turn > tile.first)
            release_stage(previous);
        if (STEPS_BEFORE_RELEASE < TILE_K)
            multiply_steps(sums, stage, team, with_shared, STEPS_BEFORE_RELEASE, TILE_K);
        previous = self->ring;
        self->ring = next_stage(self->ring);
#if HOLDS_RESULTS
        if (self->held.count > 0 && turn % TURNS_PER_PARCEL == 0)
            send_held_parcel(&self->held, self->target, self->warp);
#endif
    }
    AWAIT_PRODUCTS(0);
    release_stage(previous);
    pin_tile(sums, with_shared);
}

// `with_shared` must be a constant: a branch among the products would make the assembler wait for each.
INLINE void consume_tile(struct consumer *self, struct bulk_tile tile, bool is_last, bool with_shared) {
    struct sums sums = {{{0}}};
    multiply_tile(self, tile, &sums, with_shared);
#if HOLDS_RESULTS
    if (!is_last) {
        hold_results(&self->held, self->target, tile, self->warp, &sums);
        return;
    }
#endif
    UNROLLED for (uint i = 0; i < PARCELS; i++) {
        const uint2 corner = corner_of(tile, self->warp, i);
        if (is_inside(corner))
            store_parcel(self->target, tile, corner, sums_of(&sums, i), is_last);
    }
    UNROLLED for (uint i = 0; i < SHARED_PARCELS; i++) {
        const uint2 corner = shared_corner_of(tile, self->warp, i);
        if (with_shared && is_inside(corner))
            store_parcel(self->target, tile, corner, sums.shared + i * 32, is_last);
    }
}

INLINE void consume(struct ring ring, uint stages, uint warp, struct target target) {
    target.outbox += warp * PARCEL_BYTES;
    if (C_IS_MAPPED && get_local_id(0) == 0)
        prefetch_map(target.map);
    struct consumer self = {.ring = ring, .stages = stages, .warp = warp, .target = target};
    for (uint index = get_group_id(0); index < TILES; index += GROUPS) {
        const struct bulk_tile tile = bulk_tile_at(index);
        const bool is_last = index + GROUPS >= TILES;
        if (SHARES_BLOCK && !tile.is_short)
            consume_tile(&self, tile, is_last, true);
        else
            consume_tile(&self, tile, is_last, false);
    }
    // Local memory must outlast the copies that read it.
    await_outbox();
}
