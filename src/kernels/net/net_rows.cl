// A direct 3x3 convolution with the batch norm's shift, the residual and the ReLU, for batches so small
// that launches cost more than arithmetic. A work-group makes one row of the board for 32 filters.
//   SLICES  teams of 32 work-items, a filter each, that share the input channels among them
// Activations lie as [position][point][channel], and weights as [ky][4 channels][kx][filter][channel].
#define POINTS (SIDE * SIDE)
#define ACROSS CEIL_DIV(FILTERS, 32)

kernel GROUP_OF(32 * SLICES) void convolve(global const stored *restrict in, global const stored *restrict weights,
                                           global const real *restrict shifts, global stored *restrict out, uint inputs,
                                           uint residual) {
    local real parts[SLICES][SIDE][32];
    const uint lane = get_local_id(0) % 32, slice = get_local_id(0) / 32, row = get_group_id(0) / ACROSS, y = row % SIDE;
    const uint filter = get_group_id(0) % ACROSS * 32 + lane, quads = inputs / 4;
    real sums[SIDE] = {0};
    // A step is four channels of one row of taps. Rows off the board have none.
    for (uint step = (y == 0 ? quads : 0) + slice; step < (y == SIDE - 1 ? 2 : 3) * quads; step += SLICES) {
        const uint ky = (step >= quads) + (step >= 2 * quads);
        global const stored *from = in + ((ulong)row + ky - 1) * SIDE * inputs + (step - ky * quads) * 4;
        real4 taps[3], values[SIDE];
        UNROLLED for (uint kx = 0; kx < 3; kx++)
            taps[kx] = LOAD_ALIGNED(4, weights + ((step * 3 + kx) * FILTERS + min(filter, FILTERS - 1U)) * 4);
        UNROLLED for (uint x = 0; x < SIDE; x++)
            values[x] = LOAD_ALIGNED(4, from + x * inputs);
        UNROLLED for (uint x = 0; x < SIDE; x++)
            UNROLLED for (uint kx = 0; kx < 3; kx++) {
                const uint to = x + 1 - kx;
                if (to < SIDE)
                    sums[to] = sums[to] + values[x].x * taps[kx].x + values[x].y * taps[kx].y + values[x].z * taps[kx].z + values[x].w * taps[kx].w;
            }
    }
    UNROLLED for (uint x = 0; x < SIDE; x++)
        parts[slice][x][lane] = sums[x];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint x = slice; x < SIDE && filter < FILTERS; x += SLICES) {
        global stored *to = out + ((ulong)row * SIDE + x) * FILTERS + filter;
        real sum = shifts[filter] + (residual ? LOAD(1, to) : 0);
        UNROLLED for (uint i = 0; i < SLICES; i++)
            sum += parts[i][x][lane];
        STORE(1, RELU(sum), to);
    }
}
