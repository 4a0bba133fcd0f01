#include "base/mem.h"
#include "jobs/common.h"
#include "kernels/kernels.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

enum { MOST_NOTES = 200, PROBE_SECONDS = 20, PHASE_SECONDS = 60 };

void job_note(struct job *job, const char *format, ...) {
    char note[2048];
    va_list args;
    va_start(args, format);
    vsnprintf(note, sizeof note, format, args);
    va_end(args);
    if (json_array_size(job->notes) < MOST_NOTES)
        json_array_append_new(job->notes, field_new_text(note));
}

// A simulator's output is the reason for running under it.
static void on_driver_output(void *owner, const char *line) {
    struct job *job = owner;
    if (job->request->verbose ||
        field_is(json_array_get(job->listing.drivers, 0), "origin", "preloaded"))
        job_note(job, "driver: %s", line);
}

struct job *job_start(const struct job_kind *kind, const struct request *request) {
    struct job *job = mem_alloc(1, sizeof *job);
    *job = (struct job){.kind = kind,
                        .request = request,
                        .result = json_pack("{si}", "schema", 1),
                        .notes = json_array(),
                        .progress = {.phase = ""},
                        .state = mem_alloc(1, kind->state_bytes)};
    job->crew = crew_create(on_driver_output, job);
    job->listing.done = kind->begin && !kind->begin(job);
    job->finished = job->error.kind != ERROR_NONE;
    return job;
}

size_t job_fds(const struct job *job, struct pollfd *fds) {
    return crew_fds(job->crew, fds);
}

int job_wait_ms(const struct job *job) {
    struct pollfd fds[CREW_MOST_FDS];
    if (!job->finished && (job->cancelled || !crew_fds(job->crew, fds)))
        return 0;
    return (int)ceil(crew_patience(job->crew) * 1e3);
}

bool job_step(struct job *job) {
    if (!job->finished) {
        job->finished = job->listing.done || listing_step(job)
                            ? job->kind->step(job) || job->error.kind
                            : job->cancelled;
        if (job->finished && job->kind->release)
            job->kind->release(job);
        if (job->finished)
            crew_dismiss(job->crew);
    }
    return crew_reap(job->crew) && job->finished;
}

void job_cancel(struct job *job) {
    job->cancelled = job->cancelled || !job->finished;
}

void job_free(struct job *job) {
    if (!job)
        return;
    job_cancel(job);
    while (!job->finished)
        job_step(job);
    listing_release(&job->listing);
    crew_free(job->crew);
    store_close(job->store);
    json_decref(job->result);
    json_decref(job->notes);
    json_decref(job->live);
    free(job->document);
    free(job->state);
    free(job);
}

int job_exit_status(const struct job *job) {
    if (job->cancelled)
        return JOB_INTERRUPTED;
    if (job->error.kind == ERROR_USAGE)
        return 2;
    if (job->found_wrong)
        return 3;
    return job->error.kind || job->found_failure ? 1 : job->found_slower ? 4 : 0;
}

const char *job_argument(const struct job *job, size_t index) {
    return json_string_value(json_array_get(job->request->arguments, index));
}

json_t *job_array(struct job *job, const char *key) {
    if (!json_object_get(job->result, key))
        json_object_set_new(job->result, key, json_array());
    return json_object_get(job->result, key);
}

json_t *job_request(const struct job *job, const char *op, const struct device *device,
                    const struct task *task) {
    json_t *request = json_pack("{ss}", "op", op);
    const double usual =
        text_has_word("list properties release", op) ? PROBE_SECONDS : PHASE_SECONDS;
    field_set_real(request, "timeout", job->request->timeout > 0 ? job->request->timeout : usual);
    if (device)
        json_object_set_new(request, "device", device_to_json(device));
    if (task) {
        field_set_text(request, "workload", task->workload->name);
        json_object_set(request, "problem", task->problem);
        json_object_set(request, "input", task->input);
        field_set_size(request, "seed", job->request->seed);
        field_set_size(request, "samples", job->request->samples);
    }
    return request;
}

static struct store *open_store(struct job *job, bool to_write, struct error *err) {
    if (!job->store) {
        char *path = store_path(job->request->db);
        job->store = store_open(path, to_write, err);
        free(path);
    }
    return job->store;
}

struct store *job_need_store(struct job *job, bool to_write) {
    return job->error.kind ? NULL : open_store(job, to_write, &job->error);
}

static void give_up_store(struct job *job, bool to_write, const struct error *err) {
    job_note(job, "%s%s", err->message, to_write ? ". Results are shown, but not stored" : "");
    job->store_failed = true;
    job->found_failure |= to_write;
}

struct store *job_try_store(struct job *job, bool to_write) {
    struct error err = {0};
    if (!job->store_failed && !open_store(job, to_write, &err))
        give_up_store(job, to_write, &err);
    return job->store;
}

void job_save(struct job *job, struct run *run, const json_t *trials) {
    struct error err = {0};
    if (!job->request->no_store && !job->store_failed && job_try_store(job, true) &&
        !store_save(job->store, run, trials, &err))
        give_up_store(job, true, &err);
}

void job_add_run(struct job *job, const struct run *run) {
    json_array_append_new(job_array(job, "runs"), run_to_json(run));
    job->found_wrong |= run->status == STATUS_WRONG;
    job->found_failure |= run->status != STATUS_OK && run->status != STATUS_SKIPPED;
}

json_t *job_load_runs(struct job *job, const char *selector, enum detail detail) {
    json_t *ids =
        job->store && !job->error.kind ? store_select(job->store, selector, &job->error) : NULL;
    json_t *runs = json_array();
    FOR_EACH_ITEM (id, ids)
        json_array_append_new(runs,
                              store_load(job->store, json_integer_value(id), detail, &job->error));
    json_decref(ids);
    if (!job->error.kind)
        return runs;
    json_decref(runs);
    return NULL;
}

bool job_lists_runs(struct job *job) {
    job_array(job, "runs");
    return false;
}

void job_load_arguments(struct job *job, enum detail detail) {
    for (size_t i = 0; job_argument(job, i) && job_need_store(job, false); i++) {
        json_t *runs = job_load_runs(job, job_argument(job, i), detail);
        json_array_extend(job_array(job, "runs"), runs);
        json_decref(runs);
    }
}

struct label task_source_hash(const struct task *task) {
    const char *own = field_text(task->input, "source_hash");
    return *own ? label_of("%s", own) : kernels_source_hash(task->workload->name);
}

void job_start_run(const struct job *job, struct run *run, const char *kind,
                   const struct task *task, const struct device *device) {
    run_start(run, kind, task->workload->name, task->problem, device);
    run->seed = job->request->seed;
    TEXT_COPY(run->source_hash, task_source_hash(task).text);
    json_array_extend(run->tags, job->request->tags);
    json_object_set(run->more, "input", task->input);
    field_set_text(run->more, "rate_unit", task->workload->cost(task->problem).rate_unit);
}
