// `compare`: pairs two sets of runs.
#include "base/mem.h"
#include "base/units.h"
#include "jobs/comparison.h"

#include <math.h>

enum { MOST_PAIRS = 20000 };

static json_t *problem_of(const json_t *run) {
    return json_pack("[O?O?O?]", json_object_get(run, "workload"), json_object_get(run, "kind"),
                     json_object_get(run, "problem"));
}

static json_t *place_of(const json_t *run) {
    return json_pack("[ss]", field_text(run, "host"),
                     field_text(json_object_get(run, "device"), "id"));
}

static json_t *model_of(const json_t *run) {
    return json_string(field_text(json_object_get(run, "device"), "model"));
}

static json_t *anywhere(const json_t *run) {
    (void)run;
    return json_null();
}

// What a group must have in common with its partners, besides the problem.
typedef json_t *bond(const json_t *run);

// Groups, by their problem and their place. A skipped run is no measurement.
static json_t *groups_of(const json_t *runs) {
    json_t *groups = json_object();
    FOR_EACH_ITEM (run, runs)
        if (status_of(run) != STATUS_SKIPPED)
            field_file_under(groups, json_pack("[oo]", problem_of(run), place_of(run)), run);
    return groups;
}

static json_t *ids_of(const json_t *group) {
    json_t *ids = json_array();
    FOR_EACH_ITEM (run, group)
        json_array_append(ids, json_object_get(run, "id"));
    return ids;
}

static json_t *setup_of(const json_t *run) {
    return json_pack("[sO?O?s]", field_text(json_object_get(run, "device"), "driver"),
                     json_object_get(run, "params"), json_object_get(run, "source_hash"),
                     run_method(run));
}

// Tags accumulate, so a group may hold good runs that are no repeats of its newest good one.
static json_t *repeats_of(const json_t *group) {
    json_t *repeats = group ? json_array() : NULL, *newest = NULL;
    for (size_t i = json_array_size(group); i-- > 0 && !newest;)
        if (status_of(json_array_get(group, i)) == STATUS_OK)
            newest = setup_of(json_array_get(group, i));
    FOR_EACH_ITEM (run, group) {
        json_t *setup = setup_of(run);
        if (status_of(run) != STATUS_OK || json_equal(setup, newest))
            json_array_append(repeats, run);
        json_decref(setup);
    }
    json_decref(newest);
    return repeats;
}

// Either group may be NULL.
static void add_pair(struct job *job, const json_t *group_a, const json_t *group_b) {
    static const char *const COPIED[] = {"workload", "source", "kind", "problem", "host"};
    if (json_array_size(job_array(job, "pairs")) == MOST_PAIRS)
        error_set(&job->error, ERROR_USAGE, "that makes more than %d pairs; compare smaller sets",
                  MOST_PAIRS);
    if (job->error.kind)
        return;
    json_t *a = repeats_of(group_a), *b = repeats_of(group_b);
    const json_t *shown = group_newest(b ? b : a);
    json_t *pair = field_append_object(job_array(job, "pairs"));
    for (size_t i = 0; i < COUNT_OF(COPIED); i++)
        json_object_set(pair, COPIED[i], json_object_get(shown, COPIED[i]));
    json_object_set(pair, "device", json_object_get(json_object_get(shown, "device"), "model"));
    json_object_set_new(pair, "a", ids_of(a));
    json_object_set_new(pair, "b", ids_of(b));
    field_set_size(pair, "left_out",
                   json_array_size(group_a) - json_array_size(a) + json_array_size(group_b) -
                       json_array_size(b));
    verdict_set(pair, a, b);
    contrast_records(pair, a, b);
    if (a && b)
        contrast_details(job, pair, a, b);
    json_decref(a);
    json_decref(b);
}

static bool share(const json_t *groups_a, const json_t *groups_b, bond *bond_of) {
    json_t *bonds[] = {json_object(), json_object()};
    for (size_t side = 0; side < 2; side++)
        FOR_EACH_KEY (key, side ? groups_b : groups_a)
            field_file_under(
                bonds[side],
                bond_of(group_newest(json_object_get(side ? groups_b : groups_a, key))),
                json_null());
    bool shared = false;
    FOR_EACH_KEY (key, bonds[0])
        shared |= json_object_get(bonds[1], key) != NULL;
    json_decref(bonds[0]);
    json_decref(bonds[1]);
    return shared;
}

static json_t *partners_of(const json_t *groups, bond *bond_of) {
    json_t *partners = json_object();
    FOR_EACH_KEY (key, groups) {
        json_t *group = json_object_get(groups, key);
        const json_t *run = group_newest(group);
        field_file_under(partners, json_pack("[oo]", problem_of(run), bond_of(run)), group);
    }
    return partners;
}

// False if no group found a partner.
static bool pair_groups(struct job *job, const json_t *groups_a, const json_t *groups_b) {
    bond *bond_of = share(groups_a, groups_b, place_of)   ? place_of
                    : share(groups_a, groups_b, model_of) ? model_of
                                                          : anywhere;
    json_t *left = partners_of(groups_a, bond_of), *right = partners_of(groups_b, bond_of);
    bool any = false;
    FOR_EACH_KEY (key, left) {
        const json_t *partners = json_object_get(right, key);
        any |= partners != NULL;
        FOR_EACH_ITEM (a, json_object_get(left, key))
            for (size_t i = 0; i < MAX(json_array_size(partners), 1); i++)
                add_pair(job, a, json_array_get(partners, i));
    }
    FOR_EACH_KEY (key, right)
        FOR_EACH_ITEM (b, json_object_get(left, key) ? NULL : json_object_get(right, key))
            add_pair(job, NULL, b);
    json_decref(left);
    json_decref(right);
    return any;
}

// The share that --fail-slower permits, or NaN.
static double read_gate(struct job *job) {
    const char *gate = job->request->fail_slower;
    double percent = NAN;
    if (gate && (!units_parse_real(label_of("%.*s", (int)strcspn(gate, "%"), gate).text, &percent,
                                   &job->error) ||
                 percent < 0))
        error_set(&job->error, ERROR_USAGE, "--fail-slower '%s' is not a percentage such as 5",
                  gate);
    return percent / 100;
}

static bool step(struct job *job) {
    const double allowed = read_gate(job);
    job_need_store(job, false);
    json_t *a = job_load_runs(job, job_argument(job, 0), DETAIL_SUMMARY),
           *b = job_load_runs(job, job_argument(job, 1), DETAIL_SUMMARY);
    json_t *groups_a = groups_of(a), *groups_b = groups_of(b), *pairs = job_array(job, "pairs");
    // Under a gate, a baseline whose runs are all missing from B is a failure and no mistake of
    // usage.
    if (json_array_size(a) == 1 && json_array_size(b) == 1)
        add_pair(job, a, b);
    else if (a && b && !pair_groups(job, groups_a, groups_b) &&
             (isnan(allowed) || !json_object_size(groups_a)))
        error_set(&job->error, ERROR_USAGE,
                  "nothing to compare: '%s' and '%s' share no workload and problem",
                  job_argument(job, 0), job_argument(job, 1));
    if (job->error.kind)
        json_array_clear(pairs);
    verdict_mark_outliers(pairs);
    FOR_EACH_ITEM (pair, isnan(allowed) ? NULL : pairs) {
        field_set_flag(pair, "fails", verdict_fails(pair, allowed));
        job->found_slower |= field_flag(pair, "fails");
    }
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
