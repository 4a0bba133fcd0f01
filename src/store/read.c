#include "store/sql.h"
#include "workload/workload.h"

#include "base/mem.h"

#include <inttypes.h>
#include <strings.h>

#define SUMMARY_COLUMNS                                                                            \
    "run, summary, (SELECT json_group_array(name) FROM tags WHERE tags.run = records.run)"

static json_t *unless_failed(json_t *value, const struct error *err) {
    if (!err->kind)
        return value;
    json_decref(value);
    return NULL;
}

static sqlite3_stmt *select_ids(struct store *store, const char *selector, struct error *err) {
    if (text_equal(selector, "all"))
        return sql_query(store, err, "SELECT id FROM runs ORDER BY id", "");
    if (text_is_digits(selector))
        return sql_query(store, err, "SELECT id FROM runs WHERE id = ?", "i",
                         (int64_t)strtoll(selector, NULL, 10));
    const bool earlier = strncmp(selector, "last~", 5) == 0 && text_is_digits(selector + 5);
    if (earlier || text_equal(selector, "last"))
        return sql_query(store, err,
                         "SELECT id FROM runs WHERE batch ="
                         " (SELECT batch FROM runs GROUP BY batch ORDER BY batch DESC LIMIT 1 "
                         "OFFSET ?) ORDER BY id",
                         "i", earlier ? (int64_t)strtoll(selector + 5, NULL, 10) : 0);
    return sql_query(store, err, "SELECT run FROM tags WHERE name = ? ORDER BY run", "s", selector);
}

static json_t *ids_of(struct store *store, const char *selector, struct error *err) {
    json_t *ids = json_array();
    for (sqlite3_stmt *row = select_ids(store, selector, err); sql_row(store, row, err);)
        json_array_append_new(ids, json_integer(sqlite3_column_int64(row, 0)));
    return unless_failed(ids, err);
}

json_t *store_all(struct store *store, struct error *err) {
    return ids_of(store, "all", err);
}

json_t *store_select(struct store *store, const char *selector, struct error *err) {
    json_t *ids = ids_of(store, selector, err);
    if (!err->kind && !json_array_size(ids))
        error_set(err, ERROR_USAGE, "no stored run is called '%s'; `clscope history` lists them",
                  selector);
    return unless_failed(ids, err);
}

json_t *store_tags(struct store *store, struct error *err) {
    json_t *tags = json_array();
    for (sqlite3_stmt *row = sql_query(store, err, "SELECT DISTINCT name FROM tags LIMIT 500", "");
         sql_row(store, row, err);)
        json_array_append_new(tags, field_new_text((const char *)sqlite3_column_text(row, 0)));
    return unless_failed(tags, err);
}

static json_t *read_summary(struct store *store, sqlite3_stmt *row, struct error *err) {
    json_t *summary = sql_json(store, row, 1, err);
    field_set_int(summary, "id", sqlite3_column_int64(row, 0));
    json_object_set_new(summary, "tags", sql_json(store, row, 2, err));
    return summary;
}

