// The schema, as the steps that lead to it. A released step never changes; a change is a new step.
#include "base/mem.h"
#include "store/sql.h"

#include <inttypes.h>

#define APPLICATION_ID 0x636c7363 // "clsc"

static const char *const MIGRATIONS[] = {
    // clang-format off
    "CREATE TABLE batches (id INTEGER PRIMARY KEY AUTOINCREMENT, created TEXT NOT NULL);"
    "CREATE TABLE runs ("
    " id INTEGER PRIMARY KEY AUTOINCREMENT, uid TEXT NOT NULL UNIQUE,"
    " batch INTEGER NOT NULL REFERENCES batches, kind TEXT NOT NULL, source TEXT NOT NULL,"
    " started TEXT NOT NULL, host TEXT NOT NULL, workload TEXT NOT NULL, problem TEXT,"
    " device_id TEXT NOT NULL, device_index INTEGER NOT NULL, device_name TEXT NOT NULL,"
    " device_type TEXT NOT NULL, device_model TEXT NOT NULL, platform TEXT NOT NULL,"
    " driver TEXT NOT NULL, source_hash TEXT NOT NULL, params TEXT, status TEXT NOT NULL,"
    " median_ms REAL, gflops REAL, gbps REAL);"
    "CREATE INDEX runs_by_batch ON runs (batch);"
    "CREATE INDEX runs_by_time ON runs (started, id, device_id, device_name, platform);"
    "CREATE INDEX runs_by_workload ON runs (workload, started);"
    "CREATE INDEX runs_by_kind ON runs (kind, workload, started);"
    "CREATE INDEX runs_by_host ON runs (host, started);"
    "CREATE INDEX runs_by_device ON runs (device_id, host, started);"
    "CREATE INDEX runs_by_median ON runs (median_ms);"
    "CREATE TABLE records ("
    " run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,"
    " summary TEXT NOT NULL, details TEXT NOT NULL);"
    "CREATE TABLE trials ("
    " run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, number INTEGER NOT NULL,"
    " status TEXT NOT NULL, median_ms REAL, record TEXT NOT NULL, PRIMARY KEY (run, number));"
    "CREATE TABLE tags ("
    " name TEXT NOT NULL, run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,"
    " PRIMARY KEY (name, run)) WITHOUT ROWID;"
    "CREATE INDEX tags_by_run ON tags (run);"
    "CREATE VIEW run_list AS SELECT id, kind, source, started, host, device_name, driver, workload,"
    " problem, params, status, median_ms, gflops, gbps,"
    " (SELECT json_extract(summary, '$.positions_per_s') FROM records WHERE run = id) AS positions_per_s,"
    " (SELECT group_concat(name, ' ') FROM tags WHERE run = id) AS tags FROM runs;"
    "CREATE VIEW trial_list AS SELECT run, number + 1 AS trial, status, median_ms,"
    " json_extract(record, '$.params') AS params, json_extract(record, '$.message') AS message FROM trials;"
    "CREATE VIEW sample_list AS SELECT run, key + 1 AS sample, value AS ms"
    " FROM records, json_each(details, '$.samples_ms');"
    "CREATE VIEW kernel_list AS SELECT run, json_extract(value, '$.name') AS name,"
    " json_extract(value, '$.calls') AS calls, json_extract(value, '$.total_ms') AS total_ms"
    " FROM records, json_each(details, '$.kernels');"
    "CREATE VIEW layer_list AS SELECT run, json_extract(value, '$.name') AS name,"
    " json_extract(value, '$.total_ms') AS total_ms, json_extract(value, '$.max_error') AS max_error"
    " FROM records, json_each(details, '$.layers');",
    // clang-format on
};

int64_t schema_version(struct store *store, struct error *err) {
    // One statement, since another process may be creating the schema just now.
    sqlite3_stmt *row =
        sql_query(store, err,
                  "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
                  " FROM pragma_application_id, pragma_user_version",
                  "");
    int64_t version = 0;
    while (sql_row(store, row, err)) {
        version = sqlite3_column_int64(row, 1);
        const int64_t owner = sqlite3_column_int64(row, 0);
        if (version < 0 ||
            (owner != APPLICATION_ID && (owner || version || sqlite3_column_int64(row, 2))))
            error_set(err, ERROR_FAILED,
                      "%s is another program's database; it is left as it is. "
                      "Name another with --db",
                      store->path);
        else if (version > (int64_t)COUNT_OF(MIGRATIONS))
            error_set(err, ERROR_FAILED,
                      "the database %s has schema %" PRId64 ", from a newer clscope; "
                      "this one reads up to %zu; upgrade clscope, or name another with --db",
                      store->path, version, COUNT_OF(MIGRATIONS));
    }
    return version;
}

bool schema_is_current(int64_t version) {
    return version == (int64_t)COUNT_OF(MIGRATIONS);
}

bool schema_migrate(struct store *store, struct error *err) {
    store_begin(store, err);
    for (size_t step = (size_t)schema_version(store, err); step < COUNT_OF(MIGRATIONS); step++)
        sql_script(store, MIGRATIONS[step], err);
    sql_script(store,
               label_of("PRAGMA application_id = %d; PRAGMA user_version = %zu", APPLICATION_ID,
                        COUNT_OF(MIGRATIONS))
                   .text,
               err);
    return store_end(store, err);
}
