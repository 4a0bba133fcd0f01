// Keeps the device busy, for checking its clock. The store is what keeps the loop from being
// optimised away; it never happens, since a xorshift state is never zero.
kernel void spin(global uint *out, uint steps) {
    uint state = (uint)get_global_id(0) | 1;
    for (uint step = 0; step < steps; step++) {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
    }
    if (state == 0)
        *out = state;
}
