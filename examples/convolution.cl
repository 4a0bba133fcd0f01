// A 7 x 7 convolution. A work-item makes WORK_X x WORK_Y neighbouring pixels. With USE_LOCAL, its
// group of GROUP_X x GROUP_Y first copies what it will read into local memory.

#define TILE_X (GROUP_X * WORK_X + 2 * RADIUS)
#define TILE_Y (GROUP_Y * WORK_Y + 2 * RADIUS)

kernel void convolve(global const float *image, constant float *filter, global float *out) {
    const int x0 = get_global_id(0) * WORK_X, y0 = get_global_id(1) * WORK_Y;
#if USE_LOCAL
    local float tile[TILE_Y][TILE_X];
    const int left = get_local_id(0) * WORK_X, top = get_local_id(1) * WORK_Y;
    for (int y = get_local_id(1); y < TILE_Y; y += GROUP_Y)
        for (int x = get_local_id(0); x < TILE_X; x += GROUP_X)
            tile[y][x] = image[(y0 - top + y) * PITCH + x0 - left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
#define PIXEL(x, y) tile[top + (y)][left + (x)]
#else
#define PIXEL(x, y) image[(y0 + (y)) * PITCH + x0 + (x)]
#endif

    float sums[WORK_Y][WORK_X] = {{0}};
    for (int row = 0; row < TAPS; row++)
#pragma unroll
        for (int column = 0; column < TAPS; column++)
#pragma unroll
            for (int i = 0; i < WORK_X * WORK_Y; i++)
                sums[i / WORK_X][i % WORK_X] +=
                    filter[row * TAPS + column] * PIXEL(i % WORK_X + column, i / WORK_X + row);
#pragma unroll
    for (int i = 0; i < WORK_X * WORK_Y; i++)
        out[(y0 + i / WORK_X) * SIDE + x0 + i % WORK_X] = sums[i / WORK_X][i % WORK_X];
}
