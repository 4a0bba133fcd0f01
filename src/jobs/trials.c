// The search of a tuning: hands points to lanes, and stores each trial as it starts and as it ends.
#include "base/clock.h"
#include "base/mem.h"
#include "jobs/tuning_state.h"
#include "tune/digest.h"

#include <math.h>

// A trial is stored as interrupted before it starts, so that one which takes the machine down is
// known afterwards. It is then tried once more, last and alone; a second death convicts it.
enum { DEATHS_TO_CONVICT = 2 };

static void mark_unsaved(struct tuning *tuning, size_t number) {
    const struct trial *trial = &tuning->trials[number];
    json_object_set_new(tuning->unsaved, label_of("%zu", number).text,
                        trial->params ? trial_to_json(trial) : json_null());
}

void trials_save(struct tuning *tuning) {
    if (tuning->stage == TUNING_SEARCH)
        field_set_real(tuning->settings, "elapsed_s", tuning_elapsed(tuning));
    job_save(tuning->job, &tuning->run, tuning->unsaved);
    json_object_clear(tuning->unsaved);
    tuning->saved_at = clock_now();
}

static void count_ended(struct tuning *tuning, const struct trial *trial,
                        const struct point *point) {
    const bool ok = trial->status == STATUS_OK;
    search_tell(tuning->search, point, ok ? trial->median_ms : NAN);
    tuning->ended++;
    json_array_append_new(json_object_get(tuning->job->live, "trials"), trial_to_json(trial));
    if (ok) {
        tuning->best_ms = fmin(tuning->best_ms, trial->median_ms);
        tuning->slowest_ms = fmax(tuning->slowest_ms, trial->build_ms + trial->median_ms);
    }
}

void trials_adopt(struct tuning *tuning, const json_t *earlier_trials) {
    FOR_EACH_ITEM (earlier, earlier_trials) {
        struct point point;
        struct error outside;
        if (!space_find(&tuning->space, json_object_get(earlier, "params"), &point, &outside) ||
            !search_claim(tuning->search, &point))
            continue;
        struct trial *trial = MEM_PUSH(tuning->trials, tuning->trial_count);
        trial_from_json(trial, earlier);
        if (trial->status == STATUS_INTERRUPTED && trial->attempts >= DEATHS_TO_CONVICT) {
            trial->status = STATUS_CRASHED;
            json_decref(trial->message);
            trial->message =
                json_string("clscope or the machine went down twice during this trial");
        }
        if (trial->status == STATUS_INTERRUPTED)
            json_array_append_new(tuning->suspects, field_new_size(tuning->trial_count - 1));
        else
            count_ended(tuning, trial, &point);
    }
    // The trials are numbered anew, so every stored row is replaced.
    json_object_set_new(tuning->unsaved, "all", json_null());
    for (size_t i = 0; i < tuning->trial_count; i++)
        mark_unsaved(tuning, i);
}

static size_t in_flight(const struct tuning *tuning) {
    size_t count = 0;
    for (size_t i = 0; i < tuning->lane_count; i++)
        count += worker_is_busy(tuning->lanes[i].worker) && !tuning->lanes[i].checking;
    return count;
}

static double share_spent(const struct tuning *tuning) {
    const double own_size = tuning->space.size / fmax(field_real(tuning->settings, "shards"), 1);
    return fmax(tuning_elapsed(tuning) / tuning->budget_s,
                (double)tuning->ended / fmin(tuning->most_trials, own_size));
}

static size_t new_trial(struct tuning *tuning, const struct point *point) {
    *MEM_PUSH(tuning->trials, tuning->trial_count) =
        (struct trial){.params = space_params(&tuning->space, point),
                       .status = STATUS_INTERRUPTED,
                       .median_ms = NAN,
                       .build_ms = NAN,
                       .at_s = NAN};
    return tuning->trial_count - 1;
}

