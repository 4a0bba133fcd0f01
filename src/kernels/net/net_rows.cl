// A direct 3x3 convolution with the batch norm's shift, the residual and the ReLU, for batches so small
// that launches cost more than arithmetic. A work-group makes one row of the board for 32 filters.
//   SLICES  teams that share the input channels among them
//   REG_N   filters of one work-item; each read of local memory serves them all
//   AHEAD   steps whose weights are on their way while one is multiplied
// Activations lie as [position][point][channel], and weights as [ky][4 channels][kx][filter][channel].
#define TEAM (32 / REG_N)
#define ITEMS (TEAM * SLICES)
#define ACROSS CEIL_DIV(FILTERS, 32)
#define MOST_QUADS ((FILTERS > PLANES ? FILTERS : PLANES) / 4)


// A step is four channels of one row of taps. Past the last, that one is read again.
INLINE void read_taps(real4 taps[3][REG_N], global const stored *weights, uint filter, uint step, uint steps) {
    UNROLLED for (uint kx = 0; kx < 3; kx++)
        UNROLLED for (uint j = 0; j < REG_N; j++) {
            const uint own = FILTERS % 32 ? min(filter + j * TEAM, FILTERS - 1U) : filter + j * TEAM;
            taps[kx][j] = LOAD_ALIGNED(4, weights + ((min(step, steps - 1) * 3 + kx) * FILTERS + own) * 4);
        }
}

kernel GROUP_OF(ITEMS) void convolve(global const stored *restrict in, global const stored *restrict weights,
                                     global const real *restrict shifts, global stored *restrict out, uint inputs, uint residual) {
    // The three rows of input as [ky][x][4 channels], and then each slice's sums.
    local real4 memory[SIDE * (3 * MOST_QUADS > 8 * SLICES ? 3 * MOST_QUADS : 8 * SLICES)];
    local real *parts = (local real *)memory;
    const uint item = get_local_id(0), lane = item % TEAM, slice = item / TEAM, row = get_group_id(0) / ACROSS, y = row % SIDE;
    const uint filter0 = get_group_id(0) % ACROSS * 32, quads = inputs / 4, steps = 3 * quads;
    real4 taps[AHEAD + 1][3][REG_N], staged[CEIL_DIV(3 * SIDE * MOST_QUADS, ITEMS)];
    UNROLLED for (uint i = 0; i < CEIL_DIV(3 * SIDE * MOST_QUADS, ITEMS); i++) {
        const uint at = i * ITEMS + item;
        const bool on_board = at >= (y == 0) * SIDE * quads && at < (y == SIDE - 1 ? 2 : 3) * SIDE * quads;
        staged[i] = on_board ? LOAD_ALIGNED(4, in + ((ulong)row * SIDE * quads + at - SIDE * quads) * 4) : (real4)0;
    }
    UNROLLED for (uint i = 0; i < AHEAD; i++)
        read_taps(taps[i], weights, filter0 + lane, slice + i * SLICES, steps);
    UNROLLED for (uint i = 0; i < CEIL_DIV(3 * SIDE * MOST_QUADS, ITEMS); i++)
        if (i * ITEMS + item < SIDE * steps)
            memory[i * ITEMS + item] = staged[i];
    barrier(CLK_LOCAL_MEM_FENCE);

    real sums[SIDE][REG_N] = {{0}};
    for (uint first = slice; first < steps; first += (AHEAD + 1) * SLICES)
        UNROLLED for (uint turn = 0; turn <= AHEAD; turn++) {
            const uint step = first + turn * SLICES, ky = (step >= quads) + (step >= 2 * quads);
            read_taps(taps[(turn + AHEAD) % (AHEAD + 1)], weights, filter0 + lane, step + AHEAD * SLICES, steps);
            if (step >= steps)
                break;
            UNROLLED for (uint x = 0; x < SIDE; x++) {
                const real4 value = memory[(ky * (SIDE - 1) + x) * quads + step];
                UNROLLED for (uint i = 0; i < 3 * REG_N; i++) {
                    const uint to = x + 1 - i / REG_N, j = i % REG_N;
                    const real4 tap = taps[turn][i / REG_N][j];
                    if (to < SIDE)
                        sums[to][j] = sums[to][j] + value.x * tap.x + value.y * tap.y + value.z * tap.z + value.w * tap.w;
                }
            }
        }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED for (uint i = 0; i < SIDE * REG_N; i++)
        parts[(i * SLICES + slice) * TEAM + lane] = sums[i / REG_N][i % REG_N];
    // What the sums are added to is asked for before the barrier.
    real results[CEIL_DIV(SIDE * 32, ITEMS)];
    out += (ulong)row * SIDE * FILTERS + filter0 + item % 32;
    const bool wanted = filter0 + item % 32 < FILTERS;
    UNROLLED for (uint i = 0; i < CEIL_DIV(SIDE * 32, ITEMS); i++) {
        const uint x = (i * ITEMS + item) / 32;
        results[i] = wanted && x < SIDE ? shifts[filter0 + item % 32] + (residual ? LOAD(1, out + x * FILTERS) : 0) : 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED for (uint i = 0; i < CEIL_DIV(SIDE * 32, ITEMS); i++) {
        const uint at = i * ITEMS + item;
        if (!wanted || at >= SIDE * 32)
            break;
        UNROLLED for (uint other = 0; other < SLICES; other++)
            results[i] += parts[(at / TEAM * SLICES + (other + slice) % SLICES) * TEAM + lane];
        STORE(1, RELU(results[i]), out + at / 32 * FILTERS);
    }
}
