// Two launches: every work-group reduces a share of the input to one partial result, and a single
// group reduces those. With ARGMAX a result carries the index of its first occurrence.
//   GROUP    work-items in a group; 1 is the CPU's shape
//   WIDTH    elements of one load
//   UNROLL   GPU: loads in flight for each work-item
//   STREAMS  CPU: distant places that a work-item reads from at once

#if ARGMAX
typedef struct {
    ulong index;
    real value;
} total;

INLINE total total_of(real value, ulong index) {
    return (total){index, value};
}

INLINE total merge(total a, total b) {
    const bool later = b.value > a.value || (b.value == a.value && b.index < a.index);
    return (total){later ? b.index : a.index, later ? b.value : a.value};
}
#else
typedef real total;
#define total_of(value, index) (value)
#define merge combine
#endif

// The first `active` work-items hold a value; work-item 0 gets their total.
INLINE total group_total(total own, uint active, local total *shared) {
#if GROUP > 1
    const uint item = get_local_id(0);
    shared[item] = own;
    UNROLLED for (uint reach = GROUP / 2; reach > 0; reach /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < reach && item + reach < active)
            shared[item] = own = merge(own, shared[item + reach]);
    }
#endif
    return own;
}

// Loads `count` vectors that lie `pitch` apart, and merges them lane by lane.
#define MERGE_VECTORS(count, first, pitch, lanes, fresh) \
    UNROLLED for (uint load = 0; load < (count); load++) { \
        const ulong at = (first) + load * (pitch); \
        real values[WIDTH]; \
        MAP_VECTOR(WIDTH, at, values); \
        UNROLLED for (uint i = 0; i < WIDTH; i++) { \
            const total next = total_of(values[i], at + i); \
            (lanes)[i] = (fresh) && load == 0 ? next : merge((lanes)[i], next); \
        } \
    }

#if GROUP > 1
#define BLOCK (GROUP * UNROLL * WIDTH)
#else
#define BLOCK (STREAMS * WIDTH)
#endif

// There are never more groups than whole blocks, unless there is a single group.
kernel GROUP_OF(GROUP) void reduce(INPUT_ARGUMENTS, global total *restrict partials) {
    local total shared[GROUP];
    const uint item = get_local_id(0), group = get_group_id(0), groups = get_num_groups(0);
    const ulong blocks = n / BLOCK;
    total own = total_of(0, 0), lanes[WIDTH];
    if (blocks) {
#if GROUP > 1
        MERGE_VECTORS(UNROLL, (ulong)group * BLOCK + item * WIDTH, GROUP * WIDTH, lanes, true)
        for (ulong block = group + groups; block < blocks; block += groups)
            MERGE_VECTORS(UNROLL, block * BLOCK + item * WIDTH, GROUP * WIDTH, lanes, false)
#else
        const ulong begin = blocks * group / groups, turns = blocks * (group + 1) / groups - begin;
        MERGE_VECTORS(STREAMS, begin * BLOCK, turns * WIDTH, lanes, true)
        for (ulong turn = 1; turn < turns; turn++) {
            total more[WIDTH];
            MERGE_VECTORS(STREAMS, begin * BLOCK + turn * WIDTH, turns * WIDTH, more, true)
            UNROLLED for (uint i = 0; i < WIDTH; i++)
                lanes[i] = merge(lanes[i], more[i]);
        }
#endif
        own = lanes[0];
        UNROLLED for (uint i = 1; i < WIDTH; i++)
            own = merge(own, lanes[i]);
    }
    for (ulong at = blocks * BLOCK + item; group == groups - 1 && at < n; at += GROUP) {
        const total next = total_of(mapped_at(xs, ys, at), at);
        own = at < GROUP ? next : merge(own, next);
    }
    own = group_total(own, min(n, (ulong)GROUP), shared);
    if (item == 0)
        partials[group] = own;
}

kernel GROUP_OF(GROUP) void reduce_finish(global const total *restrict partials, uint count,
                                          global real *restrict result, global ulong *restrict index) {
    local total shared[GROUP];
    const uint item = get_local_id(0);
    total own = partials[min(item, count - 1)];
#pragma unroll 4
    for (uint at = item + GROUP; at < count; at += GROUP)
        own = merge(own, partials[at]);
    own = group_total(own, count, shared);
    if (item == 0) {
#if ARGMAX
        *result = own.value;
        *index = own.index;
#else
        *result = combine(INIT, own);
#endif
    }
}
