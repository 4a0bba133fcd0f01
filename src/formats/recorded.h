// A space that was measured before: the one tuning in a file of results.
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
