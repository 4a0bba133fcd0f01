// Ceilings of global memory. A work-item moves `turns` x UNROLL vectors of WIDTH words. With APART
// (a CPU's shape) the UNROLL vectors come from distant places, each of which it then walks along;
// otherwise a group covers one contiguous piece. `mask` folds the reads onto a smaller working set.

typedef JOIN(uint, WIDTH) words;

INLINE ulong place_of(uint turns, uint turn, uint i) {
    const ulong group = get_group_id(0);
    return APART ? (group * UNROLL + i) * turns + turn : ((group * turns + turn) * UNROLL + i) * GROUP + get_local_id(0);
}

#define STREAM_ARGUMENTS global const words *restrict from, global words *restrict to, uint turns, ulong mask

kernel GROUP_OF(GROUP) void read(STREAM_ARGUMENTS) {
    words sum = 0;
    for (uint turn = 0; turn < turns; turn++) {
        global const words *first = from + (place_of(turns, turn, 0) & mask);
        UNROLLED for (uint i = 0; i < UNROLL; i++)
            sum += first[i * (APART ? turns : GROUP)];
    }
    uint total = 0;
    UNROLLED for (uint lane = 0; lane < WIDTH; lane++)
        total += ((uint *)&sum)[lane];
    #if GROUP > 1
    // One word for the group: even a few writes among the reads slow the memory down.
    local uint totals[GROUP];
    totals[get_local_id(0)] = total;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) < 16)
        UNROLLED for (uint i = 16; i < GROUP; i += 16)
            totals[get_local_id(0)] = total += totals[get_local_id(0) + i];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) > 0)
        return;
    UNROLLED for (uint i = 1; i < 16 && i < GROUP; i++)
        total += totals[i];
#endif
    ((global uint *)to)[get_group_id(0)] = total;
}

// Word i is from[0] + i times a large odd number, which no hardware compression shortens.
kernel GROUP_OF(GROUP) void write(STREAM_ARGUMENTS) {
    words lanes;
    UNROLLED for (uint lane = 0; lane < WIDTH; lane++)
        ((uint *)&lanes)[lane] = *(global const uint *)from + lane * 0x9e3779b9;
    for (uint turn = 0; turn < turns; turn++)
        UNROLLED for (uint i = 0; i < UNROLL; i++) {
            const ulong at = place_of(turns, turn, i);
            if (APART)
                FETCH_SOON(to + at + 32);
            to[at] = lanes + (uint)at * WIDTH * 0x9e3779b9;
        }
}

kernel GROUP_OF(GROUP) void copy(STREAM_ARGUMENTS) {
    for (uint turn = 0; turn < turns; turn++) {
        words held[UNROLL];
        UNROLLED for (uint i = 0; i < UNROLL; i++)
            held[i] = from[place_of(turns, turn, i)];
        UNROLLED for (uint i = 0; i < UNROLL; i++) {
            if (APART) {
                FETCH_SOON(from + place_of(turns, turn, i) + 32);
                FETCH_SOON(to + place_of(turns, turn, i) + 32);
            }
            to[place_of(turns, turn, i)] = held[i];
        }
    }
}

// The least that a launch can do and still be checked.
kernel GROUP_OF(1) void latency(global const uint *from, global uint *to) {
    *to = *from;
}
