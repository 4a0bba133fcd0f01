#include "store/sql.h"

#include <inttypes.h>
#include <stdlib.h>

#define SUMMARY_COLUMNS                                                                            \
    "run, summary, (SELECT json_group_array(name) FROM tags WHERE tags.run = records.run)"

static json_t *unless_failed(json_t *value, const struct error *err) {
    if (!err->kind)
        return value;
    json_decref(value);
    return NULL;
}

static bool is_number(const char *text) {
    return *text && !text[strspn(text, "0123456789")];
}

static sqlite3_stmt *select_ids(struct store *store, const char *selector, struct error *err) {
    if (text_equal(selector, "all"))
        return sql_query(store, err, "SELECT id FROM runs ORDER BY id", "");
    if (is_number(selector))
        return sql_query(store, err, "SELECT id FROM runs WHERE id = ?", "i",
                         (int64_t)strtoll(selector, NULL, 10));
    const bool earlier = strncmp(selector, "last~", 5) == 0 && is_number(selector + 5);
    if (earlier || text_equal(selector, "last"))
        return sql_query(store, err,
                         "SELECT id FROM runs WHERE batch ="
                         " (SELECT batch FROM runs GROUP BY batch ORDER BY batch DESC LIMIT 1 "
                         "OFFSET ?) ORDER BY id",
                         "i", earlier ? (int64_t)strtoll(selector + 5, NULL, 10) : 0);
    return sql_query(store, err, "SELECT run FROM tags WHERE name = ? ORDER BY run", "s", selector);
}

json_t *store_select(struct store *store, const char *selector, struct error *err) {
    json_t *ids = json_array();
    for (sqlite3_stmt *row = select_ids(store, selector, err); sql_row(store, row, err);)
        json_array_append_new(ids, json_integer(sqlite3_column_int64(row, 0)));
    if (!err->kind && !json_array_size(ids))
        error_set(err, ERROR_USAGE, "no stored run is called '%s'; `clscope history` lists them",
                  selector);
    return unless_failed(ids, err);
}

static json_t *read_summary(struct store *store, sqlite3_stmt *row, struct error *err) {
    json_t *summary = sql_json(store, row, 1, err);
    field_set_int(summary, "id", sqlite3_column_int64(row, 0));
    json_object_set_new(summary, "tags", sql_json(store, row, 2, err));
    return summary;
}

json_t *store_load(struct store *store, int64_t id, enum detail detail, struct error *err) {
    json_t *run = NULL;
    sqlite3_stmt *row = sql_query(
        store, err, "SELECT " SUMMARY_COLUMNS ", details FROM records WHERE run = ?", "i", id);
    while (sql_row(store, row, err)) {
        run = read_summary(store, row, err);
        if (detail != DETAIL_SUMMARY)
            json_object_update_new(run, sql_json(store, row, 3, err));
    }
    if (!run && !err->kind)
        error_set(err, ERROR_USAGE, "there is no run %" PRId64, id);
    if (detail == DETAIL_WHOLE && field_is(run, "kind", "tune")) {
        json_t *trials = json_array();
        row = sql_query(store, err, "SELECT record FROM trials WHERE run = ? ORDER BY number", "i",
                        id);
        while (sql_row(store, row, err))
            json_array_append_new(trials, sql_json(store, row, 0, err));
        json_object_set_new(run, "trials", trials);
    }
    return unless_failed(run, err);
}

json_t *store_list(struct store *store, const struct run_filter *filter, struct error *err) {
    // Only the conditions in use are written, so that SQLite can choose an index. Values are bound.
    const struct {
        const char *value, *sql;
    } conditions[] = {
        {filter->workload, "workload = ?1"},
        {filter->kind, "kind = ?2"},
        {filter->status, "status = ?3"},
        {filter->source, "source = ?4"},
        {filter->host, "host = ?5"},
        {filter->tag, "id IN (SELECT run FROM tags WHERE name = ?6)"},
        {filter->since, "started >= ?7"},
        {filter->device,
         filter->device && is_number(filter->device) && strlen(filter->device) < 3
             ? "device_index = CAST(?8 AS INTEGER)"
             : "(lower(?8) IN ('all', device_id) OR CASE WHEN lower(?8) IN ('cpu', 'gpu')"
               " THEN instr(lower(device_type), lower(?8))"
               " ELSE instr(lower(device_name), lower(?8)) OR instr(lower(platform), lower(?8)) "
               "END)"},
        {filter->model, "device_model = ?9"},
        {filter->platform, "platform = ?10"},
        {filter->source_hash, "source_hash = ?11"},
    };
    struct text sql = {0};
    text_add(&sql, "SELECT " SUMMARY_COLUMNS " FROM runs JOIN records ON run = id WHERE 1");
    for (size_t i = 0; i < sizeof conditions / sizeof *conditions; i++)
        if (conditions[i].value)
            text_join(&sql, " AND ", conditions[i].sql);
    text_add(&sql, " ORDER BY started DESC, id DESC LIMIT ?12");
    sqlite3_stmt *row = sql_query(
        store, err, sql.data, "sssssssssssi", filter->workload, filter->kind, filter->status,
        filter->source, filter->host, filter->tag, filter->since, filter->device, filter->model,
        filter->platform, filter->source_hash, filter->limit ? (int64_t)filter->limit : -1);
    text_free(&sql);
    json_t *runs = json_array();
    while (sql_row(store, row, err))
        json_array_append_new(runs, read_summary(store, row, err));
    return unless_failed(runs, err);
}
