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
bool ladder_is_small_gpu(const struct device *device); // it shares the host's memory, and is slow
// Whether such work ends well before a watchdog would end it. True if the speed is not known.
bool ladder_is_brief(const struct device *device, struct cost cost, bool is_fp64);

// Stores option `name`, or `otherwise`, in the problem as a count from 1 to `most`.
bool option_count(const struct settings *options, const char *name, uint64_t otherwise,
                  uint64_t most, struct settings *problem, struct error *err);
// Likewise for one of the words in `choices`, the first of which is the default.
bool option_choice(const struct settings *options, const char *name, const char *choices,
                   struct settings *problem, struct error *err);

// Where halves can go to NVIDIA's tensor cores, by mma.sync and by wgmma.
#define HAS_TENSOR "precision == 'fp16' and nvidia >= 80"
#define HAS_HOPPER "precision == 'fp16' and nvidia == 90"

// What kernels/hopper.cl gives a pipeline: a work-group's local memory, and each work-item's
// registers at entry and once it is a consumer.
#define PIPELINE_BYTES "(228 * 1024 // RESIDENT - 2048)"
#define ENTRY_REGISTERS(teams) "min(168, 512 // (RESIDENT * (" teams " + 1)) // 8 * 8)"
#define CONSUMER_REGISTERS(teams)                                                                  \
    "min(240, (" ENTRY_REGISTERS(teams) " * (" teams " + 1) - 32) // " teams " // 8 * 8)"
#define TEAMS_SHARE_ROWS "TILE_M % (64 * TEAMS) == 0"
// The assembler wants one wgmma to fit the registers at entry.
#define WGMMA_REGISTER_RULES                                                                       \
    ("TILE_N // 2 + 32 <= " ENTRY_REGISTERS("TEAMS")),                                             \
        ("TILE_M * TILE_N // (128 * TEAMS) + 32 <= " CONSUMER_REGISTERS("TEAMS"))

// What the GEMM kernels need of their parameters, for `gemm` and for `net`.
#define GEMM_CPU_RULES "REG_M * VECTORS <= 28"
#define GEMM_GPU_ITEMS "TILE_M // REG_M * (TILE_N // REG_N)"
#define GEMM_GPU_BYTES "(TILE_M + TILE_N + 32 // real_bytes) * TILE_K * max(STAGES, 2) * real_bytes"
#define GEMM_GPU_RULES                                                                             \
    (GEMM_GPU_ITEMS " <= min(max_group, 512)"),                                                    \
        "TILE_N // REG_N % LANES_N == 0 and TILE_N >= REG_N", "TILE_M // REG_M * LANES_N >= 32",   \
        (GEMM_GPU_BYTES " <= local_bytes"), "REG_M * REG_N * real_bytes <= 512"
