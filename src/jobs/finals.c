// The end of a tuning. The leaders, the default and the stored tuning are verified on real values
// and timed again in turn; the best of them must then also be right on awkward shapes.
#include "base/mem.h"
#include "base/stats.h"
#include "jobs/tuning_state.h"

#include <math.h>

enum { LEADERS = 4 };

static void enter(struct tuning *tuning, json_t *params) {
    for (size_t i = 0; i < tuning->finalist_count; i++)
        if (json_equal(tuning->finalists[i].params, params))
            return;
    for (size_t i = 0; i < tuning->trial_count; i++)
        if (tuning->trials[i].status != STATUS_OK && json_equal(tuning->trials[i].params, params))
            return;
    if (params)
        *MEM_PUSH(tuning->finalists, tuning->finalist_count) =
            (struct finalist){.params = json_incref(params),
                              .is_default = json_equal(params, tuning->default_params),
                              .is_incumbent = json_equal(params, tuning->incumbent)};
}

static void enter_leaders(struct tuning *tuning) {
    double *times = mem_alloc(tuning->trial_count, sizeof *times);
    size_t *order = mem_alloc(tuning->trial_count, sizeof *order);
    for (size_t i = 0; i < tuning->trial_count; i++)
        times[i] = tuning->trials[i].status == STATUS_OK ? tuning->trials[i].median_ms : INFINITY;
    stats_order(times, tuning->trial_count, order);
    for (size_t i = 0; i < MIN(tuning->trial_count, LEADERS); i++)
        if (isfinite(times[order[i]]) && times[order[i]] <= 1.25 * times[order[0]])
            enter(tuning, tuning->trials[order[i]].params);
    free(times);
    free(order);
}

static void release_finalist(struct finalist *finalist) {
    json_decref(finalist->params);
    json_decref(finalist->rounds);
    json_decref(finalist->verdict);
}

void finals_release(struct tuning *tuning) {
    for (size_t i = 0; i < tuning->finalist_count; i++)
        release_finalist(&tuning->finalists[i]);
    free(tuning->finalists);
}

static void ask(struct tuning *tuning, json_t *request) {
    struct lane *lane = tuning->lanes;
    lane->checking = true; // this is no trial in flight
    if (!lane->worker)
        lane->worker = worker_create(tuning->job->crew, tuning->item->device->icd);
    worker_ask(lane->worker, request);
}

static void start_race(struct tuning *tuning) {
    enter_leaders(tuning);
    if (!tuning->finalist_count) {
        tuning_stop(tuning, STATUS_FAILED, "no configuration that was tried is valid");
        return;
    }
    json_t *request = job_request(tuning->job, "race", tuning->item->device, &tuning->item->task);
    json_t *candidates = json_array();
    for (size_t i = 0; i < tuning->finalist_count; i++)
        json_array_append(candidates, tuning->finalists[i].params);
    json_object_set_new(request, "candidates", candidates);
    tuning->stage = TUNING_RACE;
    ask(tuning, request);
}

// Recorded times cannot be taken again.
static void end_replay(struct tuning *tuning) {
    enter_leaders(tuning);
    if (!tuning->finalist_count) {
        tuning_stop(tuning, STATUS_FAILED, "no configuration that was tried is valid");
        return;
    }
    tuning->run.params = json_incref(tuning->finalists[0].params);
    tuning->run.median_ms = tuning->best_ms;
    field_set_real(tuning->settings, "recorded_best_ms", tuning->recorded.best_ms);
    field_set_real(tuning->settings, "score", tuning->recorded.best_ms / tuning->best_ms);
    tuning_stop(tuning, STATUS_OK, "");
}

void finals_start(struct tuning *tuning) {
    if (!tuning->item) {
        end_replay(tuning);
        return;
    }
    for (size_t i = 1; i < tuning->lane_count; i++) {
        worker_free(tuning->lanes[i].worker);
        tuning->lanes[i].worker = NULL;
    }
    if (tuning->best_ms > 0) {
        enter(tuning, tuning->incumbent);
        enter(tuning, tuning->default_params);
    }
    start_race(tuning);
}

// Its trial takes the failure, so that it does not enter again; the others race anew.
static void disqualify(struct tuning *tuning, size_t index, const json_t *reply,
                       const char *where) {
    struct finalist *finalist = &tuning->finalists[index];
    const char *message = field_text(reply, "message");
    job_note(tuning->job, "%s is out: %s, %s", field_label(finalist->params).text, where, message);
    for (size_t i = 0; i < tuning->trial_count; i++) {
        struct trial *trial = &tuning->trials[i];
        if (!json_equal(trial->params, finalist->params))
            continue;
        trial->status = status_of(reply);
        trial->median_ms = NAN;
        json_decref(trial->message);
        trial->message = json_sprintf("%s, %s", where, message);
        json_object_set_new(tuning->unsaved, label_of("%zu", i).text, trial_to_json(trial));
    }
    release_finalist(finalist);
    memmove(finalist, finalist + 1, (--tuning->finalist_count - index) * sizeof *finalist);
    start_race(tuning);
}

