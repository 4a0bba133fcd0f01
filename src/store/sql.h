// Statements, for the files of this folder. Errors are sticky: a call does nothing once `err` is
// set.
#pragma once

#include "store/store.h"

#include <sqlite3.h>

struct store {
    sqlite3 *db;
    char *path;
    int64_t batch; // 0 until something is saved
    size_t depth;  // of store_begin
};

// Binds one argument for each letter of `types`: i int64_t, f double (NaN is NULL), s string (or
// NULL), j a json_t as its text, k likewise with sorted keys.
sqlite3_stmt *sql_query(struct store *store, struct error *err, const char *sql, const char *types,
                        ...);

// Steps to the next row. At the end, or on an error, it finalises the statement and is false.
bool sql_row(struct store *store, sqlite3_stmt *statement, struct error *err);

// Runs a statement to its end, and gives the first column of its last row, or 0.
int64_t sql_finish(struct store *store, sqlite3_stmt *statement, struct error *err);
#define SQL(store, err, ...) sql_finish(store, sql_query(store, err, __VA_ARGS__), err)

bool sql_script(struct store *store, const char *sql, struct error *err);
json_t *sql_json(struct store *store, sqlite3_stmt *statement, int column, struct error *err);

// The schema's version, once the file is known to be ours or empty.
int64_t schema_version(struct store *store, struct error *err);
bool schema_is_current(int64_t version);
bool schema_migrate(struct store *store, struct error *err);