static bool next_of_search(struct tuning *tuning, struct point *point) {
    struct error unused;
    const double planned =
        (double)(tuning->ended + in_flight(tuning) + json_array_size(tuning->suspects));
    const bool spent = planned >= tuning->most_trials ||
                       (tuning_elapsed(tuning) >= tuning->budget_s && tuning->trial_count);
    if (tuning->searched || (spent && !tuning->predicting))
        return false;
    if (json_array_size(tuning->first)) {
        space_find(&tuning->space, json_array_get(tuning->first, 0), point, &unused);
        return json_array_remove(tuning->first, 0) == 0;
    }
    tuning->searched = !search_ask(tuning->search, share_spent(tuning), point);
    return !tuning->searched;
}

// Gives the lane its next trial, if there is one now.
static bool assign(struct tuning *tuning, struct lane *lane) {
    // Without a reference, the first configuration that runs is the baseline, so until one has run
    // they go one at a time.
    json_t *input = tuning->item->task.input;
    const bool seeks_baseline = json_object_get(input, "baseline") && isnan(tuning->best_ms);
    if (seeks_baseline && lane != tuning->lanes)
        return false;
    if (next_of_search(tuning, &lane->point)) {
        lane->trial = new_trial(tuning, &lane->point);
    } else if (!in_flight(tuning) && json_array_size(tuning->suspects) && lane == tuning->lanes) {
        struct error unused;
        lane->trial = (size_t)json_integer_value(json_array_get(tuning->suspects, 0));
        json_array_remove(tuning->suspects, 0);
        space_find(&tuning->space, tuning->trials[lane->trial].params, &lane->point, &unused);
    } else {
        return false;
    }
    if (seeks_baseline)
        json_object_set(input, "baseline", tuning->trials[lane->trial].params);
    tuning->trials[lane->trial].attempts++;
    mark_unsaved(tuning, lane->trial);
    return true;
}

static void launch(struct tuning *tuning, struct lane *lane) {
    const struct job *job = tuning->job;
    json_t *request = job_request(job, "trial", tuning->item->device, &tuning->item->task);
    json_object_set(request, "params", tuning->trials[lane->trial].params);
    field_set_real(request, "best_ms", tuning->best_ms);
    // A candidate that loops for ever need not be waited for much longer than the good ones took.
    if (job->request->timeout == 0 && tuning->slowest_ms > 0)
        field_set_real(request, "run_timeout", 5 + 10 * tuning->slowest_ms / 1e3);
    if (!lane->worker)
        lane->worker = worker_create(job->crew, tuning->item->device->icd);
    worker_ask(lane->worker, request);
}

static void end_trial(struct tuning *tuning, const struct lane *lane, const json_t *reply) {
    struct trial *trial = &tuning->trials[lane->trial];
    json_t *params = json_incref(trial->params);
    trial_release(trial);
    trial_from_json(trial, reply);
    json_decref(trial->params);
    trial->params = params;
    trial->at_s = tuning_elapsed(tuning);
    if (trial->status == STATUS_OK) { // a compiler's warnings would only fill the database
        json_decref(trial->log);
        trial->log = NULL;
    }
    mark_unsaved(tuning, lane->trial);
    count_ended(tuning, trial, &lane->point);
}

static void collect(struct tuning *tuning, struct lane *lane) {
    json_t *reply = lane->worker ? worker_poll(lane->worker) : NULL;
    if (!reply)
        return;
    struct error err;
    if (lane->checking && status_of(reply) != STATUS_OK) {
        error_set(&err, ERROR_FAILED,
                  "stopped: after trial %zu the device fails a known-good kernel (%s). Reset it or "
                  "reboot; `clscope tune --resume last` then goes on",
                  lane->trial + 1, field_text(reply, "message"));
        trials_abandon(tuning, true);
        tuning_stop(tuning, STATUS_FAILED, err.message);
    } else if (field_flag(reply, "bad_input")) {
        error_set(&tuning->job->error, ERROR_USAGE, "%s", field_text(reply, "message"));
    } else if (!lane->checking) {
        end_trial(tuning, lane, reply);
    }
    lane->checking = !lane->checking && !worker_is_alive(lane->worker) && !tuning->job->error.kind;
    if (lane->checking && lane->worker) {
        json_t *request = job_request(tuning->job, "check", tuning->item->device, NULL);
        field_set_text(request, "check", "result");
        // A short --timeout is for candidates that hang; a slow build here would end the tuning.
        field_set_real(request, "run_timeout", field_real(request, "timeout"));
        field_set_real(request, "timeout", fmax(field_real(request, "timeout"), 30));
        worker_ask(lane->worker, request);
    }
    json_decref(reply);
}