// Whether the paired rounds cannot tell two finalists apart, or they differ by under half a
// percent.
static bool is_tie(const struct finalist *a, const struct finalist *b) {
    size_t count, other;
    double *ratios = field_reals(a->rounds, &count), *theirs = field_reals(b->rounds, &other);
    count = MIN(count, other);
    for (size_t i = 0; i < count; i++)
        ratios[i] = log(ratios[i] / theirs[i]);
    const double margin =
        stats_t95((double)count - 1) * sqrt(stats_variance(ratios, count) / (double)count);
    const bool tie = fabs(stats_mean(ratios, count)) <= fmax(margin, 0.005);
    free(ratios);
    free(theirs);
    return tie;
}

static int by_time(const void *left, const void *right) {
    const double a = ((const struct finalist *)left)->median_ms,
                 b = ((const struct finalist *)right)->median_ms;
    return (a > b) - (a < b);
}

static void rank(struct tuning *tuning, const json_t *reply) {
    struct finalist *finalists = tuning->finalists;
    for (size_t i = 0; i < tuning->finalist_count; i++) {
        json_decref(finalists[i].rounds);
        json_decref(finalists[i].verdict);
        finalists[i].rounds = json_incref(json_array_get(json_object_get(reply, "rounds_ms"), i));
        finalists[i].verdict = json_incref(json_array_get(json_object_get(reply, "verdicts"), i));
        finalists[i].median_ms = field_median(finalists[i].rounds);
    }
    qsort(finalists, tuning->finalist_count, sizeof *finalists, by_time);
    // Noise must not unseat the stored tuning.
    for (size_t i = 1; i < tuning->finalist_count; i++)
        if (finalists[i].is_incumbent && is_tie(&finalists[0], &finalists[i])) {
            const struct finalist incumbent = finalists[i];
            memmove(finalists + 1, finalists, i * sizeof *finalists);
            finalists[0] = incumbent;
        }
    TEXT_COPY(tuning->run.clock, field_text(reply, "clock"));
}

static void crown(struct tuning *tuning) {
    const struct finalist *winner = tuning->finalists;
    json_t *record =
        json_pack("{sOsfsOsss[]}", "params", winner->params, "median_ms", winner->median_ms,
                  "samples_ms", winner->rounds, "params_from", "tuned", "finalists");
    json_object_update(record, winner->verdict);
    for (const struct finalist *at = winner; at < winner + tuning->finalist_count; at++) {
        json_array_append_new(json_object_get(record, "finalists"),
                              json_pack("{sOsfsbsbsb}", "params", at->params, "median_ms",
                                        at->median_ms, "default", at->is_default, "incumbent",
                                        at->is_incumbent, "tie",
                                        at != winner && is_tie(winner, at)));
        if (at->is_default)
            field_set_real(record, "gain", at->median_ms / winner->median_ms);
    }
    run_merge(&tuning->run, record);
    json_decref(record);
    tuning_stop(tuning, STATUS_OK, "");
}

static void next_odd_shape(struct tuning *tuning) {
    struct task task = task_copy(&tuning->item->task);
    if (task.workload->make_odd && task.workload->make_odd(&task, tuning->odd_shape++)) {
        json_t *request = job_request(tuning->job, "verify", tuning->item->device, &task);
        json_object_set(request, "params", tuning->finalists[0].params);
        tuning->stage = TUNING_ODD_SHAPES;
        ask(tuning, request);
    } else {
        crown(tuning);
    }
    task_release(&task);
}

void finals_step(struct tuning *tuning) {
    json_t *reply = worker_poll(tuning->lanes[0].worker);
    const bool racing = tuning->stage == TUNING_RACE;
    TEXT_COPY(tuning->job->progress.phase, racing ? "finals" : "odd shapes");
    if (!reply)
        return;
    const json_t *item = json_object_get(reply, "item");
    if (status_of(reply) == STATUS_OK && racing) {
        rank(tuning, reply);
        tuning->odd_shape = 0;
    }
    if (status_of(reply) == STATUS_OK)
        next_odd_shape(tuning);
    else if (!racing)
        disqualify(tuning, 0, reply, "on an odd shape");
    else if (json_is_integer(item) && (size_t)json_integer_value(item) < tuning->finalist_count)
        disqualify(tuning, (size_t)json_integer_value(item), reply, "in the finals");
    else
        tuning_stop(tuning, STATUS_FAILED, field_text(reply, "message"));
    json_decref(reply);
}
