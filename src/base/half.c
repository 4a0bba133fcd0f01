#include "base/half.h"

#include <math.h>
#include <string.h>

uint16_t half_from_float(float value) {
    const uint32_t sign = signbit(value) ? 0x8000 : 0;
    const float size = fabsf(value);
    if (!(size < 65520.0F))
        return (uint16_t)(sign | (isnan(value) ? 0x7e00 : 0x7c00));
    if (size < 0x1p-14F)
        return (uint16_t)(sign | (uint32_t)lrintf(size * 0x1p24F));
    uint32_t bits;
    memcpy(&bits, &size, sizeof bits);
    bits += 0xfff + (bits >> 13 & 1);
    return (uint16_t)(sign | ((bits >> 13) - ((127 - 15) << 10)));
}

float half_to_float(uint16_t half) {
    const uint32_t size = half & 0x7fffU, bits = (size + ((127 - 15) << 10)) << 13;
    float value;
    memcpy(&value, &bits, sizeof value);
    if (size >= 0x7c00)
        value = size == 0x7c00 ? INFINITY : NAN;
    else if (size < 0x400)
        value = (float)size * 0x1p-24F;
    return half & 0x8000 ? -value : value;
}
