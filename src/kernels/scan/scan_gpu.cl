// A work-group of GROUP scans a tile of GROUP x ITEMS vectors of 4, held in registers; only each
// vector's total goes through local memory. Operands are never swapped. A tile needs the total of
// all before it, which it gets in one of two ways:
//
// Without WINDOW, from two earlier launches, which read the input a first time.
//
// With WINDOW, from the groups themselves. Each publishes its tile's total, looks back over WINDOW
// tiles at a time until it meets a finished prefix, and publishes its own. OpenCL does not promise
// that an earlier group makes progress, so after SPINS tries a group totals the missing tile itself.

#define TILE (GROUP * ITEMS * 4)
#define PADDED(i) ((i) + (i) / 32)

// Gives each work-item the total of the values of all up to and including itself, and leaves these
// in `shared`.
INLINE real group_scan(real own, local real *shared) {
    const uint item = get_local_id(0);
#if NVIDIA
    UNROLLED for (uint reach = 1; reach < 32; reach *= 2) {
        union { real whole; uint words[REAL_BYTES / 4]; } moved = {own};
        UNROLLED for (uint i = 0; i < REAL_BYTES / 4; i++)
            asm volatile("shfl.sync.up.b32 %0, %0, %1, 0, 0xffffffff;" : "+r"(moved.words[i]) : "r"(reach));
        own = item % 32 >= reach ? combine(moved.whole, own) : own;
    }
    if (item % 32 == 31)
        shared[GROUP + item / 32] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED for (int warp = GROUP / 32 - 2; warp >= 0; warp--)
        own = warp < item / 32 ? combine(shared[GROUP + warp], own) : own;
    shared[item] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
#else
    barrier(CLK_LOCAL_MEM_FENCE);
    shared[item] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint reach = 1; reach < GROUP; reach *= 2) {
        own = item >= reach ? combine(shared[item - reach], own) : own;
        barrier(CLK_LOCAL_MEM_FENCE);
        shared[item] = own;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#endif
    return own;
}

// The total of a whole tile, for every work-item.
INLINE real tile_total(global const stored *xs, global const stored *ys, ulong tile, local real *shared) {
    real own = 0;
    for (uint i = 0; i < ITEMS; i++) {
        real v[4];
        const uint vector = COMMUTES ? i * GROUP + get_local_id(0) : get_local_id(0) * ITEMS + i;
        MAP_VECTOR(4, tile * TILE + vector * 4, v);
        const real part = combine(combine(v[0], v[1]), combine(v[2], v[3]));
        own = i ? combine(own, part) : part;
    }
    group_scan(own, shared);
    return shared[GROUP - 1];
}

#ifdef WINDOW
// A tile's state is words of 16 bits of value and a mark. Each word is atomic on its own, and the
// value counts once all its marks agree, so no fence is needed.
#define WORDS (REAL_BYTES / 2)
enum mark { MISSING, TOTAL, PREFIX };

typedef union {
    real whole;
    ushort parts[WORDS];
} halves;

kernel GROUP_OF(GROUP) void scan_clear(global uint *states, ulong words) {
    if (get_global_id(0) < words)
        states[get_global_id(0)] = MISSING;
}

INLINE void publish(global uint *states, ulong tile, uint mark, real value) {
    const halves split = {value};
    UNROLLED for (uint i = 0; i < WORDS; i++)
        atomic_xchg(states + tile * WORDS + i, (uint)split.parts[i] << 16 | mark);
}

INLINE uint peek(global uint *states, ulong tile, real *value) {
    uint words[WORDS];
    UNROLLED for (uint i = 0; i < WORDS; i += 2) {
#if NVIDIA
        asm volatile("ld.volatile.global.v2.u32 {%0, %1}, [%2];"
                     : "=r"(words[i]), "=r"(words[i + 1]) : "l"(states + tile * WORDS + i));
#else
        words[i] = atomic_or(states + tile * WORDS + i, 0);
        words[i + 1] = atomic_or(states + tile * WORDS + i + 1, 0);
#endif
    }
    halves joined;
    uint mark = words[0] & 3;
    UNROLLED for (uint i = 0; i < WORDS; i++) {
        joined.parts[i] = words[i] >> 16;
        mark = (words[i] & 3) == mark ? mark : MISSING;
    }
    *value = joined.whole;
    return mark;
}

