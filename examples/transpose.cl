// Two ways to transpose a ROWS x COLUMNS matrix, which compete in one tuning.

// Each work-item moves a run of RUN elements down a column.
kernel void transpose_direct(global const float *in, global float *out, int rows, int columns) {
    const int column = get_global_id(0), first = get_global_id(1) * RUN;
    for (int row = first; row < first + RUN; row++)
        if (row < rows && column < columns)
            out[column * rows + row] = in[row * columns + column];
}

// A work-group turns a RUN x RUN tile in local memory, so that it reads and writes along rows.
// PAD shifts the tile's rows into different banks.
#ifdef PAD
kernel void transpose_tiled(global const float *in, global float *out, int rows, int columns) {
    local float tile[RUN][RUN + PAD];
    const int x = get_local_id(0), column0 = get_group_id(0) * RUN, row0 = get_group_id(1) * RUN;
    for (int y = get_local_id(1); y < RUN; y += GROUP_Y)
        if (row0 + y < rows && column0 + x < columns)
            tile[y][x] = in[(row0 + y) * columns + column0 + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int y = get_local_id(1); y < RUN; y += GROUP_Y)
        if (column0 + y < columns && row0 + x < rows)
            out[(column0 + y) * rows + row0 + x] = tile[x][y];
}
#endif
