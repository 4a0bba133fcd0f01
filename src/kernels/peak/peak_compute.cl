// Ceilings of arithmetic and of local memory. Work-item i starts from seeds[i % 256], a small
// integer, and ends with a sum that the host can work out, and that misses no step. `one` is 1, which
// the compiler must not know.
//   CHAINS  independent running values of WIDTH lanes each, enough to hide the unit's latency

#define COMPUTE_ARGUMENTS global const int *restrict seeds, global int *restrict out, uint steps, int one

#ifdef FIGURE_arithmetic
#ifdef PRECISION_fp16
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif
#define UNIT half
#else
#define UNIT REAL
#endif
#if WIDTH == 1
typedef UNIT lanes;
#else
typedef JOIN(UNIT, WIDTH) lanes;
#endif

#if defined(PRECISION_fp16) && NVIDIA
// The compiler would do each half on its own.
INLINE lanes multiply_add(lanes x, lanes a, lanes b) {
    uint result;
    asm("fma.rn.f16x2 %0, %1, %2, %3;" : "=r"(result) : "r"(as_uint(x)), "r"(as_uint(a)), "r"(as_uint(b)));
    return as_half2(result);
}
#else
#define multiply_add(x, a, b) ((x) * (a) + (b))
#endif

kernel GROUP_OF(GROUP) void arithmetic(COMPUTE_ARGUMENTS) {
    const int seed = seeds[get_global_id(0) % 256];
    UNIT values[WIDTH];
    UNROLLED for (int lane = 0; lane < WIDTH; lane++)
        values[lane] = (UNIT)(seed + lane);
    const lanes factor = (lanes)((UNIT)one), term = (lanes)((UNIT)(seed % 2 ? one : -one));
    lanes x[CHAINS];
    UNROLLED for (int chain = 0; chain < CHAINS; chain++) {
        UNROLLED for (int lane = 0; lane < WIDTH; lane++)
            ((UNIT *)&x[chain])[lane] = values[lane] + (UNIT)chain;
    }
    for (uint step = 0; step < steps; step += 32)
        UNROLLED for (uint turn = 0; turn < 32; turn++)
            UNROLLED for (uint chain = 0; chain < CHAINS; chain++)
                x[chain] = multiply_add(x[chain], factor, term);
    int sum = 0;
    UNROLLED for (uint chain = 0; chain < CHAINS; chain++)
        UNROLLED for (uint lane = 0; lane < WIDTH; lane++)
            sum += (int)((UNIT *)&x[chain])[lane];
    out[get_global_id(0)] = sum;
}
#endif

#ifdef FIGURE_tensor
// Every element of A and B is 1, so each step adds 16 to each of a work-item's four sums in a chain.
kernel GROUP_OF(GROUP) void tensor(COMPUTE_ARGUMENTS) {
    const uint ones = 0x3c003c00 * one;
    float x[CHAINS][4];
    UNROLLED for (int i = 0; i < CHAINS * 4; i++)
        x[i / 4][i % 4] = seeds[get_global_id(0) % 256] + i / 4 + i % 4;
    for (uint step = 0; step < steps; step += 8)
        UNROLLED for (uint i = 0; i < 8 * CHAINS; i++) {
            float *sums = x[i % CHAINS];
            asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4,%4,%4}, {%4,%4}, {%0,%1,%2,%3};"
                         : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3]) : "r"(ones));
        }
    int sum = 0;
    UNROLLED for (uint i = 0; i < CHAINS * 4; i++)
        sum += (int)x[i / 4][i % 4];
    out[get_global_id(0)] = sum;
}
#endif

#ifdef FIGURE_local
// Neighbours read neighbouring vectors, from a place that moves with each turn. Every vector holds
// the seed of the group's first work-item.
#define VECTORS 256
kernel GROUP_OF(GROUP) void local_read(COMPUTE_ARGUMENTS) {
    local VECTOR(WIDTH) shared[2 * VECTORS];
    const uint item = get_local_id(0);
    for (uint i = item; i < 2 * VECTORS; i += GROUP)
        shared[i] = seeds[get_group_id(0) * GROUP % 256];
    barrier(CLK_LOCAL_MEM_FENCE);
    VECTOR(WIDTH) sums[4] = {0, 0, 0, 0};
    for (uint step = 0; step < steps; step += 16) {
        local const VECTOR(WIDTH) *from = shared + (item + step * one) % VECTORS;
        UNROLLED for (uint i = 0; i < 16; i++)
            sums[i % 4] += from[i * (GROUP > 1 ? 16 : 1)];
    }
    int lanes[WIDTH], sum = 0;
    SPLIT_LANES(WIDTH, sums[0] + sums[1] + sums[2] + sums[3], lanes);
    UNROLLED for (uint lane = 0; lane < WIDTH; lane++)
        sum += lanes[lane];
    out[get_global_id(0)] = sum;
}
#endif
