// All of the network but its matrix products. Activations lie as [position][point][channel], with
// the channels padded to FILTERS. A 3x3 convolution is Winograd's F(WINOGRAD x WINOGRAD, 3x3):
// winograd_in gives [cell][tile][channel], one product for each cell mixes the channels, and
// winograd_out gives points again, with the batch norm's shift, the residual and the ReLU.
//   CHANNELS  channels of one work-item, as a vector
//   GROUP     work-items in a group; with 1, a work-item takes every channel in turn

#define POINTS (SIDE * SIDE)
#define CELLS (WINOGRAD + 2) // along one side of a tile
#define ACROSS CEIL_DIV(SIDE, WINOGRAD)
#define TILES (BATCH * ACROSS * ACROSS)
typedef VECTOR(CHANNELS) lanes;

// Runs the next statement for each `row` below `rows` and each vector `lane` of `width` channels.
#if GROUP == 1
#define FOR_EACH_VECTOR(rows, width) for (uint row = get_group_id(0), lane = 0; lane < (width) / CHANNELS; lane++)
#else
#define FOR_EACH_VECTOR(rows, width) \
    const uint row = (uint)get_global_id(0) / ((width) / CHANNELS), lane = (uint)get_global_id(0) % ((width) / CHANNELS); \
    if (row < (rows))
#endif

// B^T along one line of a tile, whose elements are `s` apart.
INLINE void transform_in(lanes *d, uint s) {
#if WINOGRAD == 2
    const lanes t[] = {d[0] - d[2 * s], d[s] + d[2 * s], d[2 * s] - d[s], d[s] - d[3 * s]};
#else
    const lanes even4 = d[4 * s] - 4 * d[2 * s], odd4 = d[3 * s] - 4 * d[s];
    const lanes even1 = d[4 * s] - d[2 * s], odd1 = 2 * (d[3 * s] - d[s]);
    const lanes t[] = {4 * d[0] - 5 * d[2 * s] + d[4 * s], even4 + odd4, even4 - odd4,
                       even1 + odd1, even1 - odd1, 4 * d[s] - 5 * d[3 * s] + d[5 * s]};
#endif
    UNROLLED for (uint i = 0; i < CELLS; i++)
        d[i * s] = t[i];
}

// A^T likewise; it leaves WINOGRAD elements.
INLINE void transform_out(lanes *m, uint s) {
    const lanes sum1 = m[s] + m[2 * s], difference1 = m[s] - m[2 * s];
#if WINOGRAD == 2
    const lanes t[] = {m[0] + sum1, difference1 - m[3 * s]};
#else
    const lanes sum2 = m[3 * s] + m[4 * s], difference2 = m[3 * s] - m[4 * s];
    const lanes t[] = {m[0] + sum1 + sum2, difference1 + 2 * difference2, sum1 + 4 * sum2,
                       difference1 + 8 * difference2 + m[5 * s]};
#endif
    UNROLLED for (uint i = 0; i < WINOGRAD; i++)
        m[i * s] = t[i];
}

// The index of the point (x, y) from a tile's first, or -1 off the board.
INLINE int point_of(uint tile, int x, int y) {
    x += tile % ACROSS * WINOGRAD;
    y += tile / ACROSS % ACROSS * WINOGRAD;
    return x < 0 || x >= SIDE || y < 0 || y >= SIDE ? -1 : (int)(tile / (ACROSS * ACROSS)) * POINTS + y * SIDE + x;
}

INLINE void write_cells(lanes *d, global lanes *to, ulong pitch) {
    UNROLLED for (uint i = 0; i < CELLS; i++)
        transform_in(d + i, CELLS);
    UNROLLED for (uint i = 0; i < CELLS; i++) {
        transform_in(d + i * CELLS, 1);
        UNROLLED for (uint j = 0; j < CELLS; j++)
            to[(i * CELLS + j) * pitch] = d[i * CELLS + j];
    }
}

