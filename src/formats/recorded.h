// A space that another tool measured: a Kernel Tuner cache or a T4 results file.
#pragma once

#include "model/status.h"
#include "tune/space.h"

struct recorded {
    struct label kernel, device;
    json_t *results; // by the hash of their point
    double best_ms;
};

// Fills an empty space with exactly the recorded configurations.
bool recorded_read(const char *path, struct space *space, struct recorded *recorded,
                   struct error *err);
json_t *recorded_result(const struct recorded *recorded,
                        const struct point *point); // `status`, `median_ms`
void recorded_release(struct recorded *recorded);
