// What the workloads' own files share.
#pragma once

#include "workload/workload.h"

extern const struct workload WORKLOAD_PEAK, WORKLOAD_GEMM, WORKLOAD_REDUCE, WORKLOAD_SCAN,
    WORKLOAD_SU3, WORKLOAD_NET;

enum { LADDER_RUNGS = 4 };

// Default sizes, largest first. A device starts at its class's rung, and goes down until it fits.
struct ladder {
    uint64_t gpu[LADDER_RUNGS], cpu[LADDER_RUNGS], simulator;
};

uint64_t ladder_size(const struct ladder *ladder, const struct device *device, size_t rung);

// Stores option `name`, or `otherwise`, in the problem as a count from 1 to `most`.
bool option_count(const json_t *options, const char *name, uint64_t otherwise, uint64_t most,
                  json_t *problem, struct error *err);
// Likewise for one of the words in `choices`, the first of which is the default.
bool option_choice(const json_t *options, const char *name, const char *choices, json_t *problem,
                   struct error *err);

extern const char *const GEMM_GPU_RULES[], *const GEMM_CPU_RULES[];
