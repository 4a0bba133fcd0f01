// T4 results, as Kernel Tuner and KTT write them.
#include "base/mem.h"
#include "base/stats.h"
#include "formats/json_file.h"
#include "formats/results_parts.h"

#include <math.h>
#include <strings.h>

static const struct {
    const char *name;
    enum status status;
} INVALIDITIES[] = {{"correct", STATUS_OK},          {"compile", STATUS_BUILD_FAILED},
                    {"correctness", STATUS_WRONG},   {"timeout", STATUS_TIMEOUT},
                    {"constraints", STATUS_SKIPPED}, {"runtime", STATUS_FAILED}};

static double milliseconds_per(const char *unit, double otherwise) {
    static const struct {
        const char *prefix;
        double scale;
    } UNITS[] = {{"mil", 1}, {"ms", 1}, {"micro", 1e-3}, {"us", 1e-3}, {"n", 1e-6}, {"s", 1e3}};
    for (size_t i = 0; i < COUNT_OF(UNITS); i++)
        if (strncasecmp(unit, UNITS[i].prefix, strlen(UNITS[i].prefix)) == 0)
            return UNITS[i].scale;
    return otherwise;
}

static void read_result(struct reading *reading, const json_t *result, double scale,
                        json_t *trials) {
    const json_t *configuration = json_object_get(result, "configuration"), *time = NULL;
    // An objective may be a rate, so a measurement of another name needs a unit of time.
    FOR_EACH_ITEM (measurement, json_object_get(result, "measurements"))
        if (field_is(measurement, "name", "time") ||
            (!time && (field_is(measurement, "name", "TotalDuration") ||
                       (json_equal(json_object_get(measurement, "name"),
                                   json_array_get(json_object_get(result, "objectives"), 0)) &&
                        milliseconds_per(field_text(measurement, "unit"), 0) > 0))))
            time = measurement;
    scale = milliseconds_per(field_text(time, "unit"), scale);
    json_t *params = json_object();
    FOR_EACH_KEY (name, configuration) { // KTT writes numbers as strings
        json_t *value = json_object_get(configuration, name);
        json_object_set_new(params, name,
                            json_is_string(value) ? foreign_typed(json_string_value(value))
                                                  : json_incref(value));
    }
    size_t kind = 0;
    while (kind + 1 < COUNT_OF(INVALIDITIES) &&
           !field_is(result, "invalidity", INVALIDITIES[kind].name))
        kind++;
    const json_t *times = json_object_get(result, "times");
    double ms = foreign_number(time, "value");
    if (!time) { // measurements are optional
        size_t count;
        double *runtimes = field_reals(json_object_get(times, "runtimes"), &count);
        ms = stats_mean(runtimes, count);
        free(runtimes);
    }
    json_t *trial =
        foreign_add_trial(reading, trials, params, INVALIDITIES[kind].status, ms * scale);
    field_set_real(trial, "build_ms",
                   fmax(field_real(times, "compilation_time"), field_real(times, "compilation")) *
                       scale);
}

void t4_read(struct reading *reading, const json_t *document) {
    const json_t *metadata = json_object_get(document, "metadata"),
                 *results = json_object_get(document, "results");
    const struct label file = foreign_file_name(reading);
    struct foreign foreign = {.source = "t4",
                              .method = field_text_or(metadata, "method", "unstated"),
                              .workload = field_text_or(metadata, "kernel", file.text),
                              .started = field_text(json_array_get(results, 0), "timestamp"),
                              .problem = json_object(),
                              .trials = json_array()};
    json_object_update(foreign.problem, json_object_get(metadata, "problem"));
    TEXT_COPY(foreign.device.name, field_text(metadata, "device"));
    TEXT_COPY(foreign.device.platform, field_text(metadata, "platform"));
    FOR_EACH_ITEM (result, results) {
        if (!reading->err->kind && (!json_is_object(json_object_get(result, "configuration")) ||
                                    !*field_text(result, "invalidity")))
            error_set(reading->err, ERROR_USAGE,
                      "results[%zu] needs a configuration and an invalidity", result_at);
        read_result(reading, result, milliseconds_per(field_text(metadata, "timeunit"), 1),
                    foreign.trials);
    }
    foreign_add_run(reading, foreign);
}

static json_t *result_of(const json_t *run, const json_t *trial) {
    size_t kind = 0;
    while (kind + 1 < COUNT_OF(INVALIDITIES) && status_of(trial) != INVALIDITIES[kind].status)
        kind++;
    json_t *times = json_object(), *measurements = json_array();
    const double ms = field_real(trial, "median_ms");
    if (isfinite(field_real(trial, "build_ms")))
        field_set_real(times, "compilation_time", field_real(trial, "build_ms"));
    if (isfinite(ms)) {
        json_t *samples = json_object_get(trial, "samples_ms");
        json_object_set_new(times, "runtimes",
                            json_array_size(samples) ? json_incref(samples)
                                                     : field_new_reals(&ms, 1));
        json_array_append_new(measurements,
                              json_pack("{sssfss}", "name", "time", "value", ms, "unit", "ms"));
    }
    json_t *params = json_object_get(trial, "params");
    return json_pack("{sssososssisos[s]}", "timestamp", field_text(run, "started"), "configuration",
                     json_is_object(params) ? json_incref(params) : json_object(), "times", times,
                     "invalidity", INVALIDITIES[kind].name, "correctness",
                     status_of(trial) == STATUS_OK, "measurements", measurements, "objectives",
                     "time");
}

bool t4_write(FILE *stream, json_t *runs, struct error *err) {
    if (!foreign_one_problem(runs, "T4", err))
        return false;
    const json_t *first = json_array_get(runs, 0), *device = json_object_get(first, "device");
    if (status_of(first) == STATUS_OK && isnan(field_real(first, "median_ms")))
        return FAIL(err, ERROR_USAGE, "a T4 file lists times, and run %lld has none",
                    (long long)field_int(first, "id"));
    json_t *results = json_array();
    FOR_EACH_ITEM (run, runs) {
        json_t *trials = foreign_trials_of(run);
        FOR_EACH_ITEM (trial, trials)
            json_array_append_new(results, result_of(run, trial));
        json_decref(trials);
    }
    json_t *document =
        json_pack("{sss{sssssssssssssO?}so}", "schema_version", "1.0.0", "metadata", "timeunit",
                  "milliseconds", "autotuner", field_text(first, "source"), "method",
                  run_method(first), "device", field_text(device, "name"), "platform",
                  field_text(device, "platform"), "kernel", field_text(first, "workload"),
                  "problem", json_object_get(first, "problem"), "results", results);
    json_file_write(stream, document);
    json_decref(document);
    return true;
}
