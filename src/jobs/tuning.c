// Setting a tuning up from the request, its problem and any earlier runs, and ending it.
#include "base/clock.h"
#include "base/mem.h"
#include "base/parallel.h"
#include "jobs/choice.h"
#include "jobs/rates.h"
#include "jobs/tuning_state.h"
#include "model/params.h"

#include <math.h>

enum { USUAL_BUDGET_S = 30, USUAL_REPLAY_TRIALS = 100, USUAL_LANES = 16 };

static bool read_shard(const char *text, json_t *settings, struct error *err) {
    char *end;
    const uint64_t shard = strtoull(text, &end, 10);
    const uint64_t shards = *end == '/' ? strtoull(end + 1, &end, 10) : 0;
    if (*end || shard < 1 || shard > shards || shards > 10000)
        return FAIL(err, ERROR_USAGE,
                    "--shard '%s' is not K/N with K from 1 to N, and N up to 10000", text);
    field_set_size(settings, "shard", shard);
    field_set_size(settings, "shards", shards);
    return true;
}

static struct search_params search_params_of(const json_t *settings, uint64_t seed) {
    return (struct search_params){.strategy = field_text_or(settings, "strategy", NULL),
                                  .model = field_text_or(settings, "model", NULL),
                                  .settings = json_object_get(settings, "settings"),
                                  .seed = seed,
                                  .shard = MAX(field_size(settings, "shard"), 1) - 1,
                                  .shards = field_size(settings, "shards")};
}

// Lays the request over `settings`, which holds what a problem file or an earlier run asked for.
static bool apply_request(const struct request *request, json_t *settings, struct error *err) {
    if (request->strategy && !field_is(settings, "strategy", request->strategy))
        json_object_del(settings, "settings");
    if (request->strategy || !*field_text(settings, "strategy"))
        field_set_text(settings, "strategy", request->strategy ? request->strategy : "auto");
    if (request->model)
        field_set_text(settings, "model", request->model);
    if (request->search &&
        json_object_set_new(settings, "settings", params_parse(request->search, err)) != 0) {
        error_prefix(err, "--search");
        return false;
    }
    double fraction;
    const struct search_params params = search_params_of(settings, 0);
    if (!search_check(&params, &fraction, err) ||
        (request->shard && !read_shard(request->shard, settings, err)))
        return false;
    if (request->fraction > 1)
        return FAIL(err, ERROR_USAGE, "--fraction must be above 0 and at most 1");
    // A limit from the user replaces all the others.
    const double budget = fmax(request->budget, request->tune_first);
    if (budget > 0 || request->trials || request->fraction > 0 ||
        (request->search && fraction > 0)) {
        fraction = request->fraction > 0 ? request->fraction : request->search ? fraction : 0;
        field_set_real(settings, "budget_s", budget > 0 ? budget : NAN);
        field_set_real(settings, "most_trials", request->trials ? (double)request->trials : NAN);
        field_set_real(settings, "fraction", fraction > 0 ? fraction : NAN);
    } else if (fraction > 0) {
        field_set_real(settings, "fraction", fraction);
    }
    return true;
}

bool tuning_check(struct job *job) {
    const struct request *request = job->request;
    if (request->jobs > MOST_LANES)
        return FAIL(&job->error, ERROR_USAGE, "--jobs must be from 1 to %d", MOST_LANES);
    if (request->replay && (job_argument(job, 0) || request->resume))
        return FAIL(&job->error, ERROR_USAGE,
                    "--replay searches its file alone; it takes no workload and no --resume");
    if (request->resume && (json_object_size(request->options) || request->shard))
        return FAIL(&job->error, ERROR_USAGE,
                    "--resume goes on with the stored problem and shard; they cannot be changed");
    if (request->count && !request->replay && json_array_size(request->arguments) != 1)
        return FAIL(&job->error, ERROR_USAGE, "--count needs exactly one workload or problem file");
    // Without --strategy, the settings may belong to one that a problem file or an earlier run
    // names.
    struct request own = *request;
    own.search = request->strategy ? request->search : NULL;
    json_t *settings = json_object();
    const bool ok = apply_request(&own, settings, &job->error);
    json_decref(settings);
    return ok;
}

bool tuning_needs_device(const struct job *job) {
    return !job->request->replay && !(job->request->count && !workload_find(job_argument(job, 0)));
}

static void set_size(json_t *object, const struct space *space) {
    json_object_set_new(object, "configurations",
                        space->size < 0x1p53 ? json_integer((json_int_t)space->size)
                                             : field_new_real(space->size));
    field_set_flag(object, "exact", space->size_is_exact);
}

void tuning_count(struct job *job, struct agenda *agenda) {
    static const struct device NO_DEVICE = {0};
    struct space space = {0};
    struct point point;
    if (tuning_needs_device(job))
        agenda_make(job, agenda, true);
    else
        agenda_add(job, agenda, job_argument(job, 0), &NO_DEVICE);
    if (agenda->count &&
        task_space(&agenda->items[0].task, agenda->items[0].device, SPACE_TO_SEARCH, NULL, &space,
                   &point, &job->error) &&
        space_count(&space, &job->error))
        set_size(job->result, &space);
    json_object_del(job->result, "runs");
    space_release(&space);
    agenda_release(agenda);
}

