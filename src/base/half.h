// IEEE binary16 on the host.
#pragma once

#include <stdint.h>

uint16_t half_from_float(float value); // rounds to the nearest, ties to even
float half_to_float(uint16_t half);
