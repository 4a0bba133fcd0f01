// From a time to a rate, and from a rate to a share of what the device can do.
#pragma once

#include "jobs/common.h"

// The latest good run of each figure of `peak` for this device, host and driver, from this job's
// own results and from `store`, which may be NULL.
json_t *rates_peaks(struct job *job, struct store *store, const struct device *device);

// Sets a good run's rates, `in_cache` and, where `peak` has been run, `ceiling`.
void rates_add(struct job *job, struct run *run, const struct task *task);
