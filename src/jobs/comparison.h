// The parts of `compare`. A group is an array of the repeats of one problem in one place.
#pragma once

#include "jobs/common.h"

// Sets the pair's times, `speedup`, `interval` and `verdict`. Either group may be NULL.
void verdict_set(json_t *pair, const json_t *a, const json_t *b);
// Whether the pair fails a gate that permits a slow-down by this share.
bool verdict_fails(const json_t *pair, double allowed);
// Marks the pairs that stand out among those of one problem on one model of device.
void verdict_mark_outliers(const json_t *pairs);
// Sets `differences`, and says whether the times were taken alike.
void contrast_records(json_t *pair, const json_t *a, const json_t *b);
// Sets `kernels` and `layers` for groups of runs, and `tuning` for groups of tunings.
void contrast_details(struct job *job, json_t *pair, const json_t *a, const json_t *b);

static inline json_t *group_newest(const json_t *group) {
    return json_array_get(group, json_array_size(group) - 1);
}
