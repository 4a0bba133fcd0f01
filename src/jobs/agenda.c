#include "jobs/agenda.h"

#include "base/mem.h"
#include "base/spelling.h"

#include <unistd.h>

static const struct workload *workload_of(const char *what, struct error *err) {
    const struct workload *workload = workload_find(what);
    if (workload && workload != &WORKLOAD_CUSTOM)
        return workload;
    if (strpbrk(what, "./") || access(what, F_OK) == 0)
        return &WORKLOAD_CUSTOM;
    struct text names = {0};
    for (const struct workload *const *at = WORKLOADS; *at; at++)
        text_join(&names, " ", (*at)->name);
    error_set(err, ERROR_USAGE, "'%s' is neither a workload (%s) nor a file%s", what, names.data,
              spelling_hint(names.data, what, "").text);
    text_free(&names);
    return NULL;
}

// WHAT, or every built-in workload that the job can use.
static json_t *whats_of(const struct job *job, bool tuning) {
    json_t *whats = json_array();
    json_array_extend(whats, job->request->arguments);
    for (const struct workload *const *at = WORKLOADS; *at && !job_argument(job, 0); at++)
        if ((*at)->tunable || !tuning)
            json_array_append_new(whats, json_string((*at)->name));
    return whats;
}

static void check_option(struct job *job, const json_t *whats, const char *name) {
    bool known = false;
    FOR_EACH_ITEM (what, whats) {
        const struct workload *workload = workload_of(json_string_value(what), &job->error);
        known |= workload && (text_equal(name, "precision") ? workload->precisions != NULL
                                                            : workload_has_option(workload, name));
    }
    if (!known && !job->error.kind)
        error_set(&job->error, ERROR_USAGE, "--%s is no option of %s", name,
                  field_label(whats).text);
}

bool agenda_check(struct job *job, bool tuning) {
    const struct request *request = job->request;
    json_t *whats = whats_of(job, tuning);
    FOR_EACH_ITEM (what, whats) {
        const struct workload *workload = workload_of(json_string_value(what), &job->error);
        if (workload && !workload->tunable && (tuning || request->params || request->params_from))
            error_set(&job->error, ERROR_USAGE, "%s has no parameters to set or tune",
                      workload->name);
    }
    FOR_EACH_KEY (name, request->options)
        check_option(job, whats, name);
    const char *single = request->params                             ? "--params"
                         : json_object_get(request->options, "size") ? "--size"
                                                                     : NULL;
    if (single && json_array_size(whats) != 1 && !job->error.kind)
        error_set(&job->error, ERROR_USAGE,
                  "%s needs exactly one workload, as in `clscope run gemm %s ...`", single, single);
    FOR_EACH_ITEM (tag, request->tags)
        if (!job->error.kind)
            store_tag_is_valid(json_string_value(tag), &job->error);
    json_decref(whats);
    return !job->error.kind;
}

bool agenda_inspect(struct job *job, struct agenda *agenda) {
    for (const struct workload *const *at = WORKLOADS; *at && !agenda->inspector; at++) {
        const char *path = workload_file(*at, job->request->options);
        if (!path)
            continue;
        json_t *request = job_request(job, "inspect", NULL, NULL);
        field_set_text(request, "workload", (*at)->name);
        field_set_text(request, "path", path);
        job->progress =
            (struct progress){.title = label_of("Reading %s", basename(path)), .phase = "prepare"};
        agenda->inspector = worker_create(job->crew, NULL);
        worker_ask(agenda->inspector, request);
    }
    json_t *reply = agenda->inspector ? worker_poll(agenda->inspector) : NULL;
    if (!reply)
        return !agenda->inspector;
    if (status_of(reply) != STATUS_OK)
        error_set(&job->error, field_flag(reply, "bad_input") ? ERROR_USAGE : ERROR_FAILED, "%s",
                  field_text(reply, "message"));
    agenda->inspected = json_incref(json_object_get(reply, WORKLOAD_INSPECTED));
    json_decref(reply);
    worker_free(agenda->inspector);
    return true;
}

bool agenda_add(struct job *job, struct agenda *agenda, const char *what,
                const struct device *device) {
    const struct workload *workload = workload_of(what, &job->error);
    json_t *options = json_object();
    json_object_update(options, job->request->options);
    json_object_set(options, WORKLOAD_INSPECTED, agenda->inspected);
    field_set_text(options, "file", what);
    field_set_flag(options, "count", job->request->count);
    struct task *tasks = NULL;
    size_t count = 0;
    const bool ok =
        workload && workload_add_tasks(workload, options, device, &tasks, &count, &job->error);
    for (size_t i = 0; i < count; i++)
        *MEM_PUSH(agenda->items, agenda->count) = (struct item){.device = device, .task = tasks[i]};
    free(tasks);
    json_decref(options);
    return ok;
}