// The total of INIT and all tiles before `tile`. Every work-item reads the same marks, so the group
// takes each branch together.
INLINE real look_back(global const stored *xs, global const stored *ys, global uint *states, ulong tile,
                      local real *shared, local real *values, local uint *marks) {
    const uint item = get_local_id(0);
    real carry = 0;
    for (ulong left = tile;;) {
        if (item < WINDOW) {
            real value = INIT;
            uint mark = item < left ? MISSING : PREFIX;
            for (uint spin = 0; mark == MISSING && spin < SPINS; spin++)
                mark = peek(states, left - 1 - item, &value);
            values[item] = value;
            marks[item] = mark;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        uint mark = TOTAL;
        UNROLLED for (uint i = 0; i < WINDOW; i++) {
            const uint next = marks[i];
            const real value = values[i];
            const bool counts = mark == TOTAL && next != MISSING;
            carry = !counts ? carry : left == tile ? value : combine(value, carry);
            left -= counts;
            mark = mark == TOTAL ? next : mark;
        }
        if (mark == PREFIX)
            return carry;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (mark == MISSING) {
            const real value = tile_total(xs, ys, left - 1, shared);
            carry = left == tile ? value : combine(value, carry);
            left--;
        }
    }
}
#else
kernel GROUP_OF(GROUP) void scan_totals(INPUT_ARGUMENTS, ulong span, global real *restrict totals) {
    local real shared[GROUP + 32];
    const real total = tile_total(xs, ys, get_group_id(0), shared);
    if (get_local_id(0) == 0)
        totals[get_group_id(0)] = total;
}

// Afterwards totals[i] is what tile i + 1 starts from. One group does it, a stretch to a work-item.
kernel GROUP_OF(GROUP) void scan_carries(global real *totals, ulong count) {
    local real shared[GROUP + 32];
    const uint item = get_local_id(0);
    const ulong begin = item * CEIL_DIV(count, GROUP), end = min(count, begin + CEIL_DIV(count, GROUP));
    real carry = 0;
    for (ulong i = begin; i < end; i++)
        carry = i > begin ? combine(carry, totals[i]) : totals[i];
    group_scan(carry, shared);
    carry = item ? combine(INIT, shared[item - 1]) : INIT;
    for (ulong i = begin; i < end; i++)
        totals[i] = carry = combine(carry, totals[i]);
}
#endif

kernel GROUP_OF(GROUP) void scan(INPUT_ARGUMENTS, ulong span, global void *before, global stored *restrict out) {
    local real vectors[PADDED(GROUP * ITEMS)], shared[GROUP + 32];
    const uint item = get_local_id(0);
    const ulong tile = get_group_id(0), first = tile * TILE + item * 4;
    const bool whole = (tile + 1) * TILE <= n;

    // Elements past the end repeat the last; they come after every real one, so they change nothing.
    real v[ITEMS][4];
    if (whole) {
        UNROLLED for (uint i = 0; i < ITEMS; i++)
            MAP_VECTOR(4, first + i * GROUP * 4, v[i]);
    } else {
        UNROLLED for (uint i = 0; i < ITEMS * 4; i++)
            v[i / 4][i % 4] = mapped_at(xs, ys, min(first + i / 4 * GROUP * 4 + i % 4, n - 1));
    }
    UNROLLED for (uint i = 0; i < ITEMS; i++) {
        UNROLLED for (uint j = 1; j < 4; j++)
            v[i][j] = combine(v[i][j - 1], v[i][j]);
        vectors[PADDED(i * GROUP + item)] = v[i][3];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    // Each work-item now takes ITEMS neighbouring vectors, and leaves their running totals.
    real own = vectors[PADDED(item * ITEMS)];
    UNROLLED for (uint i = 1; i < ITEMS; i++)
        own = combine(own, vectors[PADDED(item * ITEMS + i)]);
    own = group_scan(own, shared);
#ifdef WINDOW
    if (item == GROUP - 1)
        publish(before, tile, TOTAL, own);
#endif
    real running = shared[max(item, 1U) - 1];
    UNROLLED for (uint i = 0; i < ITEMS; i++) {
        local real *at = &vectors[PADDED(item * ITEMS + i)];
        *at = running = item + i ? combine(running, *at) : *at;
    }
#ifdef WINDOW
    local real values[WINDOW];
    local uint marks[WINDOW];
    const real carry = look_back(xs, ys, before, tile, shared, values, marks);
    if (item == GROUP - 1)
        publish(before, tile, PREFIX, combine(carry, own));
#else
    const real carry = tile ? ((global const real *)before)[tile - 1] : INIT;
    barrier(CLK_LOCAL_MEM_FENCE);
#endif

    UNROLLED for (uint i = 0; i < ITEMS; i++) {
        const uint vector = i * GROUP + item;
        const real start = vector ? combine(carry, vectors[PADDED(vector - 1)]) : carry;
        const ulong at = first + i * GROUP * 4;
        real results[4];
        UNROLLED for (uint j = 0; j < 4; j++)
            results[j] = j < EXCLUSIVE ? start : combine(start, v[i][j - EXCLUSIVE]);
        if (whole) {
            STORE_ALIGNED(4, PACK_LANES(4, results), out + at);
        } else {
            UNROLLED for (uint j = 0; j < 4; j++)
                if (at + j < n)
                    STORE(1, results[j], out + at + j);
        }
    }
}
