#include "model/run.h"

#include "base/clock.h"
#include "base/mem.h"
#include "base/rng.h"
#include "base/units.h"
#include "model/record.h"

#include <inttypes.h>
#include <math.h>
#include <unistd.h>

static const struct member RUN[] = {
    MEMBER(run, id, INT),           MEMBER(run, uid, TEXT),         MEMBER(run, kind, TEXT),
    MEMBER(run, source, TEXT),      MEMBER(run, version, TEXT),     MEMBER(run, started, TEXT),
    MEMBER(run, host, TEXT),        MEMBER(run, tags, JSON),        MEMBER(run, workload, TEXT),
    MEMBER(run, problem, JSON),     MEMBER(run, source_hash, TEXT), MEMBER(run, params, JSON),
    MEMBER(run, params_from, TEXT), MEMBER(run, seed, SIZE),        MEMBER(run, status, STATUS),
    MEMBER(run, message, TEXT),     MEMBER(run, verified, TEXT),    MEMBER(run, max_error, REAL),
    MEMBER(run, tolerance, REAL),   MEMBER(run, clock, TEXT),       MEMBER(run, median_ms, REAL),
    MEMBER(run, gflops, REAL),      MEMBER(run, gbps, REAL),        {0},
};

static const struct member TRIAL[] = {
    MEMBER(trial, params, JSON),    MEMBER(trial, status, STATUS),
    MEMBER(trial, median_ms, REAL), MEMBER(trial, build_ms, REAL),
    MEMBER(trial, at_s, REAL),      MEMBER(trial, message, JSON),
    MEMBER(trial, log, JSON),       MEMBER(trial, attempts, SIZE),
    MEMBER(trial, threads, SIZE),   {0},
};

struct label run_host_name(void) {
    struct label name = {{0}};
    gethostname(name.text, sizeof name.text - 1);
    return name;
}

void run_start(struct run *run, const char *kind, const char *workload, const json_t *problem,
               const struct device *device) {
    *run = (struct run){.source = "clscope",
                        .version = CLSCOPE_VERSION,
                        .verified = "none",
                        .tags = json_array(),
                        .problem = json_deep_copy(problem),
                        .device = *device,
                        .max_error = NAN,
                        .tolerance = NAN,
                        .median_ms = NAN,
                        .gflops = NAN,
                        .gbps = NAN,
                        .more = json_pack("{s[]s[]}", "samples_ms", "kernels")};
    TEXT_FORMAT(run->uid, "%016" PRIx64 "%016" PRIx64, rng_entropy(), rng_entropy());
    TEXT_COPY(run->kind, kind);
    TEXT_COPY(run->workload, workload);
    TEXT_COPY(run->started, clock_stamp(0).text);
    TEXT_COPY(run->host, run_host_name().text);
}

json_t *run_to_json(const struct run *run) {
    json_t *object = record_to_json(RUN, run);
    if (!run->id)
        json_object_set_new(object, "id", json_null());
    json_object_set_new(object, "device", device_to_json(&run->device));
    json_object_update_missing(object, run->more);
    return object;
}

void run_from_json(struct run *run, const json_t *object) {
    record_from_json(RUN, run, object);
    device_from_json(&run->device, json_object_get(object, "device"));
    run->more = json_object();
    json_object_update(run->more, (json_t *)object);
    json_object_del(run->more, "device");
    for (const struct member *member = RUN; member->key; member++)
        json_object_del(run->more, member->key);
}

void run_merge(struct run *run, const json_t *reply) {
    json_t *object = run_to_json(run);
    json_object_update(object, (json_t *)reply);
    run_release(run);
    run_from_json(run, object);
    json_decref(object);
    if (run->status == STATUS_BUILD_FAILED)
        run->status = STATUS_FAILED;
}

void run_release(struct run *run) {
    record_release(RUN, run);
    json_decref(run->more);
    run->more = NULL;
}

json_t *run_split_details(json_t *object) {
    static const char *const LONG[] = {"samples_ms", "timeline", "kernels", "layers",
                                       "output",     "trials",   "log"};
    json_t *details = json_object();
    for (size_t i = 0; i < COUNT_OF(LONG); i++)
        if (json_object_set(details, LONG[i], json_object_get(object, LONG[i])) == 0)
            json_object_del(object, LONG[i]);
    return details;
}

struct label run_rate(const struct run *run) {
    const char *unit = field_text(run->more, "rate_unit");
    if (text_equal(unit, "B/s"))
        return units_rate(run->gbps, unit);
    return *unit ? units_rate(run->gflops, unit) : label_of("-");
}

bool run_same_problem(const json_t *a, const json_t *b) {
    return field_is(a, "workload", field_text(b, "workload")) &&
           json_equal(json_object_get(a, "problem"), json_object_get(b, "problem"));
}

double run_cost(const json_t *run) {
    // `peak` sizes its launches itself.
    const double work = field_is(run, "workload", "peak")
                            ? fmax(field_real(run, "flops") + field_real(run, "bytes"), 1)
                            : 1;
    return fmin(field_real(run, "median_ms") / work, field_real(run, "score"));
}

const char *run_method(const json_t *run) {
    return field_text_or(run, "method",
                         field_is(run, "clock", "host") ? "median host time" : "median event time");
}

json_t *trial_to_json(const struct trial *trial) {
    return record_to_json(TRIAL, trial);
}

void trial_from_json(struct trial *trial, const json_t *object) {
    record_from_json(TRIAL, trial, object);
}

void trial_release(struct trial *trial) {
    record_release(TRIAL, trial);
}
