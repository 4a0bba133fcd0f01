// `run` and `tune`: works through the agenda, tuning and measuring as asked.
#include "base/mem.h"
#include "jobs/measuring.h"
#include "jobs/tuning.h"

enum stage { STAGE_PLAN, STAGE_NEXT, STAGE_TUNE, STAGE_START, STAGE_MEASURE, STAGE_RELEASE };

struct runner {
    enum stage stage;
    struct agenda agenda;
    size_t at, repeats;
    struct tuning *tuning;
    json_t *fresh; // the good tuning of the item in hand
    struct measuring measuring;
    struct worker *worker;
};

static bool only_tunes(const struct job *job) {
    return job->kind == &JOB_TUNE;
}

static bool begin(struct job *job) {
    const struct request *request = job->request;
    job_array(job, "runs");
    const int sources =
        (request->params || request->params_from) + request->defaults + (request->tune_first > 0);
    if (sources > 1)
        error_set(&job->error, ERROR_USAGE,
                  "--defaults, --tune and given parameters exclude each other");
    if (job->error.kind || !tuning_check(job) ||
        (!request->replay && !agenda_check(job, only_tunes(job))))
        return false;
    return tuning_needs_device(job);
}

static void plan(struct job *job, struct runner *runner) {
    if (job->request->replay)
        runner->tuning = tuning_start_replay(job);
    else if (job->request->count)
        tuning_count(job, &runner->agenda);
    else if (agenda_make(job, &runner->agenda, only_tunes(job)))
        job_try_store(job, !job->request->no_store);
    runner->stage = runner->tuning ? STAGE_TUNE : STAGE_NEXT;
    job->progress.total = runner->agenda.count;
}

static void start_item(struct job *job, struct runner *runner) {
    const struct item *item = &runner->agenda.items[runner->at];
    const char *name = item->task.workload->name;
    job->progress = (struct progress){
        .phase = "",
        .done = runner->at,
        .total = runner->agenda.count,
        .title = label_of("%s %s", name, workload_describe(name, item->task.problem).text)};
    runner->repeats = 0;
    if (item->task.workload->tunable && (only_tunes(job) || job->request->tune_first > 0))
        runner->tuning = tuning_start(job, item);
    runner->stage = runner->tuning ? STAGE_TUNE : STAGE_START;
}

static void next_item(struct runner *runner) {
    json_decref(runner->fresh);
    runner->fresh = NULL;
    runner->at++;
    runner->stage = STAGE_NEXT;
}

static void after_tuning(struct job *job, struct runner *runner) {
    const json_t *runs = job_array(job, "runs");
    json_t *last = json_array_get(runs, json_array_size(runs) - 1);
    tuning_free(runner->tuning);
    runner->tuning = NULL;
    job->progress.tuning = false;
    runner->fresh = status_of(last) == STATUS_OK ? json_incref(last) : NULL;
    if (only_tunes(job) || status_of(last) == STATUS_SKIPPED)
        next_item(runner);
    else
        runner->stage = STAGE_START;
}

static void after_release(struct job *job, struct runner *runner) {
    worker_free(runner->worker);
    runner->worker = NULL;
    if (runner->repeats < job->request->repeat)
        runner->stage = STAGE_START;
    else
        next_item(runner);
}

// Every run has a worker of its own, but for the figures of one `peak`, which share theirs.
static void after_run(struct job *job, struct runner *runner) {
    const struct item *item = &runner->agenda.items[runner->at];
    runner->repeats++;
    if (!item->task.workload->tunable && job->request->repeat < 2 &&
        runner->at + 1 < runner->agenda.count && item[1].device == item->device &&
        item[1].task.workload == item->task.workload) {
        next_item(runner);
    } else if (worker_is_alive(runner->worker) && !job->cancelled) {
        worker_ask(runner->worker, job_request(job, "release", NULL, NULL));
        runner->stage = STAGE_RELEASE;
    } else {
        after_release(job, runner);
    }
}

static void judge_skips(struct job *job, const struct runner *runner) {
    bool all_skipped = runner->agenda.count > 0;
    FOR_EACH_ITEM (run, job_array(job, "runs"))
        all_skipped &= status_of(run) == STATUS_SKIPPED;
    job->found_failure |= all_skipped;
}

static bool step(struct job *job) {
    struct runner *runner = job->state;
    if (job->cancelled && runner->stage != STAGE_TUNE && runner->stage != STAGE_MEASURE)
        return true;
    switch (runner->stage) {
    case STAGE_PLAN:
        if (agenda_inspect(job, &runner->agenda) && !job->error.kind)
            plan(job, runner);
        break;
    case STAGE_NEXT:
        if (runner->at >= runner->agenda.count) {
            judge_skips(job, runner);
            return true;
        }
        start_item(job, runner);
        break;
    case STAGE_TUNE:
        if (tuning_step(runner->tuning))
            after_tuning(job, runner);
        break;
    case STAGE_START: {
        const struct item *item = &runner->agenda.items[runner->at];
        if (!runner->worker)
            runner->worker = worker_create(job->crew, item->device->icd);
        runner->stage = STAGE_MEASURE;
        if (measuring_start(job, &runner->measuring, item, runner->fresh, runner->worker))
            after_run(job, runner);
        break;
    }
    case STAGE_MEASURE:
        if (measuring_step(job, &runner->measuring, runner->worker))
            after_run(job, runner);
        break;
    case STAGE_RELEASE: {
        json_t *reply = worker_poll(runner->worker);
        TEXT_COPY(job->progress.phase, "release");
        if (reply && status_of(reply) != STATUS_OK)
            job_note(job, "the results stand, but afterwards %s", field_text(reply, "message"));
        if (reply)
            after_release(job, runner);
        json_decref(reply);
    }
    }
    return false;
}

static void release(struct job *job) {
    struct runner *runner = job->state;
    tuning_free(runner->tuning);
    json_decref(runner->fresh);
    agenda_release(&runner->agenda);
}

const struct job_kind JOB_RUN = {sizeof(struct runner), begin, step, release};
const struct job_kind JOB_TUNE = {sizeof(struct runner), begin, step, release};
