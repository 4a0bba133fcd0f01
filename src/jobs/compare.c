// `compare`: pairs two sets of runs, and says for each pair whether the speed changed.
#include "base/mem.h"
#include "base/stats.h"
#include "base/units.h"
#include "jobs/common.h"

#include <math.h>

// Samples within a process miss what differs between processes, so only repeats measure the noise.
// A single run is given this much, as a standard deviation of log time, and repeats at least the
// floor.
static const double LONE_GPU_NOISE = 0.02, LONE_CPU_NOISE = 0.06, NOISE_FLOOR = 0.004;
static const double SAME_WITHIN = 0.05;

static const json_t *device_of(const json_t *run) {
    return json_object_get(run, "device");
}

static bool same_problem(const json_t *a, const json_t *b) {
    return field_is(a, "workload", field_text(b, "workload")) &&
           field_is(a, "kind", field_text(b, "kind")) &&
           json_equal(json_object_get(a, "problem"), json_object_get(b, "problem"));
}

static bool same_place(const json_t *a, const json_t *b) {
    return field_is(a, "host", field_text(b, "host")) &&
           field_is(device_of(a), "id", field_text(device_of(b), "id"));
}

static json_t *first_of(const json_t *group) {
    return json_array_get(group, 0);
}

// Arrays of the repeats of one problem in one place.
static json_t *groups_of(const json_t *runs) {
    json_t *groups = json_array();
    FOR_EACH_ITEM (run, runs) {
        json_t *own = NULL;
        if (status_of(run) == STATUS_SKIPPED)
            continue;
        FOR_EACH_ITEM (group, groups)
            own = same_problem(first_of(group), run) && same_place(first_of(group), run) ? group
                                                                                         : own;
        if (own)
            json_array_append(own, run);
        else
            json_array_append_new(groups, json_pack("[O]", run));
    }
    return groups;
}

struct side {
    double count, mean, variance; // of the mean of log time
    double degrees, median_ms;
    bool broken;
};

static struct side side_of(const json_t *group) {
    double *logs = mem_alloc(json_array_size(group), sizeof *logs),
           *times = mem_alloc(json_array_size(group), sizeof *times);
    size_t count = 0;
    FOR_EACH_ITEM (run, group) {
        // `peak` sizes its launches itself, so its times compare only for equal work.
        const double work = field_is(run, "workload", "peak")
                                ? fmax(field_real(run, "flops") + field_real(run, "bytes"), 1)
                                : 1;
        if (status_of(run) == STATUS_OK && field_real(run, "median_ms") > 0) {
            times[count] = field_real(run, "median_ms");
            logs[count] = log(times[count] / work);
            count++;
        }
    }
    const double lone =
        field_is(device_of(first_of(group)), "type", "GPU") ? LONE_GPU_NOISE : LONE_CPU_NOISE;
    const struct side side = {
        .count = (double)count,
        .mean = stats_mean(logs, count),
        .median_ms = stats_median(times, count),
        .variance =
            count > 1 ? fmax(stats_variance(logs, count), NOISE_FLOOR * NOISE_FLOOR) / (double)count
                      : lone * lone,
        .degrees = count > 1 ? (double)count - 1 : 1000,
        .broken = count < json_array_size(group)};
    free(logs);
    free(times);
    return side;
}

