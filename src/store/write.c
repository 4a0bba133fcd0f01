#include "base/clock.h"
#include "store/sql.h"

#include <stdlib.h>

static int64_t batch_of(struct store *store, struct error *err) {
    if (!store->batch)
        store->batch = SQL(store, err, "INSERT INTO batches (created) VALUES (?) RETURNING id", "s",
                           clock_stamp(0).text);
    return store->batch;
}

static void save_trial(struct store *store, int64_t run, int64_t number, const json_t *trial,
                       struct error *err) {
    if (json_is_null(trial))
        SQL(store, err, "DELETE FROM trials WHERE run = ? AND number = ?", "ii", run, number);
    else
        SQL(store, err, "INSERT OR REPLACE INTO trials VALUES (?, ?, ?, ?, ?)", "iisfj", run,
            number, status_name(status_of(trial)), field_real(trial, "median_ms"), trial);
}

static void save_tags(struct store *store, int64_t id, const json_t *tags, struct error *err) {
    FOR_EACH_ITEM (tag, tags)
        SQL(store, err, "INSERT OR IGNORE INTO tags VALUES (?, ?)", "si", json_string_value(tag),
            id);
}

static int64_t id_of(struct store *store, const struct run *run, struct error *err) {
    return SQL(store, err, "SELECT id FROM runs WHERE uid = ?", "s", run->uid);
}

// The columns of `runs` are for finding runs and for plain SQL; `records` is what is read back.
static int64_t save_run(struct store *store, const struct run *run, struct error *err) {
    const struct device *device = &run->device;
    const int64_t batch = batch_of(store, err);
    int64_t id = id_of(store, run, err);
    if (!id)
        id = SQL(store, err,
                 "INSERT INTO runs (uid, batch, kind, source, started, host, workload, problem, "
                 "device_id,"
                 " device_index, device_name, device_type, device_model, platform, driver, "
                 "source_hash, status)"
                 " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, '') RETURNING id",
                 "sisssssksissssss", run->uid, batch, run->kind, run->source, run->started,
                 run->host, run->workload, run->problem, device->id, device->index, device->name,
                 device->type, device->model, device->platform, device->driver, run->source_hash);
    SQL(store, err,
        "UPDATE runs SET batch = ?, params = ?, status = ?, median_ms = ?, gflops = ?, gbps = ? "
        "WHERE id = ?",
        "ijsfffi", batch, run->params, status_name(run->status), run->median_ms, run->gflops,
        run->gbps, id);

    json_t *summary = run_to_json(run), *details = run_split_details(summary);
    json_object_del(details, "trials");
    json_object_set_new(summary, "tags", json_array());
    SQL(store, err, "INSERT OR REPLACE INTO records VALUES (?, ?, ?)", "ijj", id, summary, details);
    json_decref(summary);
    json_decref(details);
    save_tags(store, id, run->tags, err);
    return id;
}

bool store_save(struct store *store, struct run *run, const json_t *trials, struct error *err) {
    store_begin(store, err);
    const int64_t id = save_run(store, run, err);
    FOR_EACH_KEY (number, trials)
        if (text_equal(number, "all"))
            SQL(store, err, "DELETE FROM trials WHERE run = ?", "i", id);
        else
            save_trial(store, id, strtoll(number, NULL, 10), json_object_get(trials, number), err);
    if (store_end(store, err))
        run->id = id;
    return !err->kind;
}

enum progress { BEHIND, AHEAD, DIVERGED };

// How a run stands to its stored self. A tuning may have gone on since it was first imported, and
// may have been resumed in two databases.
static enum progress progress_of(struct store *store, const struct run *run, struct error *err) {
    const int64_t more = (int64_t)json_array_size(json_object_get(run->more, "trials")) -
                         SQL(store, err, "SELECT count(*) FROM trials WHERE run = ?", "i", run->id);
    const bool was_finished =
                   SQL(store, err, "SELECT kind != 'tune' OR status = 'ok' FROM runs WHERE id = ?",
                       "i", run->id),
               is_finished = run->status == STATUS_OK;
    if ((more > 0 && was_finished) || (more < 0 && is_finished))
        return DIVERGED;
    return more > 0 || (is_finished && !was_finished) ? AHEAD : BEHIND;
}

bool store_import(struct store *store, struct run *run, bool *added, struct error *err) {
    const json_t *trials = json_object_get(run->more, "trials");
    store_begin(store, err);
    run->id = id_of(store, run, err);
    if (run->id && progress_of(store, run, err) == DIVERGED) {
        TEXT_COPY(run->uid, label_of("%.28s-%zu", run->uid, json_array_size(trials)).text);
        run->id = id_of(store, run, err);
    }
    *added = !run->id || progress_of(store, run, err) == AHEAD;
    if (*added) {
        run->id = save_run(store, run, err);
        SQL(store, err, "DELETE FROM trials WHERE run = ?", "i", run->id);
        FOR_EACH_ITEM (trial, trials)
            save_trial(store, run->id, (int64_t)trial_at, trial, err);
    } else {
        save_tags(store, run->id, run->tags, err);
    }
    return store_end(store, err);
}

bool store_tag_is_valid(const char *tag, struct error *err) {
    const bool reserved =
        text_equal(tag, "all") || text_equal(tag, "last") || strncmp(tag, "last~", 5) == 0;
    if (reserved || !*tag || text_is_digits(tag))
        return FAIL(err, ERROR_USAGE,
                    "'%s' cannot be a tag: a number, all and last already name runs", tag);
    return strlen(tag) <= 200 || FAIL(err, ERROR_USAGE, "a tag has at most 200 bytes");
}

bool store_tag(struct store *store, const json_t *ids, const char *tag, bool move,
               struct error *err) {
    store_begin(store, err);
    if (move)
        SQL(store, err, "DELETE FROM tags WHERE name = ?", "s", tag);
    SQL(store, err, "INSERT OR IGNORE INTO tags SELECT ?, value FROM json_each(?)", "sj", tag, ids);
    return store_end(store, err);
}

bool store_forget(struct store *store, const json_t *ids, struct error *err) {
    SQL(store, err, "DELETE FROM runs WHERE id IN (SELECT value FROM json_each(?))", "j", ids);
    return !err->kind;
}
