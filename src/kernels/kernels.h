// What a worker can do with a workload on a device, by the rules of docs/measuring.md.
#pragma once

#include "model/device.h"

// What the worker is about to do. Its listener announces the phase, and takes the lock for it.
enum activity {
    ACTIVITY_PROBE,
    ACTIVITY_PREPARE,
    ACTIVITY_BUILD,
    ACTIVITY_RUN,  // uses the device
    ACTIVITY_TIME, // needs the device alone
    ACTIVITY_VERIFY,
    ACTIVITY_RELEASE,
    ACTIVITY_REFERENCE, // uses the device, for a kernel that may be far slower than any candidate
};

// One open device, and the inputs of the latest problem on it.
struct harness;

// `item` is the candidate in hand during a race, or -1.
typedef void activity_listener(void *owner, enum activity activity, int64_t item);

struct harness *harness_open(const struct device *device, activity_listener *listener, void *owner,
                             struct error *err);
void harness_close(struct harness *harness);
struct context *harness_context(struct harness *harness);

// Each reads `workload`, `problem`, `input`, `seed` and `params` from the request, and adds members
// of a run's JSON form to the reply.

// Verifies, times and profiles; `samples` fixes their number. With `candidates[]` in place of
// `params`, it takes the fastest of them.
void measure_run(struct harness *harness, const json_t *request, json_t *reply, struct error *err);
// Verifies and times briefly, and less still if it is far slower than `best_ms`.
void measure_trial(struct harness *harness, const json_t *request, json_t *reply,
                   struct error *err);
// Verifies `candidates[]` on real values and times them in turn: `rounds_ms[candidate][round]`.
void measure_race(struct harness *harness, const json_t *request, json_t *reply, struct error *err);
// Verifies on exact and on real values.
void measure_verify(struct harness *harness, const json_t *request, json_t *reply,
                    struct error *err);
// Verifies pass after pass for `seconds`, counting those that are wrong.
void measure_soak(struct harness *harness, const json_t *request, json_t *reply, struct error *err);

// Runs the doctor's check that the request names. A warning is the reply's `warning`.
void selftest_run(struct harness *harness, const json_t *request, json_t *reply, struct error *err);

// Identifies a built-in workload's kernels; this needs no device.
struct label kernels_source_hash(const char *workload);