static void add_difference(json_t *differences, const char *name, const json_t *a, const json_t *b,
                           const char *key) {
    json_t *left = json_object_get(a, key), *right = json_object_get(b, key);
    if ((left || right) && !json_equal(left, right))
        json_array_append_new(differences,
                              json_pack("{sssO?sO?}", "name", name, "a", left, "b", right));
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

static json_t *differences_of(const json_t *a, const json_t *b) {
    static const char *const KEYS[] = {"workload",    "host",  "source",     "version",
                                       "source_hash", "clock", "params_from"};
    json_t *differences = json_array();
    if (!a || !b)
        return differences;
    add_difference(differences, "device", device_of(a), device_of(b), "name");
    add_difference(differences, "driver", device_of(a), device_of(b), "driver");
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        add_difference(differences, KEYS[i], a, b, KEYS[i]);
    add_members(differences, "problem", a, b);
    add_members(differences, "params", a, b);
    return differences;
}

static json_t *ids_of(const json_t *group) {
    json_t *ids = json_array();
    FOR_EACH_ITEM (run, group)
        json_array_append(ids, json_object_get(run, "id"));
    return ids;
}

// Either group may be NULL. `allowed` is the slow-down that --fail-slower permits, or NaN.
static void add_pair(struct job *job, const json_t *group_a, const json_t *group_b,
                     double allowed) {
    const struct side a = side_of(group_a), b = side_of(group_b);
    const json_t *shown = first_of(group_b ? group_b : group_a);
    // Welch's interval, on log time.
    const double variance = a.variance + b.variance;
    const double degrees =
        variance * variance /
        (a.variance * a.variance / a.degrees + b.variance * b.variance / b.degrees);
    const double speedup = b.broken ? NAN : exp(a.mean - b.mean),
                 reach = exp(stats_t95(degrees) * sqrt(variance));
    const double interval[] = {speedup / reach, speedup * reach};
    const char *verdict = "unclear";
    if (!group_a || !group_b)
        verdict = "missing";
    else if (isnan(speedup))
        verdict = "broken";
    else if (interval[0] > 1 || interval[1] < 1)
        verdict = speedup > 1 ? "faster" : "slower";
    else if (interval[0] >= 1 / (1 + SAME_WITHIN) && interval[1] <= 1 + SAME_WITHIN)
        verdict = "same";
    job->found_slower |= !isnan(allowed) && !(interval[1] >= 1 / (1 + allowed));

    json_t *pair = field_append_object(job_array(job, "pairs"));
    static const char *const COPIED[] = {"workload", "kind", "problem", "host"};
    for (size_t i = 0; i < COUNT_OF(COPIED); i++)
        json_object_set(pair, COPIED[i], json_object_get(shown, COPIED[i]));
    json_object_set_new(pair, "a", ids_of(group_a));
    json_object_set_new(pair, "b", ids_of(group_b));
    field_set_real(pair, "a_ms", a.median_ms);
    field_set_real(pair, "b_ms", b.median_ms);
    field_set_real(pair, "speedup", speedup);
    json_object_set_new(pair, "interval",
                        isnan(speedup) ? json_null() : field_new_reals(interval, 2));
    field_set_text(pair, "verdict", verdict);
    json_object_set_new(pair, "differences", differences_of(first_of(group_a), first_of(group_b)));
}

static bool share_a_place(const json_t *groups_a, const json_t *groups_b) {
    FOR_EACH_ITEM (a, groups_a)
        FOR_EACH_ITEM (b, groups_b)
            if (same_place(first_of(a), first_of(b)))
                return true;
    return false;
}

static void pair_groups(struct job *job, const json_t *groups_a, const json_t *groups_b,
                        double allowed) {
    const bool by_place = share_a_place(groups_a, groups_b);
    bool *paired = mem_alloc(json_array_size(groups_b), sizeof *paired), any = false;
    FOR_EACH_ITEM (a, groups_a) {
        bool found = false;
        FOR_EACH_ITEM (b, groups_b)
            if (same_problem(first_of(a), first_of(b)) &&
                (!by_place || same_place(first_of(a), first_of(b)))) {
                add_pair(job, a, b, allowed);
                any = found = paired[b_at] = true;
            }
        if (!found)
            add_pair(job, a, NULL, allowed);
    }
    FOR_EACH_ITEM (b, groups_b)
        if (!paired[b_at])
            add_pair(job, NULL, b, allowed);
    if (!any && (isnan(allowed) || !json_array_size(groups_a))) {
        json_array_clear(job_array(job, "pairs"));
        error_set(&job->error, ERROR_USAGE,
                  "nothing to compare: '%s' and '%s' share no workload and problem",
                  job_argument(job, 0), job_argument(job, 1));
    }
    free(paired);
}

static bool step(struct job *job) {
    double percent = NAN;
    const char *gate = job->request->fail_slower;
    if (gate && (!units_parse_real(label_of("%.*s", (int)strcspn(gate, "%"), gate).text, &percent,
                                   &job->error) ||
                 percent < 0))
        error_set(&job->error, ERROR_USAGE, "--fail-slower '%s' is not a percentage such as 5",
                  gate);
    job_need_store(job, false);
    json_t *a = job_load_runs(job, job_argument(job, 0), DETAIL_SUMMARY),
           *b = job_load_runs(job, job_argument(job, 1), DETAIL_SUMMARY);
    json_t *groups_a = groups_of(a), *groups_b = groups_of(b);
    if (json_array_size(a) == 1 && json_array_size(b) == 1)
        add_pair(job, a, b, percent / 100);
    else if (a && b)
        pair_groups(job, groups_a, groups_b, percent / 100);
    json_t *owned[] = {a, b, groups_a, groups_b};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        json_decref(owned[i]);
    return true;
}

static bool begin(struct job *job) {
    job_array(job, "pairs");
    return false;
}

const struct job_kind JOB_COMPARE = {.begin = begin, .step = step};
