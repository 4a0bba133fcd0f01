// The jobs that only read or change the database: history, show, tag, forget and import.
#include "base/clock.h"
#include "base/mem.h"
#include "base/units.h"
#include "formats/json_file.h"
#include "jobs/common.h"

#include <ctype.h>
#include <stdio.h>

enum { USUAL_LIMIT = 50 };

static bool needs_no_device(struct job *job) {
    job_array(job, "runs");
    return false;
}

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

static bool history_step(struct job *job) {
    const struct request *request = job->request;
    const char *what = job_argument(job, 0);
    struct label since;
    struct run_filter filter = {.workload = what,
                                .kind = request->kind,
                                .host = request->host,
                                .device = request->device,
                                .tag = json_string_value(json_array_get(request->tags, 0)),
                                .since = request->since ? since.text : NULL,
                                .limit = request->limit ? request->limit : USUAL_LIMIT};
    if (what && (workload_find(what) || strpbrk(what, "./")))
        filter.workload = (workload_find(what) ? workload_find(what) : &WORKLOAD_CUSTOM)->name;
    if (request->kind && !text_has_word("run tune", request->kind))
        error_set(&job->error, ERROR_USAGE, "--kind is run or tune");
    else if ((!request->since || read_since(request->since, &since, &job->error)) &&
             job_need_store(job, false))
        json_object_set_new(job->result, "runs", store_list(job->store, &filter, &job->error));
    return true;
}

static bool show_step(struct job *job) {
    for (size_t i = 0; job_argument(job, i) && job_need_store(job, false); i++) {
        json_t *runs = job_load_runs(job, job_argument(job, i), DETAIL_WHOLE);
        json_array_extend(job_array(job, "runs"), runs);
        json_decref(runs);
    }
    return true;
}

static bool tag_step(struct job *job) {
    const char *tag = job_argument(job, 1);
    if (!store_tag_is_valid(tag, &job->error) || !job_need_store(job, false))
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
    for (size_t i = 0; job_argument(job, i) && job_need_store(job, false); i++) {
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

static bool is_database(const char *path) {
    char magic[16] = "";
    FILE *file = fopen(path, "rbe");
    const bool found = file && fread(magic, 1, sizeof magic, file) == sizeof magic &&
                       memcmp(magic, "SQLite format 3", sizeof magic) == 0;
    if (file)
        fclose(file);
    return found;
}

static void read_database(const char *path, json_t *runs, struct error *err) {
    struct store *store = store_open(path, false, err);
    json_t *listed = store ? store_list(store, &(struct run_filter){0}, err) : NULL;
    for (size_t i = json_array_size(listed); i-- > 0 && !err->kind;)
        json_array_append_new(
            runs, store_load(store, field_int(json_array_get(listed, i), "id"), DETAIL_WHOLE, err));
    json_decref(listed);
    store_close(store);
    err->kind = err->kind ? ERROR_USAGE : ERROR_NONE;
}

static void read_export(const char *path, json_t *runs, struct error *err) {
    json_t *document = json_file_read(path, JSON_FILE_RESULTS, err);
    const json_t *found = json_object_get(document, "runs");
    if (document && (field_int(document, "schema") != 1 || !json_is_array(found)))
        error_set(err, ERROR_USAGE,
                  "%s is neither a database of clscope's nor its JSON of schema 1 with runs", path);
    FOR_EACH_ITEM (run, found)
        if (!*field_text(run, "uid") || !*field_text(run, "workload") ||
            !json_object_get(run, "kernels"))
            error_set(err, ERROR_USAGE,
                      "%s: runs[%zu] is not a whole run; `clscope export` writes those", path,
                      run_at);
    json_array_extend(runs, (json_t *)found);
    json_decref(document);
}

static bool import_step(struct job *job) {
    struct error *err = &job->error;
    json_t *runs = json_array();
    for (size_t i = 0; job_argument(job, i) && !err->kind; i++)
        (is_database(job_argument(job, i)) ? read_database : read_export)(job_argument(job, i),
                                                                          runs, err);
    FOR_EACH_ITEM (tag, job->request->tags)
        if (!err->kind)
            store_tag_is_valid(json_string_value(tag), err);
    if (job_need_store(job, true)) {
        store_begin(job->store, err);
        FOR_EACH_ITEM (object, runs) {
            struct run run;
            bool added;
            run_from_json(&run, object);
            if (!run.tags)
                run.tags = json_array();
            json_array_extend(run.tags, job->request->tags);
            if (store_import(job->store, &run, &added, err) && added)
                json_array_append_new(job_array(job, "runs"),
                                      store_load(job->store, run.id, DETAIL_SUMMARY, err));
            run_release(&run);
        }
        if (!store_end(job->store, err))
            json_array_clear(job_array(job, "runs"));
        field_set_size(job->result, "already_stored",
                       json_array_size(runs) - json_array_size(job_array(job, "runs")));
    }
    json_decref(runs);
    return true;
}

const struct job_kind JOB_HISTORY = {.begin = needs_no_device, .step = history_step};
const struct job_kind JOB_SHOW = {.begin = needs_no_device, .step = show_step};
const struct job_kind JOB_TAG = {.begin = needs_no_device, .step = tag_step};
const struct job_kind JOB_FORGET = {.begin = needs_no_device, .step = forget_step};
const struct job_kind JOB_IMPORT = {.begin = needs_no_device, .step = import_step};
