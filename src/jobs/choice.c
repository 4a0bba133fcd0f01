#include "jobs/choice.h"

#include "model/params.h"

#include <inttypes.h>
#include <math.h>

// Another problem's winner must be one that a search of this problem would try: the tiles of a
// large square are valid for a skinny matrix too, and a hundred times too slow.
static bool suits(struct space *spaces, const json_t *problem, const json_t *tuning) {
    struct point point;
    struct error unsuited;
    const bool exact = json_equal(problem, json_object_get(tuning, "problem"));
    return space_find(&spaces[exact ? SPACE_TO_RUN : SPACE_TO_SEARCH],
                      json_object_get(tuning, "params"), &point, &unsuited);
}

json_t *choice_find_tuning(struct job *job, const struct task *task, const struct device *device) {
    const struct label hash = task_source_hash(task), host = run_host_name();
    const struct run_filter filter = {.workload = task->workload->name,
                                      .kind = "tune",
                                      .status = "ok",
                                      .source = "clscope",
                                      .model = device->model,
                                      .platform = device->platform,
                                      .source_hash = hash.text,
                                      .limit = 2000};
    struct error err = {0};
    json_t *tunings = job->store ? store_list(job->store, &filter, &err) : NULL, *best = NULL;
    struct space spaces[2] = {{0}};
    struct point point;
    double nearest = INFINITY;
    if (json_array_size(tunings) &&
        task_space(task, device, SPACE_TO_RUN, NULL, &spaces[SPACE_TO_RUN], &point, &err) &&
        task_space(task, device, SPACE_TO_SEARCH, NULL, &spaces[SPACE_TO_SEARCH], &point, &err))
        FOR_EACH_ITEM (tuning, tunings) {
            // The newest wins a tie, since it was raced against the one before. That race was on
            // its own host, so this host's come first. A shard has seen only a part of the space.
            const double distance =
                task_distance(task->problem, json_object_get(tuning, "problem")) +
                (field_is(tuning, "host", host.text) ? 0 : 1e-9);
            if (distance < nearest && !field_size(json_object_get(tuning, "search"), "shards") &&
                suits(spaces, task->problem, tuning)) {
                nearest = distance;
                best = tuning;
            }
        }
    json_incref(best);
    json_decref(tunings);
    space_release(&spaces[SPACE_TO_RUN]);
    space_release(&spaces[SPACE_TO_SEARCH]);
    return best;
}

static json_t *params_of_run(struct job *job, const struct task *task, struct error *err) {
    json_t *runs = job_need_store(job, false)
                       ? job_load_runs(job, job->request->params_from, DETAIL_SUMMARY)
                       : NULL;
    json_t *params = NULL;
    FOR_EACH_ITEM (run, runs)
        if (field_is(run, "workload", task->workload->name) && field_is(run, "source", "clscope") &&
            json_is_object(json_object_get(run, "params")))
            params = json_object_get(run, "params");
    json_incref(params);
    if (!runs)
        *err = job->error;
    else if (!params)
        error_set(err, ERROR_USAGE, "'%s' has no parameters that clscope measured for %s",
                  job->request->params_from, task->workload->name);
    json_decref(runs);
    return params;
}

void choice_keep_baseline(const struct task *task, const json_t *tuning) {
    json_object_set(task->input, "baseline",
                    json_object_get(json_object_get(tuning, "input"), "baseline"));
}

static void use_tuning(struct job *job, struct run *run, const json_t *tuning) {
    const json_t *problem = json_object_get(tuning, "problem");
    const char *driver = field_text(json_object_get(tuning, "device"), "driver");
    const int64_t id = field_int(tuning, "id");
    struct label note =
        id ? label_of("from tuning %" PRId64, id) : label_of("from the tuning just made");
    if (!json_equal(problem, run->problem))
        note = label_of("%s, of the nearest problem: %s", note.text,
                        workload_describe(run->workload, problem).text);
    run->params = json_incref(json_object_get(tuning, "params"));
    TEXT_COPY(run->params_from, "tuned");
    field_set_text(run->more, "params_note", note.text);
    json_object_set(run->more, "tuning", json_object_get(tuning, "id"));
    if (!text_equal(driver, run->device.driver))
        job_note(job,
                 "%s was tuned under driver %s, and this is %s; `clscope tune %s` tunes it again",
                 run->workload, driver, run->device.driver, run->workload);
}

bool choice_make(struct job *job, struct run *run, const struct task *task, const json_t *fresh,
                 struct error *err) {
    const struct request *request = job->request;
    if (request->params || request->params_from) {
        json_t *given = request->params_from ? params_of_run(job, task, err) : json_object();
        if (given && request->params)
            json_object_update_new(given, params_parse(request->params, err));
        run->params = err->kind ? NULL : task_params(task, &run->device, given, err);
        json_decref(given);
        TEXT_COPY(run->params_from, "given");
        if (err->kind == ERROR_USAGE)
            error_prefix(err, request->params ? "--params" : "--params-from");
        return run->params != NULL;
    }
    json_t *stored =
        fresh || request->defaults ? NULL : choice_find_tuning(job, task, &run->device);
    if (fresh || stored) {
        use_tuning(job, run, fresh ? fresh : stored);
        choice_keep_baseline(task, fresh ? fresh : stored);
    } else {
        run->params = task_params(task, &run->device, NULL, err);
        TEXT_COPY(run->params_from, "default");
    }
    json_decref(stored);
    return run->params != NULL;
}
