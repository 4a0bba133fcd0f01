// The plain form, which every configuration is held against.
kernel void convolve_plainly(global const float *image, constant float *filter, global float *out) {
    const int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int tap = 0; tap < TAPS * TAPS; tap++)
        sum += filter[tap] * image[(y + tap / TAPS) * PITCH + x + tap % TAPS];
    out[y * SIDE + x] = sum;
}