json_t *store_load(struct store *store, int64_t id, enum detail detail, struct error *err) {
    static const char *const QUERIES[] = {
        [DETAIL_SUMMARY] = "SELECT " SUMMARY_COLUMNS " FROM records WHERE run = ?",
        [DETAIL_PROFILE] = "SELECT json_remove(details, '$.samples_ms', '$.timeline', '$.output') "
                           "FROM records WHERE run = ?",
        [DETAIL_WHOLE] = "SELECT " SUMMARY_COLUMNS ", details FROM records WHERE run = ?"};
    json_t *run = NULL;
    sqlite3_stmt *row = sql_query(store, err, QUERIES[detail], "i", id);
    while (sql_row(store, row, err)) {
        run =
            detail == DETAIL_PROFILE ? sql_json(store, row, 0, err) : read_summary(store, row, err);
        if (detail == DETAIL_WHOLE)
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

// For LIKE: anything that holds these bytes.
static json_t *pattern_of(const char *bytes, size_t count) {
    struct text pattern = {0};
    text_add(&pattern, "%");
    for (size_t i = 0; i < count; i++)
        text_addf(&pattern, "%s%c", strchr("%_\\", bytes[i]) ? "\\" : "", bytes[i]);
    text_add(&pattern, "%");
    json_t *string = field_new_text(pattern.data);
    text_free(&pattern);
    return string;
}

// Adds "COLUMN LIKE PATTERN OR " for each of `columns`, where PATTERN is the last of ?13.
static void add_likes(struct text *sql, const char *const *columns, const json_t *patterns) {
    for (; *columns; columns++)
        text_addf(sql, "%s LIKE json_extract(?13, '$[%zu]') ESCAPE '\\' OR ", *columns,
                  json_array_size(patterns) - 1);
}

// As device_matches has it.
static void add_device(struct text *sql, const char *device, json_t *patterns) {
    if (!device || strcasecmp(device, "all") == 0)
        return;
    if (text_is_digits(device) && strlen(device) < 3) {
        text_add(sql, " AND device_index = CAST(?8 AS INTEGER)");
        return;
    }
    const bool by_type = strcasecmp(device, "cpu") == 0 || strcasecmp(device, "gpu") == 0;
    json_array_append_new(patterns, pattern_of(device, strlen(device)));
    text_add(sql, " AND (");
    add_likes(sql,
              by_type ? (const char *[]){"device_type", NULL}
                      : (const char *[]){"device_name", "platform", NULL},
              patterns);
    text_add(sql, "device_id = lower(?8))");
}

static void release_titles(void *titles) {
    json_decref(titles);
}

// The SQL function title(source, workload, problem), so that a filter finds what a list shows. Many
// runs share a problem, so titles are kept.
static void give_title(sqlite3_context *context, int count, sqlite3_value **values) {
    const char *parts[3] = {"", "", ""};
    struct text key = {0};
    for (int i = 0; i < MIN(count, 3); i++) {
        parts[i] = sqlite3_value_text(values[i]) ? (const char *)sqlite3_value_text(values[i]) : "";
        text_join(&key, " ", parts[i]);
    }
    json_t *titles = sqlite3_user_data(context);
    if (!json_object_get(titles, text_get(&key))) {
        json_t *problem = json_loads(parts[2], 0, NULL);
        json_object_set_new_nocheck(
            titles, text_get(&key),
            field_new_text(workload_title(parts[0], parts[1], problem).text));
        json_decref(problem);
    }
    sqlite3_result_text(context, field_text(titles, text_get(&key)), -1, SQLITE_STATIC);
    text_free(&key);
}

static void add_matches(struct text *sql, const char *words, json_t *patterns) {
    static const char *const COLUMNS[] = {
        "workload",    "kind",   "status",  "host",
        "device_name", "driver", "started", "title(source, workload, problem)",
        NULL};
    for (const char *at = words ? words : ""; *(at += strspn(at, " ")); at += strcspn(at, " ")) {
        json_array_append_new(patterns, pattern_of(at, strcspn(at, " ")));
        text_add(sql, " AND (");
        add_likes(sql, COLUMNS, patterns);
        text_add(sql, "id IN (SELECT run FROM tags WHERE ");
        add_likes(sql, (const char *[]){"name", NULL}, patterns);
        text_add(sql, "0))");
    }
}

// Runs `before`, the filter's conditions, and `after`; ?14 and ?15 are its limit and its offset.
// Only the conditions in use are written, so that SQLite can choose an index. Values are bound.
static sqlite3_stmt *query_filtered(struct store *store, const struct run_filter *filter,
                                    const char *before, const char *after, struct error *err) {
    const struct {
        const void *value;
        const char *sql;
    } conditions[] = {
        {filter->workload, "workload = ?1"},
        {filter->kind, "kind = ?2"},
        {filter->status, "status = ?3"},
        {filter->source, "source = ?4"},
        {filter->host, "host = ?5"},
        {filter->tag, "id IN (SELECT run FROM tags WHERE name = ?6)"},
        {filter->since, "started >= ?7"},

        {filter->model, "device_model = ?9"},
        {filter->platform, "platform = ?10"},
        {filter->source_hash, "source_hash = ?11"},
        {filter->problem, "problem = ?12"},
        {filter->device_id, "device_id = ?16"},
        {filter->kernel, "json_extract(problem, '$.kernel') = ?17"},
    };
    struct text sql = {0};
    text_addf(&sql, "%s WHERE 1", before);
    for (size_t i = 0; i < COUNT_OF(conditions); i++)
        if (conditions[i].value)
            text_join(&sql, " AND ", conditions[i].sql);
    json_t *patterns = json_array();
    add_device(&sql, filter->device, patterns);
    add_matches(&sql, filter->match, patterns);
    if (filter->match)
        sqlite3_create_function_v2(store->db, "title", 3, SQLITE_UTF8, json_object(), give_title,
                                   NULL, NULL, release_titles);
    text_join(&sql, " ", after);
    sqlite3_stmt *statement =
        sql_query(store, err, sql.data, "ssssssssssskjiiss", filter->workload, filter->kind,
                  filter->status, filter->source, filter->host, filter->tag, filter->since,
                  filter->device, filter->model, filter->platform, filter->source_hash,
                  filter->problem, patterns, filter->limit ? (int64_t)filter->limit : -1,
                  (int64_t)filter->offset, filter->device_id, filter->kernel);
    json_decref(patterns);
    text_free(&sql);
    return statement;
}

int64_t store_count(struct store *store, const struct run_filter *filter, struct error *err) {
    return sql_finish(store, query_filtered(store, filter, "SELECT count(*) FROM runs", "", err),
                      err);
}

static const char *order_of(const char *name) {
    static const char *const ORDERS[][2] = {{"oldest", "started, id"},
                                            {"fastest", "median_ms NULLS LAST, id"},
                                            {"slowest", "median_ms DESC, id DESC"},
                                            {"workload", "workload, started, id"},
                                            {"host", "host, started, id"}};
    for (size_t i = 0; name && i < COUNT_OF(ORDERS); i++)
        if (text_equal(ORDERS[i][0], name))
            return ORDERS[i][1];
    return "started DESC, id DESC";
}

json_t *store_list(struct store *store, const struct run_filter *filter, struct error *err) {
    // The ids are found first, so that only the records that are wanted are read.
    const char *order = order_of(filter->order);
    sqlite3_stmt *row = query_filtered(
        store, filter,
        "SELECT " SUMMARY_COLUMNS
        " FROM runs JOIN records ON run = id WHERE id IN (SELECT id FROM runs",
        label_of("ORDER BY %s LIMIT ?14 OFFSET ?15) ORDER BY %s", order, order).text, err);
    json_t *runs = json_array();
    while (sql_row(store, row, err))
        json_array_append_new(runs, read_summary(store, row, err));
    return unless_failed(runs, err);
}
