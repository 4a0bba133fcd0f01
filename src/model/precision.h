// The number formats that a problem can ask for.
#pragma once

#include "model/settings.h"

static const double LEAST_NORMAL_HALF = 0x1p-14, LARGEST_HALF = 65504;

struct precision {
    const char *name;
    size_t bytes;     // of a stored element
    size_t sum_bytes; // of the type that arithmetic uses
    bool integer;
    double sum_roundoff;   // the relative error of one operation
    double store_roundoff; // and of storing its result
};

const struct precision *precision_find(const char *name); // NULL if unknown
const struct precision *
precision_of(const struct settings *problem); // fp32 unless it names another
