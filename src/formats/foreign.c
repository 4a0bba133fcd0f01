// Other tools' results as runs of clscope's, and back.
#include "base/clock.h"
#include "base/mem.h"
#include "base/rng.h"
#include "formats/results_parts.h"
#include "tune/digest.h"

#include <inttypes.h>
#include <math.h>
#include <regex.h>
#include <sys/stat.h>
#include <time.h>

json_t *foreign_add_trial(struct reading *reading, json_t *trials, json_t *params,
                          enum status status, double ms) {
    if (status == STATUS_OK && !(ms >= 0 && ms < 1e19)) // old caches mark a failure with 1e20
        status = STATUS_FAILED;
    if (!reading->trials_left && !reading->err->kind)
        error_set(reading->err, ERROR_USAGE,
                  "more results than the limit of two million, or than the free memory holds");
    if (reading->err->kind) {
        json_decref(params);
        return NULL;
    }
    reading->trials_left--;
    json_t *trial = field_append_object(trials);
    json_object_set_new(trial, "params", params);
    field_set_text(trial, "status", status_name(status));
    field_set_real(trial, "median_ms", status == STATUS_OK ? ms : NAN);
    return trial;
}

// Time stamps in these files are in UTC. Without one, the file's own time stands in.
static struct label started_of(const char *stamp, const char *path) {
    struct tm parts = {0};
    const char *rest = stamp ? strptime(stamp, "%Y-%m-%d", &parts) : NULL;
    struct stat info;
    if (rest && *rest && strptime(rest + 1, "%H:%M:%S", &parts))
        return clock_stamp_at(timegm(&parts));
    return stat(path, &info) == 0 ? clock_stamp_at(info.st_mtime) : clock_stamp(0);
}

void foreign_add_run(struct reading *reading, struct foreign foreign) {
    struct device *device = &foreign.device;
    const uint64_t identity =
        hash_text(hash_text(hash_text(0, device->name), device->vendor), device->type);
    TEXT_COPY(device->model, device->name);
    device_set_id(device, identity);
    device->index = device->duplicate_of = -1;

    struct run run;
    run_start(&run, "tune", *foreign.workload ? foreign.workload : "unnamed", foreign.problem,
              device);
    *run.host = *run.version = '\0';
    TEXT_COPY(run.source, foreign.source);
    TEXT_COPY(run.started, started_of(foreign.started, reading->path).text);
    const json_t *best = NULL;
    // By content, so that a copy of the file, however it was saved or named, is the same run.
    uint64_t hash =
        field_hash(field_hash(hash_text(identity, foreign.source), foreign.problem), foreign.more);
    FOR_EACH_ITEM (trial, foreign.trials) {
        hash = field_hash(hash, trial);
        if (status_of(trial) == STATUS_OK && (!best || run_cost(trial) < run_cost(best)))
            best = trial;
    }
    TEXT_FORMAT(run.uid, "%016" PRIx64 "%016" PRIx64, hash, identity);
    run.params = json_incref(json_object_get(best, "params"));
    run.median_ms = field_real(best, "median_ms");
    run.status = best ? STATUS_OK : STATUS_FAILED;
    TEXT_COPY(run.params_from, "tuned");
    TEXT_COPY(run.message, best ? "" : "it records no valid configuration");
    json_object_set(run.more, "score", json_object_get(best, "score"));
    field_set_text(run.more, "method", foreign.method);
    json_object_update(run.more, foreign.more);
    digest_trials(run.more, foreign.trials, run.params);
    json_object_set_new(run.more, "trials", foreign.trials);
    json_array_append_new(reading->runs, run_to_json(&run));
    run_release(&run);
    json_decref(foreign.problem);
    json_decref(foreign.more);
}

struct label foreign_file_name(const struct reading *reading) {
    const char *name = basename(reading->path);
    return label_of("%.*s", (int)strcspn(name, "."), name);
}

char foreign_separator(const char *text, const char *pattern) {
    char start[2048];
    TEXT_COPY(start, text);
    regex_t compiled;
    regmatch_t found[2];
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_ICASE | REG_NEWLINE) != 0)
        return '\0';
    const char *separator =
        regexec(&compiled, start, COUNT_OF(found), found, 0) == 0 ? start + found[1].rm_so : "";
    regfree(&compiled);
    return *separator;
}

json_t *foreign_typed(const char *text) {
    json_t *number = json_loads(text, JSON_DECODE_ANY, NULL);
    if (json_is_number(number))
        return number;
    json_decref(number);
    return field_new_text(text);
}

double foreign_number(const json_t *object, const char *key) {
    char *end;
    const double number = strtod(field_text(object, key), &end);
    return *field_text(object, key) && !*end ? number : field_real(object, key);
}

json_t *foreign_trials_of(const json_t *run) {
    json_t *trials = json_array();
    if (!field_is(run, "kind", "tune") && json_is_object(json_object_get(run, "params")))
        json_array_append(trials, (json_t *)run);
    FOR_EACH_ITEM (trial, json_object_get(run, "trials"))
        if (status_of(trial) != STATUS_INTERRUPTED)
            json_array_append(trials, trial);
    return trials;
}

bool foreign_one_problem(const json_t *runs, const char *format, struct error *err) {
    const json_t *first = json_array_get(runs, 0);
    FOR_EACH_ITEM (run, runs)
        if (!run_same_problem(run, first) ||
            !field_is(json_object_get(run, "device"), "model",
                      field_text(json_object_get(first, "device"), "model")))
            return FAIL(err, ERROR_USAGE,
                        "a %s file holds one problem on one device, but runs %lld and %lld differ; "
                        "export one by its id",
                        format, (long long)field_int(first, "id"), (long long)field_int(run, "id"));
    return true;
}
