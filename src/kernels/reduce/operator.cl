// Helpers for the map, combine and INIT that clscope writes from the problem. No
// kernel needs an identity: every running value starts from a real element, or from INIT.

#if defined(PRECISION_i32) || defined(PRECISION_i64)
typedef JOIN(u, REAL) bits;

INLINE real floor_divide(real a, real b) {
    if (b == 0 || b == -1)
        return b ? (real)(0 - (bits)a) : 0;
    return a / b - (a % b != 0 && (a < 0) != (b < 0));
}

INLINE real modulo(real a, real b) {
    return b ? (real)((bits)a - (bits)b * (bits)floor_divide(a, b)) : 0;
}
#else
INLINE real modulo(real a, real b) {
    return a - b * floor(a / b);
}
#endif

// A function, so that an operand is evaluated once however often the expression names it.
INLINE real combine(real a, real b);

#define INPUT_ARGUMENTS global const stored *restrict xs, global const stored *restrict ys, ulong n

INLINE real map(real x, real y, ulong i);

INLINE real mapped_at(global const stored *xs, global const stored *ys, ulong at) {
    return map(LOAD(1, xs + at), TWO_INPUTS ? LOAD(1, ys + at) : 0, at);
}

// Maps the `width` elements from `at`, which is a multiple of it, into a private array.
#define MAP_VECTOR(width, at, to) \
    do { \
        real x_lanes[width], y_lanes[width]; \
        SPLIT_LANES(width, LOAD_ALIGNED(width, xs + (at)), x_lanes); \
        SPLIT_LANES(width, LOAD_ALIGNED(width, (TWO_INPUTS ? ys : xs) + (at)), y_lanes); \
        UNROLLED for (uint lane = 0; lane < (width); lane++) \
            (to)[lane] = map(x_lanes[lane], y_lanes[lane], (at) + lane); \
    } while (0)
