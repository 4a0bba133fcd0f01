// Every platform and device property that `info` shows.
#pragma once

#include "probe/cl.h"

enum property_type {
    PROPERTY_TEXT,
    PROPERTY_WORDS, // names separated by spaces or semicolons
    PROPERTY_BOOL,
    PROPERTY_NUMBER, // of 4 or 8 bytes
    PROPERTY_HEX,
    PROPERTY_BYTES,
    PROPERTY_VERSION, // a packed cl_version
    PROPERTY_SIZES,   // an array of 8-byte numbers
    PROPERTY_UINTS,   // an array of 4-byte numbers
    PROPERTY_FLAGS,
    PROPERTY_ENUM,
    PROPERTY_ENUMS_4, // arrays of named values, by the width of an element
    PROPERTY_ENUMS_8,
    PROPERTY_NAMED_VERSIONS,
    PROPERTY_UUID,
    PROPERTY_PCI,
    PROPERTY_TOPOLOGY,
    PROPERTY_QUEUE_FAMILIES,
};

struct symbol {
    uint64_t value;
    const char *name; // NULL ends a list
};

struct property {
    size_t code;
    const char *name; // NULL ends the table. Names that begin CL_PLATFORM_ are the platform's.
    const char *group;
    enum property_type type;
    const char *needs; // a version such as "2.0", an extension, or either of two; "" for none
    const char *unit;
    const struct symbol *symbols;
};

extern const struct property PROPERTIES[];
extern const struct symbol CHANNEL_ORDERS[], CHANNEL_TYPES[];
