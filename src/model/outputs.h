// What is kept of a user's kernel beside its time: how it was launched, what it wrote, and how that
// compares with its previous version.
#pragma once

#include "model/record.h"

// One kernel's launch. `local` is empty where the driver chose it.
struct launch_size {
    char kernel[96];
    struct integers global, local;
};

struct launch_sizes {
    struct launch_size *items;
    size_t count;
};

// Stands for the content of one output, which is too large to store.
struct fingerprint {
    char name[96];
    char hash[24];       // of all its numbers
    char exact_hash[24]; // of its integers, and of where its reals are not finite
    struct reals sums;   // of its finite reals, with fixed random signs, in a few shares
    double slack;        // how far rounding may move one of those sums
    bool is_untouched;   // so it may be only an input that lacks `const`
};

struct fingerprints {
    struct fingerprint *items;
    size_t count;
};

// The latest good run of another source of the same kernel, on the same problem and device.
struct previous_version {
    int64_t run; // 0 where there is none
    double median_ms;
    bool same_params;
};

extern const struct record_type LAUNCH_SIZE_TYPE, FINGERPRINT_TYPE, PREVIOUS_VERSION_TYPE;

struct label launch_sides(const struct integers *sides, const char *separator);
struct label launch_local_name(const struct integers *local); // "auto" where the driver chooses

// True or false, or none where not all that the two have written can be paired. Outputs pair by
// name, and renamed ones in their order. Rounding is no change. `name` gets that of the first
// output that has changed.
struct value fingerprints_differ(const struct fingerprints *a, const struct fingerprints *b,
                                 struct label *name);
