// The steps that every kind of measurement is made of.
#pragma once

#include "kernels/bench.h"

struct harness {
    struct device device;
    struct context *context;
    activity_listener *listener;
    void *owner;
    int64_t item;
    struct bench *bench;
    uint64_t bench_key;
    bool clock_checked;
    struct label clock_fault; // "" while event times are trusted
};

void harness_announce(struct harness *harness, enum activity activity);

// The bench for the request's problem, which is kept from the last request if it is the same.
struct bench *harness_bench(struct harness *harness, const json_t *request, struct error *err);
// Adds what the builds left to the reply, and drops the bench if a failure may have spoilt it.
void harness_finish(struct harness *harness, json_t *reply, const struct error *err);

void bench_load(struct bench *bench, enum data_kind data);
void bench_plan(struct bench *bench, const json_t *params, struct plan *plan);
// Poisons, runs the whole plan, and checks the guards and the results.
struct timing bench_checked_pass(struct bench *bench, struct plan *plan, unsigned flags,
                                 enum activity activity, struct verdict *verdict);
struct timing bench_pass(struct bench *bench, struct plan *plan, unsigned flags);

// Holds event times against the host's clock, once for each worker.
void harness_check_clock(struct harness *harness, struct error *err);

// Adds `kernels`, `layers` and `timeline` from a profiled run of the plan.
void profile_add(const struct plan *plan, json_t *reply);
