// Copies an operand to [batch][padded k][padded lines], transposing where its lines are contiguous,
// and fills the padding with zeros. A work-group moves a 32 x 32 tile through local memory, so that
// both reads and writes are coalesced. ROWS is the number of rows of 32 work-items in a group.

kernel GROUP_OF(32 * ROWS) void gemm_pack(global const stored *restrict from, global stored *restrict to,
                                          uint lines, uint k, uint padded_lines, uint padded_k, uint k_fast) {
    local real tile[32][33];
    const uint across = CEIL_DIV(padded_lines, 32), down = CEIL_DIV(padded_k, 32);
    const uint group = get_group_id(0), batch = group / (across * down);
    const uint line0 = group % across * 32, k0 = group / across % down * 32;
    const uint x = get_local_id(0) % 32, y = get_local_id(0) / 32;
    from += (ulong)batch * lines * k;
    to += (ulong)batch * padded_lines * padded_k;
    UNROLLED for (uint i = 0; i < 32; i += ROWS) {
        const uint line = k_fast ? y + i : x, step = k_fast ? x : y + i;
        const ulong at = k_fast ? (ulong)(line0 + line) * k + k0 + step : (ulong)(k0 + step) * lines + line0 + line;
        tile[step][line] = line0 + line < lines && k0 + step < k ? LOAD(1, from + at) : 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED for (uint i = 0; i < 32; i += ROWS)
        if (line0 + x < padded_lines && k0 + y + i < padded_k)
            STORE(1, tile[y + i][x], to + (ulong)(k0 + y + i) * padded_lines + line0 + x);
}
