#include "jobs/measuring.h"

#include "jobs/choice.h"
#include "jobs/rates.h"

// Every configuration of a workload that is not tuned, for the worker to choose among.
static json_t *all_candidates(const struct task *task, const struct device *device,
                              struct error *err) {
    struct space space;
    struct point point;
    json_t *candidates = json_array();
    if (task_space(task, device, SPACE_TO_SEARCH, NULL, &space, &point, err) &&
        space_count(&space, err))
        for (bool first = true; space_next(&space, &point, first); first = false)
            json_array_append_new(candidates, space_params(&space, &point));
    space_release(&space);
    return candidates;
}

static bool ask(struct job *job, struct measuring *measuring, const struct device *limits,
                struct worker *worker, struct error *err) {
    const struct task *task = &measuring->item->task;
    json_t *request = job_request(job, "run", measuring->item->device, task);

    if (task->workload->tunable)
        json_object_set(request, "params", measuring->run.params);
    else
        json_object_set_new(request, "candidates", all_candidates(task, limits, err));
    if (err->kind)
        json_decref(request);
    else
        worker_ask(worker, request);
    return !err->kind;
}

static bool finish(struct job *job, struct measuring *measuring) {
    struct run *run = &measuring->run;
    rates_add(job, run, &measuring->item->task);
    if (run->status != STATUS_INTERRUPTED && !job->error.kind) {
        job_save(job, run, NULL);
        job_add_run(job, run);
    }
    run_release(run);
    return true;
}

bool measuring_start(struct job *job, struct measuring *measuring, const struct item *item,
                     const json_t *fresh, struct worker *worker) {
    *measuring = (struct measuring){.item = item, .limits = *item->device};
    struct run *run = &measuring->run;
    struct error err = {0};
    job_start_run(job, run, "run", &item->task, item->device);
    TEXT_COPY(run->params_from, "default");
    if (task_fits(&item->task, item->device, &err) &&
        (!item->task.workload->tunable || choice_make(job, run, &item->task, fresh, &err)) &&
        ask(job, measuring, item->device, worker, &err))
        return false;
    if (err.kind == ERROR_USAGE)
        job->error = err;
    run->status = status_from_error(&err);
    TEXT_COPY(run->message, err.message);
    return finish(job, measuring);
}

// A built kernel can allow smaller work-groups than its device does, and inline PTX is found only
// by trying it. The defaults then step down.
static bool retry_smaller(struct job *job, struct measuring *measuring, const json_t *reply,
                          struct worker *worker) {
    struct run *run = &measuring->run;
    struct device *limits = &measuring->limits;
    const uint64_t group_limit = field_size(reply, "group_limit");
    if (text_equal(run->params_from, "given") || measuring->item->task.workload == &WORKLOAD_CUSTOM)
        return false;
    if (group_limit && group_limit < limits->max_group)
        limits->max_group = group_limit;
    else if (status_of(reply) == STATUS_BUILD_FAILED && limits->nvidia_arch >= 80)
        limits->nvidia_arch = limits->nvidia_arch == 90 ? 80 : 1;
    else
        return false;
    struct error err = {0};
    json_t *params = task_params(&measuring->item->task, limits, NULL, &err);
    if (!params)
        return false;

    json_decref(run->params);
    run->params = params;
    TEXT_COPY(run->params_from, "default");
    field_set_text(
        run->more, "params_note",
        label_of("after a first choice failed: %.100s", field_text(reply, "message")).text);
    return ask(job, measuring, limits, worker, &err);
}

bool measuring_step(struct job *job, struct measuring *measuring, struct worker *worker) {
    json_t *reply = worker_poll(worker);
    TEXT_COPY(job->progress.phase, worker_phase(worker));
    if (!reply && job->cancelled)
        measuring->run.status = STATUS_INTERRUPTED;
    if (!reply)
        return job->cancelled && finish(job, measuring);
    const bool again = retry_smaller(job, measuring, reply, worker);
    if (field_flag(reply, "bad_input"))
        error_set(&job->error, ERROR_USAGE, "%s", field_text(reply, "message"));
    json_object_del(reply, "item");
    if (!again)
        run_merge(&measuring->run, reply);
    json_decref(reply);
    return !again && finish(job, measuring);
}