static struct tuning *create(struct job *job, const struct item *item) {
    struct tuning *tuning = mem_alloc(1, sizeof *tuning);
    *tuning = (struct tuning){.job = job,
                              .item = item,
                              .settings = json_object(),
                              .best_ms = NAN,
                              .first = json_array(),
                              .suspects = json_array(),
                              .unsaved = json_object(),
                              .started = clock_now()};
    return tuning;
}

static bool start_search(struct tuning *tuning, struct error *err) {
    json_t *settings = tuning->settings;
    json_object_set(tuning->run.more, "search", settings);
    json_decref(tuning->job->live);
    tuning->job->live = run_to_json(&tuning->run);
    json_object_set_new(tuning->job->live, "trials", json_array());
    if (!apply_request(tuning->job->request, settings, err) || !space_count(&tuning->space, err))
        return false;
    set_size(settings, &tuning->space);
    const double own_size = tuning->space.size / fmax(field_real(settings, "shards"), 1);
    tuning->budget_s = fmin(field_real(settings, "budget_s"), INFINITY);
    tuning->most_trials = fmin(fmin(field_real(settings, "most_trials"),
                                    ceil(field_real(settings, "fraction") * own_size)),
                               INFINITY);
    if (isinf(tuning->budget_s) && isinf(tuning->most_trials) &&
        !field_is(settings, "strategy", "full")) {
        tuning->budget_s = tuning->item ? USUAL_BUDGET_S : INFINITY;
        tuning->most_trials = tuning->item ? INFINITY : USUAL_REPLAY_TRIALS;
    }
    const struct search_params params =
        search_params_of(settings, tuning->run.seed + field_size(settings, "shard"));
    tuning->search = search_create(&tuning->space, &params, err);
    return tuning->search != NULL;
}

static size_t lanes_for(const struct tuning *tuning) {
    if (tuning->job->request->jobs)
        return tuning->job->request->jobs;
    double lanes = (double)MIN(parallel_cores(), USUAL_LANES);
    // Each lane holds the inputs, a kernel's own buffers, and a compiler.
    const struct device *device = tuning->item->device;
    const double footprint =
        1.5 * tuning->item->task.workload->cost(tuning->item->task.problem).footprint;
    lanes = fmin(lanes, 0.7 * (double)device->global_bytes / (footprint + 5e8));
    lanes = fmin(lanes, 0.7 * (double)mem_host_available() /
                            ((device->host_memory ? footprint : 0) + 1e9));
    return (size_t)fmax(lanes, 1);
}

// One earlier run goes on with its settings. Several, such as shards, are joined, and search
// further only if they are given a limit.
static void inherit(struct tuning *tuning) {
    const struct request *request = tuning->job->request;
    const json_t *earlier = tuning->item->earlier, *first = json_array_get(earlier, 0);
    const bool new_limit = request->budget > 0 || request->trials || request->fraction > 0;
    choice_keep_baseline(&tuning->item->task, first);
    if (json_array_size(earlier) == 1) {
        json_object_update(tuning->settings, json_object_get(first, "search"));

        tuning->run.seed = field_size(first, "seed");

        json_array_extend(tuning->run.tags, json_object_get(first, "tags"));
        tuning->earlier_s = fmax(field_real(tuning->settings, "elapsed_s"), 0);
        return;
    }
    json_t *joined = json_array();
    FOR_EACH_ITEM (run, earlier)
        json_array_append(joined, json_object_get(run, "id"));
    json_object_set_new(tuning->settings, "joined", joined);
    tuning->searched = !new_limit;
}

// An unfinished run goes on under its own id. A finished one stays as it is, so that its winner is
// not lost if this one does not finish.
static void take_over_record(struct tuning *tuning) {
    const json_t *first = json_array_get(tuning->item->earlier, 0);
    if (json_array_size(tuning->item->earlier) != 1 || status_of(first) == STATUS_OK)
        return;
    TEXT_COPY(tuning->run.uid, field_text(first, "uid"));
    TEXT_COPY(tuning->run.started, field_text(first, "started"));
}

static void queue_first(struct tuning *tuning, json_t *params) {
    struct point point;
    struct error outside; // of the searched space; the finals still time it
    if (params && space_find(&tuning->space, params, &point, &outside) &&
        search_in_shard(tuning->search, &point) && search_claim(tuning->search, &point))
        json_array_append(tuning->first, params);
}

