// Three launches: each work-item totals its contiguous span, one work-item turns the totals into
// carries, and each scans its span from its carry. `span` is a multiple of WIDTH, the number of
// elements that are combined among themselves before they meet the running value, which keeps that
// one dependent chain short. Operands are never swapped.

kernel GROUP_OF(1) void scan_totals(INPUT_ARGUMENTS, ulong span, global real *restrict totals) {
    const ulong begin = get_group_id(0) * span;
    real total = 0;
#if COMMUTES
    real lanes[16], values[16];
    MAP_VECTOR(16, begin, lanes);
    for (ulong at = begin + 16; at < begin + span; at += 16) {
        MAP_VECTOR(16, at, values);
        UNROLLED for (uint i = 0; i < 16; i++)
            lanes[i] = combine(lanes[i], values[i]);
    }
    UNROLLED for (uint i = 0; i < 16; i++)
        total = i ? combine(total, lanes[i]) : lanes[i];
#else
    for (ulong at = begin; at < begin + span; at += WIDTH) {
        real part = mapped_at(xs, ys, at);
        UNROLLED for (uint i = 1; i < WIDTH; i++)
            part = combine(part, mapped_at(xs, ys, at + i));
        total = at == begin ? part : combine(total, part);
    }
#endif
    totals[get_group_id(0)] = total;
}

// Afterwards totals[i] is what span i + 1 starts from.
kernel GROUP_OF(1) void scan_carries(global real *totals, ulong count) {
    real carry = INIT;
    for (ulong i = 0; i < count; i++)
        totals[i] = carry = combine(carry, totals[i]);
}

kernel GROUP_OF(1) void scan(INPUT_ARGUMENTS, ulong span, global const real *restrict carries,
                             global stored *restrict out) {
    const ulong group = get_group_id(0), end = min(n, (group + 1) * span);
    real carry = group ? carries[group - 1] : INIT;
    ulong at = group * span;
    for (; at + WIDTH <= end; at += WIDTH) {
        real part[WIDTH], results[WIDTH];
        FETCH_SOON(xs + at + 512);
        FETCH_SOON(out + at + 512);
        UNROLLED for (uint i = 0; i < WIDTH; i++)
            part[i] = i ? combine(part[i - 1], mapped_at(xs, ys, at + i)) : mapped_at(xs, ys, at);
        UNROLLED for (uint i = 0; i < WIDTH; i++)
            results[i] = i < EXCLUSIVE ? carry : combine(carry, part[i - EXCLUSIVE]);
        STORE_ALIGNED(WIDTH, PACK_LANES(WIDTH, results), out + at);
        carry = combine(carry, part[WIDTH - 1]);
    }
    for (; at < end; at++) {
        const real next = combine(carry, mapped_at(xs, ys, at));
        STORE(1, EXCLUSIVE ? carry : next, out + at);
        carry = next;
    }
}
