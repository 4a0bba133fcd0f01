// C = A B for each of a site's four links. A site is 80 reals: four row-major 3x3 complex matrices,
// then coordinates and padding, which are left alone. B is four matrices that all sites share.
//   SITES   sites that a work-group has in hand at once
//   ROUNDS  how often it takes that many
//   AHEAD   CPU: how many sites ahead to prefetch

#define SITE 80
#define SU3_ARGUMENTS global const real *restrict a, global const real2 *restrict b, global real *restrict c, ulong sites

INLINE real2 times_plus(real2 x, real2 y, real2 sum) {
    return (real2)(sum.x + x.x * y.x - x.y * y.y, sum.y + x.x * y.y + x.y * y.x);
}

#ifdef SCHEME_element
// su3_bench's scheme: a work-item for each of the 36 elements of a site.
kernel GROUP_OF(36 * SITES) void su3(SU3_ARGUMENTS) {
    const ulong site = get_group_id(0) * (ulong)SITES + get_local_id(0) / 36;
    const uint element = get_local_id(0) % 36;
    if (site >= sites)
        return;
    global const real2 *row = (global const real2 *)(a + site * SITE) + element / 3 * 3;
    real2 sum = 0;
    UNROLLED for (uint k = 0; k < 3; k++)
        sum = times_plus(row[k], b[element / 9 * 9 + k * 3 + element % 3], sum);
    ((global real2 *)(c + site * SITE))[element] = sum;
}
#endif

#if defined(SCHEME_row) || defined(SCHEME_staged)
// A work-item for each of the 12 rows of a site; its matrix of B stays in registers.
#define ITEMS (12 * SITES)

INLINE void load_matrix(global const real2 *b, real2 *matrix) {
    UNROLLED for (uint i = 0; i < 9; i++)
        matrix[i] = b[get_local_id(0) % 12 / 3 * 9 + i];
}

INLINE real2 row_times(const real2 *row, const real2 *matrix, uint column) {
    real2 sum = 0;
    UNROLLED for (uint k = 0; k < 3; k++)
        sum = times_plus(row[k], matrix[k * 3 + column], sum);
    return sum;
}
#endif

#ifdef SCHEME_row
kernel GROUP_OF(ITEMS) void su3(SU3_ARGUMENTS) {
    const ulong first = get_group_id(0) * (ulong)(SITES * ROUNDS) + get_local_id(0) / 12;
    const uint offset = get_local_id(0) % 12 * 6;
    real2 matrix[9], rows[ROUNDS][3];
    UNROLLED for (uint round = 0; round < ROUNDS; round++)
        UNROLLED for (uint k = 0; k < 3; k++)
            rows[round][k] = ((global const real2 *)(a + min(first + round * SITES, sites - 1) * SITE + offset))[k];
    load_matrix(b, matrix);
    UNROLLED for (uint round = 0; round < ROUNDS; round++)
        UNROLLED for (uint k = 0; k < 3; k++)
            if (first + round * SITES < sites)
                ((global real2 *)(c + (first + round * SITES) * SITE + offset))[k] = row_times(rows[round], matrix, k);
}
#endif

#ifdef SCHEME_staged
// The same, through local memory, so that global memory sees only whole, coalesced 16-byte accesses.
#define PIECES (72 * REAL_BYTES / 16) // in a site's links
#define MOVES CEIL_DIV(SITES * ROUNDS * PIECES, ITEMS)

kernel GROUP_OF(ITEMS) void su3(SU3_ARGUMENTS) {
    local uint4 staged[SITES * ROUNDS * PIECES];
    const ulong first = get_group_id(0) * (ulong)(SITES * ROUNDS);
    const uint item = get_local_id(0), count = min(sites - first, (ulong)SITES * ROUNDS);
    global const uint4 *from = (global const uint4 *)(a + first * SITE);
    global uint4 *to = (global uint4 *)(c + first * SITE);
    uint4 held[MOVES];
    UNROLLED for (uint i = 0; i < MOVES; i++) {
        const uint piece = i * ITEMS + item;
        held[i] = piece < count * PIECES ? from[piece + piece / PIECES * (PIECES / 9)] : 0;
    }
    real2 matrix[9];
    load_matrix(b, matrix);
    UNROLLED for (uint i = 0; i < MOVES; i++)
        if (i * ITEMS + item < SITES * ROUNDS * PIECES)
            staged[i * ITEMS + item] = held[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED for (uint round = 0; round < ROUNDS; round++) {
        local real2 *own = (local real2 *)staged + (round * ITEMS + item) * 3;
        const real2 row[3] = {own[0], own[1], own[2]};
        UNROLLED for (uint k = 0; k < 3; k++)
            own[k] = row_times(row, matrix, k);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED for (uint i = 0; i < MOVES; i++) {
        const uint piece = i * ITEMS + item;
        if (piece < count * PIECES)
            to[piece + piece / PIECES * (PIECES / 9)] = staged[piece];
    }
}
#endif

#ifdef SCHEME_cpu
// A work-item takes a span of sites. A row of C is the sum of six vectors, each a row of B or of iB
// times one real of A. A vector has two lanes to spare, which the next row's store overwrites.
kernel GROUP_OF(1) void su3(SU3_ARGUMENTS) {
    real8 terms[24];
    for (uint row = 0; row < 12; row++) {
        const real2 x = b[row * 3], y = b[row * 3 + 1], z = b[row * 3 + 2];
        terms[row * 2] = (real8)(x, y, z, 0, 0);
        terms[row * 2 + 1] = (real8)(-x.y, x.x, -y.y, y.x, -z.y, z.x, 0, 0);
    }
    const ulong group = get_group_id(0), groups = get_num_groups(0);
    for (ulong site = sites * group / groups; site < sites * (group + 1) / groups; site++) {
        global const real *from = a + site * SITE;
        global real *to = c + site * SITE;
        UNROLLED for (uint line = 0; AHEAD && line < SITE; line += 64 / REAL_BYTES) {
            FETCH_SOON(from + AHEAD * SITE + line);
            FETCH_SOON(to + AHEAD * SITE + line);
        }
        UNROLLED for (uint row = 0; row < 12; row++) {
            real8 sum = from[row * 6] * terms[row / 3 * 6];
            UNROLLED for (uint k = 1; k < 6; k++)
                sum += from[row * 6 + k] * terms[row / 3 * 6 + k];
            if (row < 11) {
                STORE(8, sum, to + row * 6);
            } else {
                STORE(4, sum.lo, to + row * 6);
                STORE(2, sum.s45, to + row * 6 + 4);
            }
        }
    }
}
#endif
