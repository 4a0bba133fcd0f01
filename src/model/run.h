// The record of one measurement or one tuning, and of one trial within a tuning.
#pragma once

#include "model/device.h"
#include "model/status.h"

struct run {
    int64_t id;   // in this database; 0 until it is stored
    char uid[40]; // the same in every database
    char kind[8], source[32], version[24], started[24], host[256];
    json_t *tags;

    char workload[128];
    json_t *problem;
    struct device device;
    char source_hash[24];
    json_t *params;
    char params_from[8];
    uint64_t seed;

    enum status status;
    char message[1024];
    char verified[16];
    double max_error, tolerance;

    char clock[8];
    double median_ms, gflops, gbps; // NaN unless the status is ok

    // Every other member of the JSON form: samples, the profile, trials, and what only one
    // workload reports. Members from a later release pass through here unchanged.
    json_t *more;
};

struct trial {
    json_t *params;
    enum status status;
    double median_ms, build_ms;
    double at_s;           // when it ended, in seconds of searching
    json_t *message, *log; // strings, or NULL
    uint64_t threads;      // work-items in its largest work-group
    uint64_t attempts;     // how often clscope itself died while this was on the device
};

// A record of `kind` that starts now, on this host.
void run_start(struct run *run, const char *kind, const char *workload, const json_t *problem,
               const struct device *device);
// Takes on the members of a worker's reply.
void run_merge(struct run *run, const json_t *reply);
void run_release(struct run *run);

json_t *run_to_json(const struct run *run);
void run_from_json(struct run *run, const json_t *object);

// Moves the long arrays out of a run's JSON form, into a new object.
json_t *run_split_details(json_t *object);

// Its speed in the unit that suits it, or "-".
struct label run_rate(const struct run *run);
struct label run_host_name(void);

// These three read a run's JSON form.
bool run_same_problem(const json_t *a, const json_t *b);
// What a comparison minimises: the time, for `peak` that of a unit of work, or another tool's
// score. It reads a trial's form too.
double run_cost(const json_t *run);
const char *run_method(const json_t *run); // how its time was taken

json_t *trial_to_json(const struct trial *trial);
void trial_from_json(struct trial *trial, const json_t *object);
void trial_release(struct trial *trial);