// The first layer's input is a word for each point, with a plane in each bit.
kernel GROUP_OF(GROUP) void winograd_planes(global const uint *restrict planes, global lanes *restrict cells) {
    FOR_EACH_VECTOR(TILES, PLANES) {
        lanes d[CELLS * CELLS];
        UNROLLED for (int i = 0; i < CELLS * CELLS; i++) {
            const int point = point_of(row, i % CELLS - 1, i / CELLS - 1);
            const uint word = point < 0 ? 0 : planes[point] >> lane * CHANNELS;
            real bits[CHANNELS];
            UNROLLED for (uint j = 0; j < CHANNELS; j++)
                bits[j] = (int)(word >> j & 1);
            d[i] = PACK_LANES(CHANNELS, bits);
        }
        write_cells(d, cells + (ulong)row * (PLANES / CHANNELS) + lane, (ulong)TILES * PLANES / CHANNELS);
    }
}

kernel GROUP_OF(GROUP) void winograd_in(global const lanes *restrict points, global lanes *restrict cells) {
    FOR_EACH_VECTOR(TILES, FILTERS) {
        lanes d[CELLS * CELLS];
        UNROLLED for (int i = 0; i < CELLS * CELLS; i++) {
            const int point = point_of(row, i % CELLS - 1, i / CELLS - 1);
            d[i] = point < 0 ? (lanes)0 : points[(ulong)point * (FILTERS / CHANNELS) + lane];
        }
        write_cells(d, cells + (ulong)row * (FILTERS / CHANNELS) + lane, (ulong)TILES * FILTERS / CHANNELS);
    }
}

// The ReLU lets a NaN through, where fmax would hide it.
#define RELU(x) ((x) < 0 ? 0 : (x))

kernel GROUP_OF(GROUP) void winograd_out(global const lanes *restrict cells, global const lanes *restrict shifts,
                                         global lanes *restrict points, uint residual) {
    FOR_EACH_VECTOR(TILES, FILTERS) {
        lanes m[CELLS * CELLS];
        UNROLLED for (uint i = 0; i < CELLS * CELLS; i++)
            m[i] = cells[((ulong)i * TILES + row) * (FILTERS / CHANNELS) + lane];
        UNROLLED for (uint i = 0; i < CELLS; i++)
            transform_out(m + i, CELLS);
        UNROLLED for (uint y = 0; y < WINOGRAD; y++) {
            transform_out(m + y * CELLS, 1);
            UNROLLED for (uint x = 0; x < WINOGRAD; x++) {
                const int point = point_of(row, x, y);
                if (point < 0)
                    continue;
                global lanes *to = points + (ulong)point * (FILTERS / CHANNELS) + lane;
                const lanes sum = m[y * CELLS + x] + shifts[lane] + (residual ? *to : (lanes)0);
                *to = RELU(sum);
            }
        }
    }
}

// The 1x1 convolutions of both heads. Weights are three rows of FILTERS and then the three shifts;
// features are [position][policy 0, policy 1, value][point].
kernel GROUP_OF(GROUP) void heads(global const real4 *restrict points, global const real4 *restrict weights,
                                  global real *restrict features) {
    const uint point = get_global_id(0);
    if (point >= BATCH * POINTS)
        return;
    real4 sums[3] = {0, 0, 0};
#pragma unroll 4
    for (uint i = 0; i < FILTERS / 4; i++)
        UNROLLED for (uint head = 0; head < 3; head++)
            sums[head] += points[(ulong)point * (FILTERS / 4) + i] * weights[head * (FILTERS / 4) + i];
    UNROLLED for (uint head = 0; head < 3; head++) {
        const real sum = sums[head].x + sums[head].y + sums[head].z + sums[head].w +
                         ((global const real *)weights)[3 * FILTERS + head];
        features[(point / POINTS * 3 + head) * POINTS + point % POINTS] = RELU(sum);
    }
}

// A dense layer. Weights are [input][output] and then the biases. A position's inputs start at
// `in_first + position * in_pitch`, and its outputs likewise.
kernel GROUP_OF(GROUP) void dense(global const real *restrict in, uint in_first, uint in_pitch, uint inputs,
                                  global const lanes *restrict weights, global real *restrict out,
                                  uint out_first, uint out_pitch, uint outputs, uint relu) {
    FOR_EACH_VECTOR(BATCH, outputs) {
        lanes sum = weights[inputs * (outputs / CHANNELS) + lane];
#pragma unroll 16
        for (uint i = 0; i < inputs; i++)
            sum += in[in_first + row * in_pitch + i] * weights[i * (outputs / CHANNELS) + lane];
        ((global lanes *)(out + out_first + row * out_pitch))[lane] = relu ? RELU(sum) : sum;
    }
}
