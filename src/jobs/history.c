// The jobs that only read or change the database: history, show, tag and forget.
#include "base/clock.h"
#include "base/mem.h"
#include "base/units.h"

#include "formats/t1.h"
#include "jobs/common.h"

#include <ctype.h>

enum { USUAL_LIMIT = 50, USUAL_TREND_LIMIT = 250 };

// A date, as far as it is given, or a time ago.
static bool read_since(const char *text, struct label *stamp, struct error *err) {
    static const char FORM[] = "0000-00-00T00:00:00Z";
    *stamp = label_of("%s", text);
    size_t length = 0;
    while (text[length] && (FORM[length] == '0' ? isdigit((uint8_t)text[length])
                                                : text[length] == FORM[length] ||
                                                      (length == 10 && text[length] == ' ')))
        length++;
    if (!text[length] && length >= strlen("0000-00")) {
        stamp->text[10] = length > 10 ? 'T' : '\0';
        return true;
    }
    double seconds;
    if (!units_parse_time(text, &seconds, err))
        return FAIL(err, ERROR_USAGE,
                    "--since '%s' is neither a date such as 2026-01-31 nor a time such as 2h or 7d",
                    text);
    *stamp = clock_stamp(seconds);
    return true;
}

static void add_point(json_t *points, const json_t *run) {
    static const char *const COPIED[] = {"id",     "started", "status", "median_ms",
                                         "gflops", "gbps",    "tags"};
    const json_t *before = json_array_get(points, json_array_size(points) - 1);
    const char *driver = field_text(json_object_get(run, "device"), "driver");
    json_t *point = field_append_object(points);
    for (size_t i = 0; i < COUNT_OF(COPIED); i++)
        json_object_set(point, COPIED[i], json_object_get(run, COPIED[i]));
    field_set_real(point, "cost", run_cost(run));
    field_set_text(point, "driver", driver);
    field_set_flag(point, "driver_changed", before && !field_is(before, "driver", driver));
}

// The listed runs again, by problem, host and device, oldest first.
static void add_trends(struct job *job) {
    static const char *const SHARED[] = {"workload", "source", "kind",
                                         "problem",  "host",   "rate_unit"};
    const json_t *runs = job_array(job, "runs");
    json_t *groups = json_object(), *trends = job_array(job, "trends");
    FOR_EACH_ITEM (run, runs) {
        const json_t *device = json_object_get(run, "device");
        json_t *key = json_pack("{sO?sO?}", "device", json_object_get(device, "model"), "device_id",
                                json_object_get(device, "id"));
        for (size_t i = 0; i < COUNT_OF(SHARED); i++)
            json_object_set(key, SHARED[i], json_object_get(run, SHARED[i]));
        field_file_under(groups, key, run);
    }
    FOR_EACH_KEY (key, groups) {
        const json_t *group = json_object_get(groups, key);
        json_t *trend = json_loads(key, 0, NULL), *points = json_array();
        for (size_t i = json_array_size(group); i-- > 0;)
            add_point(points, json_array_get(group, i));
        json_object_set_new(trend, "points", points);
        json_array_append_new(trends, trend);
    }
    json_decref(groups);
}

// WHAT is a workload's name, which other tools choose freely, a problem file, or the id of a run
// whose problem is meant. `like` gets what the filter then points into.
static void read_what(struct job *job, struct run_filter *filter, json_t **like) {
    const char *what = filter->workload = job_argument(job, 0);
    if (what && text_is_digits(what)) {
        *like = job_load_runs(job, what, DETAIL_SUMMARY);
        filter->workload = field_text(json_array_get(*like, 0), "workload");
        filter->problem = json_object_get(json_array_get(*like, 0), "problem");
    } else if (what && workload_find(what)) {
        filter->workload = workload_find(what)->name;
    } else if (what && (strchr(what, '/') || strcasestr(what, ".json"))) {
        struct t1 t1;
        if (t1_read(what, &t1, &job->error))
            *like = json_string(t1_name(&t1));
        t1_release(&t1);
        filter->workload = WORKLOAD_CUSTOM.name;
        filter->kernel = json_string_value(*like);
    }
}

static bool history_step(struct job *job) {
    const struct request *request = job->request;
    struct label since;
    struct run_filter filter = {.kind = request->kind,
                                .host = request->host,
                                .device = request->device,
                                .tag = json_string_value(json_array_get(request->tags, 0)),
                                .since = request->since ? since.text : NULL,
                                .match = request->match,
                                .order = request->sort,
                                .offset = request->offset,
                                .limit = request->limit   ? request->limit
                                         : request->trend ? USUAL_TREND_LIMIT
                                                          : USUAL_LIMIT};
    if (json_array_size(request->tags) > 1)
        error_set(&job->error, ERROR_USAGE, "history filters by one --tag");
    else if (request->trend && request->sort)
        error_set(&job->error, ERROR_USAGE,
                  "a trend is in order of time, so --trend excludes --sort");
    else if (request->since)
        read_since(request->since, &since, &job->error);
    if (!job_need_store(job, false))
        return true;
    json_t *like = NULL;
    read_what(job, &filter, &like);

    json_object_set_new(job->result, "runs", store_list(job->store, &filter, &job->error));
    if (request->count)
        field_set_int(job->result, "total", store_count(job->store, &filter, &job->error));
    json_decref(like);

    if (request->trend)
        add_trends(job);
    return true;
}

static bool show_step(struct job *job) {
    job_load_arguments(job, DETAIL_WHOLE);
    return true;
}

static bool tag_step(struct job *job) {
    const char *tag = job_argument(job, 1);
    if (!store_tag_is_valid(tag, &job->error) || !job_need_store(job, true))
        return true;
    json_t *ids = store_select(job->store, job_argument(job, 0), &job->error);
    if (ids && store_tag(job->store, ids, tag, job->request->move, &job->error))
        FOR_EACH_ITEM (id, ids)
            json_array_append_new(
                job_array(job, "runs"),
                store_load(job->store, json_integer_value(id), DETAIL_SUMMARY, &job->error));
    json_decref(ids);
    return true;
}

static bool forget_step(struct job *job) {
    // Every selector is read before anything goes, since `last` would move.
    json_t *ids = json_array();
    for (size_t i = 0; job_argument(job, i) && job_need_store(job, true); i++) {
        json_t *more = store_select(job->store, job_argument(job, i), &job->error);
        json_array_extend(ids, more);
        json_decref(more);
    }
    json_object_del(job->result, "runs");
    if (!job->error.kind && store_forget(job->store, ids, &job->error))
        json_object_set(job->result, "forgotten", ids);
    json_decref(ids);
    return true;
}

const struct job_kind JOB_HISTORY = {.begin = job_lists_runs, .step = history_step};
const struct job_kind JOB_SHOW = {.begin = job_lists_runs, .step = show_step};
const struct job_kind JOB_TAG = {.begin = job_lists_runs, .step = tag_step};
const struct job_kind JOB_FORGET = {.begin = job_lists_runs, .step = forget_step};
