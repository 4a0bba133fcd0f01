// What differs between the two sides of a pair.
#include "base/mem.h"
#include "base/stats.h"
#include "jobs/comparison.h"
#include "tune/digest.h"

#include <math.h>

enum { MOST_PROFILES = 5 }; // of each side

// A part has moved when it changed by this share of itself, and by this share of the whole.
static const double MOVED_OF_ITSELF = 0.1, MOVED_OF_WHOLE = 0.005;

static void add_difference(json_t *differences, const char *name, const json_t *a, const json_t *b,
                           const char *key) {
    json_t *left = json_object_get(a, key), *right = json_object_get(b, key);
    if ((left || right) && !json_equal(left, right))
        json_array_append_new(differences, json_pack("{sosO?sO?}", "name", field_new_text(name),
                                                     "a", left, "b", right));
}

static void add_members(json_t *differences, const char *key, const json_t *a, const json_t *b) {
    a = json_object_get(a, key);
    b = json_object_get(b, key);
    FOR_EACH_KEY (name, a)
        add_difference(differences, label_of("%s.%s", key, name).text, a, b, name);
    FOR_EACH_KEY (name, b)
        if (!json_object_get(a, name))
            add_difference(differences, label_of("%s.%s", key, name).text, a, b, name);
}

static const json_t *worst_of(const json_t *group) {
    FOR_EACH_ITEM (run, group)
        if (status_of(run) != STATUS_OK)
            return run;
    return group_newest(group);
}

void contrast_records(json_t *pair, const json_t *group_a, const json_t *group_b) {
    static const char *const KEYS[] = {"workload", "host",        "source",
                                       "version",  "source_hash", "params_from"};
    const json_t *a = group_newest(group_a), *b = group_newest(group_b);
    const bool unlike = a && b && !text_equal(run_method(a), run_method(b));
    json_t *differences = json_array();
    json_object_set_new(pair, "differences", differences);
    field_set_flag(pair, "methods_differ", unlike);
    if (!a || !b)
        return;
    add_difference(differences, "status", worst_of(group_a), worst_of(group_b), "status");
    add_difference(differences, "device", json_object_get(a, "device"),
                   json_object_get(b, "device"), "name");
    add_difference(differences, "driver", json_object_get(a, "device"),
                   json_object_get(b, "device"), "driver");
    if (unlike)
        json_array_append_new(differences, json_pack("{ssssss}", "name", "method", "a",
                                                     run_method(a), "b", run_method(b)));
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        add_difference(differences, KEYS[i], a, b, KEYS[i]);
    static const char *const INPUTS[] = {"weights", "moves"};
    for (size_t i = 0; i < COUNT_OF(INPUTS); i++)
        add_difference(differences, INPUTS[i], json_object_get(a, "input"),
                       json_object_get(b, "input"), INPUTS[i]);
    add_members(differences, "problem", a, b);
    add_members(differences, "params", a, b);
}

// Files the time of each part of each profile in `times`, by key, name and side.
static void gather(struct job *job, const json_t *group, size_t side, json_t *times) {
    for (size_t i = 0; i < MIN(json_array_size(group), MOST_PROFILES); i++) {
        json_t *run = store_load(job->store, field_int(json_array_get(group, i), "id"),
                                 DETAIL_PROFILE, &job->error);
        FOR_EACH_KEY (key, times)
            FOR_EACH_ITEM (row, json_object_get(run, key)) {
                json_t *parts = json_object_get(times, key);
                if (!json_object_get(parts, field_text(row, "name")))
                    json_object_set_new(parts, field_text(row, "name"), json_pack("[[][]]"));
                json_array_append(
                    json_array_get(json_object_get(parts, field_text(row, "name")), side),
                    json_object_get(row, "total_ms"));
            }
        json_decref(run);
    }
}