static bool is_of_model(const json_t *run, const char *model, const char *platform) {
    const json_t *device = json_object_get(run, "device");
    return field_is(device, "model", model) && field_is(device, "platform", platform);
}

static bool same_tuning(const json_t *a, const json_t *b) {
    const json_t *device = json_object_get(b, "device");
    return json_equal(json_object_get(a, "problem"), json_object_get(b, "problem")) &&
           field_is(a, "source_hash", field_text(b, "source_hash")) &&
           is_of_model(a, field_text(device, "model"), field_text(device, "platform"));
}

// The chosen device that a tuning can go on with: the same one, else one of its model.
static const struct device *device_for(struct job *job, const json_t *run) {
    const json_t *was = json_object_get(run, "device");
    const struct device *found = NULL;
    size_t count;
    size_t *chosen = listing_select(job, true, &count);
    for (size_t i = 0; i < count; i++) {
        const struct device *device = &job->listing.devices[chosen[i]];
        if (is_of_model(run, device->model, device->platform) &&
            (!found || field_is(was, "id", device->id)))
            found = device;
    }
    if (!found && !job->error.kind)
        error_set(&job->error, ERROR_FAILED,
                  "run %lld was tuned on %s (%s), and there is no such device here",
                  (long long)field_int(run, "id"), field_text(was, "name"),
                  field_text(was, "platform"));
    free(chosen);
    return found;
}

static void add_resumed(struct job *job, struct agenda *agenda, json_t *run) {
    for (size_t i = 0; i < agenda->count; i++)
        if (same_tuning(json_array_get(agenda->items[i].earlier, 0), run)) {
            json_array_append(agenda->items[i].earlier, run);
            return;
        }
    const struct device *device = device_for(job, run);
    const struct task stored = {workload_find(field_text(run, "workload")),
                                json_object_get(run, "problem"), json_object_get(run, "input")};
    if (!device || !stored.workload)
        return;
    // A problem file is read again, from where it was or where the user says it is now.
    const char *file =
        job_argument(job, 0) ? job_argument(job, 0) : field_text(stored.input, "file");
    if (stored.workload != &WORKLOAD_CUSTOM)
        *MEM_PUSH(agenda->items, agenda->count) =
            (struct item){.device = device, .task = task_copy(&stored)};
    else if (!agenda_add(job, agenda, file, device) || !agenda->count)
        return;
    struct item *item = &agenda->items[agenda->count - 1];
    item->earlier = json_pack("[O]", run);
    if (!field_is(run, "source_hash", task_source_hash(&item->task).text))
        error_set(&job->error, ERROR_USAGE,
                  "the kernel or its problem has changed since run %lld, so its "
                  "trials no longer hold; tune anew",
                  (long long)field_int(run, "id"));
}

static void make_resumed(struct job *job, struct agenda *agenda) {
    json_t *runs = job_need_store(job, !job->request->no_store)
                       ? job_load_runs(job, job->request->resume, DETAIL_WHOLE)
                       : NULL;
    FOR_EACH_ITEM (run, runs)
        if (field_is(run, "kind", "tune") && field_is(run, "source", "clscope") && !job->error.kind)
            add_resumed(job, agenda, run);
    if (!agenda->count && !job->error.kind)
        error_set(&job->error, ERROR_USAGE, "'%s' holds no tuning that clscope made",
                  job->request->resume);
    json_decref(runs);
}

bool agenda_make(struct job *job, struct agenda *agenda, bool tuning) {
    listing_warn(job);
    if (job->request->resume) {
        make_resumed(job, agenda);
        return !job->error.kind;
    }
    size_t count;
    size_t *chosen = listing_select(job, false, &count);
    json_t *whats = whats_of(job, tuning);
    for (size_t i = 0; i < count; i++)
        FOR_EACH_ITEM (what, whats)
            if (!job->error.kind)
                agenda_add(job, agenda, json_string_value(what), &job->listing.devices[chosen[i]]);
    json_decref(whats);
    free(chosen);
    return !job->error.kind;
}

void agenda_release(struct agenda *agenda) {
    for (size_t i = 0; i < agenda->count; i++) {
        task_release(&agenda->items[i].task);
        json_decref(agenda->items[i].earlier);
    }
    free(agenda->items);
    json_decref(agenda->inspected);
    *agenda = (struct agenda){0};
}
