// The transforms of Winograd's F(WINOGRAD x WINOGRAD, 3x3). Activations lie as
// [position][point][channel], with the channels padded to FILTERS, and cells as [cell][tile][channel].
// Between two transforms, one matrix product for each cell mixes the channels.
//   SLAB      channels of one work-group, which takes every tile of one position
//   CHANNELS  channels of one work-item, as a vector
//   GROUP     work-items in a group
#define POINTS (SIDE * SIDE)
#define CELLS (WINOGRAD + 2) // along one side of a tile
#define ACROSS CEIL_DIV(SIDE, WINOGRAD)
#define TILES (ACROSS * ACROSS) // of one position
typedef VECTOR(CHANNELS) lanes;

// Runs the next statement for this work-item's share of the group's tiles and channels.
#define FOR_EACH_VECTOR(width) \
    for (uint at = get_local_id(0); at < TILES * (SLAB / CHANNELS); at += GROUP) \
        for (uint tile = at / (SLAB / CHANNELS), once = 1, \
                  channel = get_group_id(0) % CEIL_DIV(width, SLAB) * SLAB + at % (SLAB / CHANNELS) * CHANNELS; \
             once && ((width) % SLAB == 0 || channel < (width)); once = 0)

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
    y += tile / ACROSS * WINOGRAD;
    return x < 0 || x >= SIDE || y < 0 || y >= SIDE ? -1 : y * SIDE + x;
}

INLINE void write_cells(lanes *d, global stored *to, ulong pitch) {
    UNROLLED for (uint i = 0; i < CELLS; i++)
        transform_in(d + i, CELLS);
    UNROLLED for (uint i = 0; i < CELLS; i++) {
        transform_in(d + i * CELLS, 1);
        UNROLLED for (uint j = 0; j < CELLS; j++)
            STORE_ALIGNED(CHANNELS, d[i * CELLS + j], to + (i * CELLS + j) * pitch);
    }
}

// The first layer's input is a word for each point, with a plane in each bit.
kernel GROUP_OF(GROUP) void transform_planes(global const uint *restrict planes, global stored *restrict cells) {
    const ulong position = get_group_id(0) / CEIL_DIV(PLANES, SLAB);
    FOR_EACH_VECTOR(PLANES) {
        lanes d[CELLS * CELLS];
        UNROLLED for (int i = 0; i < CELLS * CELLS; i++) {
            const int point = point_of(tile, i % CELLS - 1, i / CELLS - 1);
            const uint word = point < 0 ? 0 : planes[position * POINTS + point] >> channel;
            real bits[CHANNELS];
            UNROLLED for (uint j = 0; j < CHANNELS; j++)
                bits[j] = (int)(word >> j & 1);
            d[i] = PACK_LANES(CHANNELS, bits);
        }
        write_cells(d, cells + (position * TILES + tile) * PLANES + channel, (ulong)BATCH * TILES * PLANES);
    }
}

// One layer's cells become its activations, with the batch norm's shift, the residual and the ReLU.
// Those become the next layer's cells, while they are still in this unit's cache.
kernel GROUP_OF(GROUP) void transform(global const stored *restrict mixed, global const real *restrict shifts,
                                      global stored *points, global stored *restrict next, uint residual, uint goes_on) {
    const ulong position = get_group_id(0) / CEIL_DIV(FILTERS, SLAB), pitch = (ulong)BATCH * TILES * FILTERS;
    mixed += position * TILES * FILTERS;
    next += position * TILES * FILTERS;
    points += position * POINTS * FILTERS;
    FOR_EACH_VECTOR(FILTERS) {
        lanes m[CELLS * CELLS], before[WINOGRAD * WINOGRAD];
        UNROLLED for (uint i = 0; i < CELLS * CELLS; i++)
            m[i] = LOAD_ALIGNED(CHANNELS, mixed + i * pitch + tile * FILTERS + channel);
        UNROLLED for (uint i = 0; i < WINOGRAD * WINOGRAD; i++) {
            const int point = point_of(tile, i % WINOGRAD, i / WINOGRAD);
            before[i] = residual && point >= 0 ? LOAD_ALIGNED(CHANNELS, points + point * FILTERS + channel) : (lanes)0;
        }
        const lanes shift = *(global const lanes *)(shifts + channel);
        UNROLLED for (uint i = 0; i < CELLS; i++)
            transform_out(m + i, CELLS);
        UNROLLED for (uint y = 0; y < WINOGRAD; y++) {
            transform_out(m + y * CELLS, 1);
            UNROLLED for (uint x = 0; x < WINOGRAD; x++) {
                const int point = point_of(tile, x, y);
                const lanes sum = m[y * CELLS + x] + shift + before[y * WINOGRAD + x];
                if (point >= 0)
                    STORE_ALIGNED(CHANNELS, RELU(sum), points + point * FILTERS + channel);
            }
        }
    }
    if (!goes_on)
        return;
    if (GROUP > 1)
        barrier(CLK_GLOBAL_MEM_FENCE);
    FOR_EACH_VECTOR(FILTERS) {
        lanes d[CELLS * CELLS];
        UNROLLED for (int i = 0; i < CELLS * CELLS; i++) {
            const int point = point_of(tile, i % CELLS - 1, i / CELLS - 1);
            d[i] = point < 0 ? (lanes)0 : LOAD_ALIGNED(CHANNELS, points + point * FILTERS + channel);
        }
        write_cells(d, next + tile * FILTERS + channel, pitch);
    }
}
