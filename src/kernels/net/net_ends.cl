// The input planes, and the two heads, in floats. Work-items that share a sum add their parts up through local memory.
//   GROUP  work-items in a group: a multiple of 32, or 1 on a CPU
#define POINTS (SIDE * SIDE)
#define SHARERS (GROUP == 1 ? 1 : 4)

// For the direct convolutions: a word for each point, with a plane in each bit, becomes channels.
kernel GROUP_OF(GROUP) void spread_planes(global const uint *restrict planes, global stored *restrict points) {
    const ulong at = get_global_id(0);
    if (at < (ulong)BATCH * POINTS * PLANES / 2) {
        const uint bits = planes[at / (PLANES / 2)] >> at % (PLANES / 2) * 2;
        STORE_ALIGNED(2, (real2)(bits & 1, bits >> 1 & 1), points + at * 2);
    }
}

// The 1x1 convolutions. Weights are three rows of FILTERS and then the three shifts; features are
// [position][policy 0, policy 1, value][point].
kernel GROUP_OF(GROUP) void heads(global const stored *restrict points, global const real *restrict weights,
                                  global real *restrict features) {
    local real parts[3][GROUP];
    const uint item = get_local_id(0), point = min((uint)get_global_id(0) / SHARERS, BATCH * POINTS - 1U);
    real4 sums[3] = {0, 0, 0};
#pragma unroll 12
    for (uint i = item % SHARERS; i < FILTERS / 4; i += SHARERS) {
        const real4 in = LOAD_ALIGNED(4, points + (ulong)point * FILTERS + i * 4);
        UNROLLED for (uint head = 0; head < 3; head++)
            sums[head] += in * ((global const real4 *)weights)[head * (FILTERS / 4) + i];
    }
    UNROLLED for (uint head = 0; head < 3; head++)
        parts[head][item] = sums[head].x + sums[head].y + sums[head].z + sums[head].w;
    if (GROUP > 1)
        barrier(CLK_LOCAL_MEM_FENCE);
    for (uint head = item % SHARERS; head < 3 && get_global_id(0) / SHARERS == point; head += SHARERS) {
        real sum = weights[3 * FILTERS + head];
        UNROLLED for (uint i = 0; i < SHARERS; i++)
            sum += parts[head][item / SHARERS * SHARERS + i];
        features[(point / POINTS * 3 + head) * POINTS + point % POINTS] = RELU(sum);
    }
}

#if GROUP == 1
#define WIDTH 16
#else
#define WIDTH 4
#endif
#define ACROSS (16 / WIDTH)
typedef VECTOR(WIDTH) lanes;

// A dense layer; a group makes 16 outputs of TOGETHER positions. Weights are [input][output] and then the
// biases. A position's inputs start at `in_first + position * in_pitch`, and its outputs likewise.
kernel GROUP_OF(GROUP) void dense(global const real *restrict in, uint in_first, uint in_pitch, uint inputs,
                                  global const lanes *restrict weights, global real *restrict out, uint out_first,
                                  uint out_pitch, uint outputs, uint relu) {
    local lanes parts[TOGETHER][GROUP];
    const uint item = get_local_id(0), first = get_group_id(0) % (BATCH / TOGETHER) * TOGETHER;
    const uint lane = get_group_id(0) / (BATCH / TOGETHER) * ACROSS + item % ACROSS, pitch = outputs / WIDTH;
    lanes sums[TOGETHER] = {0};
#pragma unroll 6
    for (uint i = item / ACROSS; i < inputs; i += GROUP / ACROSS)
        UNROLLED for (uint p = 0; p < TOGETHER; p++)
            sums[p] += in[in_first + (first + p) * in_pitch + i] * weights[i * pitch + lane];
    UNROLLED for (uint p = 0; p < TOGETHER; p++)
        parts[p][item] = sums[p];
    if (GROUP > 1)
        barrier(CLK_LOCAL_MEM_FENCE);
    for (uint p = item / ACROSS; p < TOGETHER; p += GROUP / ACROSS) {
        lanes sum = weights[inputs * pitch + lane];
        UNROLLED for (uint i = 0; i < GROUP; i += ACROSS)
            sum += parts[p][item % ACROSS + i];
        ((global lanes *)(out + out_first + (first + p) * out_pitch))[lane] = relu ? RELU(sum) : sum;
    }
}