static void contrast_profiles(struct job *job, json_t *pair, const json_t *a, const json_t *b) {
    json_t *times = json_pack("{s{}s{}}", "kernels", "layers");
    gather(job, a, 0, times);
    gather(job, b, 1, times);
    FOR_EACH_KEY (key, times) {
        const json_t *parts = json_object_get(times, key);
        json_t *rows = json_array();
        FOR_EACH_KEY (name, parts) {
            const double before = field_median(json_array_get(json_object_get(parts, name), 0));
            const double after = field_median(json_array_get(json_object_get(parts, name), 1));
            const double change = fabs(fmax(after, 0) - fmax(before, 0));
            json_t *row = field_append_object(rows);
            field_set_text(row, "name", name);
            field_set_real(row, "a_ms", before);
            field_set_real(row, "b_ms", after);
            field_set_flag(row, "moved",
                           change > MOVED_OF_ITSELF * fmin(before, after) &&
                               change > MOVED_OF_WHOLE * field_real(pair, "a_ms"));
        }
        json_object_set_new(pair, key, rows);
    }
    json_decref(times);
}

static json_t *tuning_side(const json_t *run) {
    const json_t *trials = json_object_get(run, "trials");
    return json_pack("{sO?sO?sO?sIso}", "id", json_object_get(run, "id"), "params",
                     json_object_get(run, "params"), "median_ms", json_object_get(run, "median_ms"),
                     "trials", (json_int_t)json_array_size(trials), "convergence",
                     digest_convergence(trials));
}

// The configurations that both tried, which show how the device changed apart from the search's
// luck.
static void add_common(json_t *tuning, const json_t *trials_a, const json_t *trials_b) {
    json_t *tried = json_object(), *common = json_array(), *ratios = json_array();
    FOR_EACH_ITEM (trial, trials_a) {
        char *key = field_canonical(json_object_get(trial, "params"));
        json_object_set(tried, key, trial);
        free(key);
    }
    FOR_EACH_ITEM (b, trials_b) {
        char *key = field_canonical(json_object_get(b, "params"));
        const json_t *a = json_object_get(tried, key);
        if (a && status_of(a) != STATUS_INTERRUPTED && status_of(b) != STATUS_INTERRUPTED) {
            json_array_append_new(
                common, json_pack("{sO?sO?sO?ssss}", "params", json_object_get(b, "params"), "a_ms",
                                  json_object_get(a, "median_ms"), "b_ms",
                                  json_object_get(b, "median_ms"), "a_status",
                                  field_text(a, "status"), "b_status", field_text(b, "status")));
            json_array_append_new(
                ratios, field_new_real(field_real(a, "median_ms") / field_real(b, "median_ms")));
        }
        free(key);
    }
    json_object_set_new(tuning, "common", common);
    field_set_real(tuning, "common_speedup", field_median(ratios));
    json_decref(tried);
    json_decref(ratios);
}

static void contrast_tunings(struct job *job, json_t *pair, const json_t *newest_a,
                             const json_t *newest_b) {
    json_t *a = store_load(job->store, field_int(newest_a, "id"), DETAIL_WHOLE, &job->error);
    json_t *b = store_load(job->store, field_int(newest_b, "id"), DETAIL_WHOLE, &job->error);
    json_t *tuning = json_pack("{soso}", "a", tuning_side(a), "b", tuning_side(b));
    add_common(tuning, json_object_get(a, "trials"), json_object_get(b, "trials"));
    json_object_set_new(pair, "tuning", tuning);
    json_decref(a);
    json_decref(b);
}

void contrast_details(struct job *job, json_t *pair, const json_t *a, const json_t *b) {
    const int tunings =
        field_is(group_newest(a), "kind", "tune") + field_is(group_newest(b), "kind", "tune");
    if (tunings == 2)
        contrast_tunings(job, pair, group_newest(a), group_newest(b));
    else if (!tunings && isfinite(field_real(pair, "speedup")) &&
             !field_is(pair, "workload", "peak"))
        contrast_profiles(job, pair, a, b);
}