static bool prepare(struct tuning *tuning, struct error *err) {
    struct job *job = tuning->job;
    const struct item *item = tuning->item;
    struct point initial;
    if (item->earlier)
        inherit(tuning);
    else
        json_object_update(tuning->settings, json_object_get(item->task.input, "search"));
    if (!task_fits(&item->task, item->device, err) ||
        !task_space(&item->task, item->device, SPACE_TO_SEARCH, NULL, &tuning->space, &initial,
                    err) ||
        !start_search(tuning, err))
        return false;
    FOR_EACH_ITEM (run, item->earlier)
        trials_adopt(tuning, json_object_get(run, "trials"));
    // A budget given with --resume is more time, not a new total.
    if (job->request->budget > 0)
        field_set_real(tuning->settings, "budget_s", tuning->budget_s += tuning->earlier_s);

    tuning->default_params = task_params(&item->task, item->device, NULL, err);
    json_t *stored = choice_find_tuning(job, &item->task, item->device);
    tuning->incumbent = json_incref(json_object_get(stored, "params"));
    json_decref(stored);
    if (!field_is(tuning->settings, "strategy", "full")) {
        json_t *params = space_params(&tuning->space, &initial);
        queue_first(tuning, params);
        queue_first(tuning, tuning->incumbent);
        json_decref(params);
    }
    tuning->lane_count = lanes_for(tuning);
    field_set_size(tuning->settings, "jobs", tuning->lane_count);
    return !err->kind;
}

struct tuning *tuning_start(struct job *job, const struct item *item) {
    struct tuning *tuning = create(job, item);
    struct error err = {0};
    job_start_run(job, &tuning->run, "tune", &item->task, item->device);
    tuning->run.status = STATUS_INTERRUPTED; // which is what a killed tuning leaves behind
    if (prepare(tuning, &err))
        take_over_record(tuning);
    else
        tuning_stop(tuning, status_from_error(&err), err.message);
    if (err.kind != ERROR_USAGE)
        return tuning;
    job->error = err;
    tuning_free(tuning);
    return NULL;
}

struct tuning *tuning_start_replay(struct job *job) {
    struct tuning *tuning = create(job, NULL);
    struct recorded *recorded = &tuning->recorded;
    if (recorded_read(job->request->replay, &tuning->space, recorded, &job->error)) {
        struct device device = {.index = -1, .duplicate_of = -1};
        TEXT_COPY(device.name, recorded->device.text);
        json_t *problem =
            json_pack("{so}", "recorded", field_new_text(basename(job->request->replay)));
        run_start(&tuning->run, "tune", recorded->kernel.text, problem, &device);
        json_decref(problem);
        TEXT_COPY(tuning->run.source, "replay");
        json_array_extend(tuning->run.tags, job->request->tags);
        tuning->run.seed = job->request->seed;
        job->progress.title = label_of("replay of %s", recorded->kernel.text);
        if (start_search(tuning, &job->error) && !job->request->count)
            return tuning;
        set_size(job->result, &tuning->space);
        json_object_del(job->result, "runs");
    }
    tuning_free(tuning);
    return NULL;
}

double tuning_elapsed(const struct tuning *tuning) {
    return tuning->earlier_s + clock_now() - tuning->started;
}

void tuning_stop(struct tuning *tuning, enum status status, const char *message) {
    tuning->run.status = status;
    TEXT_COPY(tuning->run.message, message);
    tuning->stage = TUNING_OVER;
}

bool tuning_step(struct tuning *tuning) {
    struct job *job = tuning->job;
    if (job->cancelled && tuning->stage != TUNING_OVER)
        tuning_stop(tuning, STATUS_INTERRUPTED,
                    "interrupted; `clscope tune --resume last` goes on");
    if (tuning->stage == TUNING_SEARCH && trials_step(tuning))
        finals_start(tuning);
    else if (tuning->stage == TUNING_RACE || tuning->stage == TUNING_ODD_SHAPES)
        finals_step(tuning);
    if (job->error.kind)
        tuning_stop(tuning, STATUS_FAILED, job->error.message);
    if (tuning->stage != TUNING_OVER)
        return false;
    trials_abandon(tuning, tuning->run.status == STATUS_INTERRUPTED);
    trials_summarise(tuning);
    if (tuning->item)
        rates_add(job, &tuning->run, &tuning->item->task);
    trials_save(tuning);
    job_add_run(job, &tuning->run);
    json_decref(job->live);
    job->live = NULL;
    return true;
}

void tuning_free(struct tuning *tuning) {
    if (!tuning)
        return;
    for (size_t i = 0; i < MOST_LANES; i++)
        worker_free(tuning->lanes[i].worker);
    for (size_t i = 0; i < tuning->trial_count; i++)
        trial_release(&tuning->trials[i]);
    finals_release(tuning);
    search_free(tuning->search);
    space_release(&tuning->space);
    recorded_release(&tuning->recorded);
    run_release(&tuning->run);
    json_t *owned[] = {tuning->settings, tuning->first,          tuning->suspects,
                       tuning->unsaved,  tuning->default_params, tuning->incumbent};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        json_decref(owned[i]);
    free(tuning->trials);
    free(tuning);
}
