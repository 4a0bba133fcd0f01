// Compiled programs on disk. The cache is only ever a short cut, so its failures are silent.
#pragma once

#include "base/text.h"

struct cache_entry {
    double build_seconds; // of the latest build from source; 0 if there was none
    struct text binary;   // may be empty
};

// A missing or damaged entry reads as empty. The caller frees the binary.
void binary_cache_read(uint64_t key, struct cache_entry *entry);
void binary_cache_write(uint64_t key, const struct cache_entry *entry);