void trials_abandon(struct tuning *tuning, bool keep) {
    for (size_t i = 0; i < tuning->lane_count; i++) {
        struct lane *lane = &tuning->lanes[i];
        if (!worker_is_busy(lane->worker))
            continue;
        if (!lane->checking) {
            tuning->trials[lane->trial].attempts--; // this was no death
            if (!keep)
                trial_release(&tuning->trials[lane->trial]);
            mark_unsaved(tuning, lane->trial);
        }
        worker_free(lane->worker);
        *lane = (struct lane){0};
    }
}

// True while there is more to do.
static bool step_lanes(struct tuning *tuning) {
    for (size_t i = 0; i < tuning->lane_count && tuning->stage == TUNING_SEARCH; i++)
        collect(tuning, &tuning->lanes[i]);
    if (tuning->stage != TUNING_SEARCH || tuning->job->error.kind)
        return true;
    if (tuning_elapsed(tuning) >= tuning->budget_s && !tuning->predicting && tuning->best_ms > 0 &&
        !tuning->item->earlier)
        trials_abandon(tuning, false);
    bool busy = false;
    for (size_t i = 0; i < tuning->lane_count; i++) {
        struct lane *lane = &tuning->lanes[i];
        if (!worker_is_busy(lane->worker) && assign(tuning, lane)) {
            // A commit takes milliseconds, so quick trials share one; after a death, none is
            // risked.
            if (tuning->item->earlier || clock_now() > tuning->saved_at + 0.1)
                trials_save(tuning);
            launch(tuning, lane);
        }
        if (!busy && worker_is_busy(lane->worker))
            TEXT_COPY(tuning->job->progress.phase, worker_phase(lane->worker));
        busy |= worker_is_busy(lane->worker);
    }
    if (json_object_size(tuning->unsaved) && clock_now() > tuning->saved_at + 0.25)
        trials_save(tuning);
    return busy;
}

static bool step_replay(struct tuning *tuning) {
    struct lane lane = {0};
    for (const double until = clock_now() + 0.03; clock_now() < until;) {
        if (!next_of_search(tuning, &lane.point))
            return false;
        lane.trial = new_trial(tuning, &lane.point);
        json_t *reply = recorded_result(&tuning->recorded, &lane.point);
        end_trial(tuning, &lane, reply);
        json_decref(reply);
    }
    return true;
}

bool trials_step(struct tuning *tuning) {
    struct progress *progress = &tuning->job->progress;
    const bool more = tuning->item ? step_lanes(tuning) : step_replay(tuning);
    progress->tuning = true;
    progress->trials = tuning->ended;
    progress->best_ms = tuning->best_ms;
    progress->share = fmin(share_spent(tuning), 1);
    progress->seconds_left =
        progress->share > 0 ? tuning_elapsed(tuning) * (1 / progress->share - 1) : NAN;
    if (more)
        return false;
    if (!tuning->predicting)
        field_set_text(tuning->settings, "stopped",
                       tuning->searched                               ? "exhausted"
                       : (double)tuning->ended >= tuning->most_trials ? "trials"
                                                                      : "budget");
    json_t *fit = search_predict(tuning->search);
    if (!fit) {
        trials_save(tuning);
        return true;
    }
    json_object_set_new(tuning->settings, "fit", fit);
    tuning->predicting = true;
    tuning->searched = false;
    return false;
}

void trials_summarise(struct tuning *tuning) {
    json_t *trials = json_array();
    for (size_t i = 0; i < tuning->trial_count; i++)
        if (tuning->trials[i].params)
            json_array_append_new(trials, trial_to_json(&tuning->trials[i]));
    digest_trials(tuning->run.more, trials, tuning->run.params);
    json_object_set_new(tuning->run.more, "trials", trials);
}
