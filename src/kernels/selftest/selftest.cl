// The doctor's kernels. Each reads and writes words, which the host then works out for itself.

#define TEST_ARGUMENTS global const uint *in, global uint *out, uint count

#if defined(TEST_fp64)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
// The product needs 52 bits, so its low word is right only in true double precision.
kernel void fp64(TEST_ARGUMENTS) {
    const double x = in[get_global_id(0)] >> 6;
    out[get_global_id(0)] = (uint)(ulong)(x * x);
}

#elif defined(TEST_fp16)
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif
kernel void fp16(TEST_ARGUMENTS) {
    const half x = (half)(in[get_global_id(0)] % 40);
    out[get_global_id(0)] = (uint)(x * x + x);
}

#else
kernel void result(TEST_ARGUMENTS) {
    const uint x = in[get_global_id(0)];
    out[get_global_id(0)] = x * 3 + (uint)((float)(x % 1000) * 4.0f);
}

// Some drivers silently end a loop after 65,535 turns.
kernel void long_loop(TEST_ARGUMENTS) {
    uint x = in[0];
    for (uint step = 0; step < count; step++)
        x = x * 1664525 + (x >> 16) + step;
    out[0] = x;
}

// Passes each value along the group `count` times.
kernel void barriers(TEST_ARGUMENTS) {
    local uint shared[64];
    const uint item = get_local_id(0);
    uint x = in[get_global_id(0)];
    for (uint turn = 0; turn < count; turn++) {
        shared[item] = x;
        barrier(CLK_LOCAL_MEM_FENCE);
        x = shared[(item + 1) % get_local_size(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = x;
}

// Adds every input to out[0], through a sum in local memory.
kernel void atomics(TEST_ARGUMENTS) {
    local uint sum;
    if (get_local_id(0) == 0)
        sum = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&sum, in[get_global_id(0)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0)
        atomic_add(out, sum);
}

// Inverts the `count` words from each of the 64-bit places that `in` lists.
kernel void large_buffer(TEST_ARGUMENTS) {
    const uint i = get_global_id(0);
    const ulong at = ((global const ulong *)in)[i / count] + i % count;
    out[at] = ~out[at];
}
#endif
