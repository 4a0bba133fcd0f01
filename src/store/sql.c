#include "store/sql.h"

#include "base/files.h"
#include "base/mem.h"

#include <stdarg.h>
#include <unistd.h>

enum { BUSY_MS = 60000 };

static bool check(struct store *store, int code, struct error *err) {
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE)
        return true;
    const char *advice = code == SQLITE_NOTADB || code == SQLITE_CORRUPT
                             ? "; it is left as it is. Move it away, or name another with --db"
                         : code == SQLITE_BUSY ? "; another program has held it for a minute"
                         : code == SQLITE_READONLY
                             ? "; make it and its folder writable, or name another with --db"
                         : code == SQLITE_FULL || code == SQLITE_IOERR
                             ? "; free some space, or name another with --db"
                             : "; name another with --db";
    if (!err->kind)
        error_set(err, ERROR_FAILED, "the database %s: %s%s", store->path,
                  sqlite3_errmsg(store->db), advice);
    return false;
}

sqlite3_stmt *sql_query(struct store *store, struct error *err, const char *sql, const char *types,
                        ...) {
    sqlite3_stmt *statement = NULL;
    if (err->kind || !check(store, sqlite3_prepare_v2(store->db, sql, -1, &statement, NULL), err))
        return NULL;
    va_list args;
    va_start(args, types);
    for (int at = 1; *types; types++, at++) {
        if (*types == 'i')
            sqlite3_bind_int64(statement, at, va_arg(args, int64_t));
        else if (*types == 'f')
            sqlite3_bind_double(statement, at, va_arg(args, double));
        else if (*types == 's')
            sqlite3_bind_text(statement, at, va_arg(args, const char *), -1, SQLITE_TRANSIENT);
        else
            sqlite3_bind_text(statement, at,
                              json_dumps(va_arg(args, const json_t *),
                                         JSON_COMPACT | (*types == 'k' ? JSON_SORT_KEYS : 0)),
                              -1, free);
    }
    va_end(args);
    return statement;
}

bool sql_row(struct store *store, sqlite3_stmt *statement, struct error *err) {
    const int code = statement && !err->kind ? sqlite3_step(statement) : SQLITE_DONE;
    if (code == SQLITE_ROW)
        return true;
    check(store, code, err);
    sqlite3_finalize(statement);
    return false;
}

int64_t sql_finish(struct store *store, sqlite3_stmt *statement, struct error *err) {
    int64_t value = 0;
    while (sql_row(store, statement, err))
        value = sqlite3_column_int64(statement, 0);
    return value;
}

bool sql_script(struct store *store, const char *sql, struct error *err) {
    return !err->kind && check(store, sqlite3_exec(store->db, sql, NULL, NULL, NULL), err);
}

json_t *sql_json(struct store *store, sqlite3_stmt *statement, int column, struct error *err) {
    const char *text = (const char *)sqlite3_column_text(statement, column);
    json_t *value = text ? json_loads(text, 0, NULL) : NULL;
    if (!value && !err->kind)
        error_set(err, ERROR_FAILED, "the database %s holds a damaged record", store->path);
    return value;
}

bool store_begin(struct store *store, struct error *err) {
    // IMMEDIATE, because a reader that turns writer is refused at once instead of waiting its turn.
    return store->depth++ ? !err->kind : sql_script(store, "BEGIN IMMEDIATE", err);
}

bool store_end(struct store *store, struct error *err) {
    if (--store->depth == 0 && !sql_script(store, "COMMIT", err)) {
        sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
        store->batch = 0;
    }
    return !err->kind;
}

char *store_path(const char *given) {
    const char *named = given ? given : getenv("CLSCOPE_DB");
    if (named && *named)
        return mem_strdup(named);
    char *path = files_xdg_path("XDG_DATA_HOME", ".local/share", "clscope.db");
    return path ? path : mem_strdup("clscope.db");
}

// A command that only reads leaves an older file as it is, and migrates a copy in memory.
static void move_to_memory(struct store *store, struct error *err) {
    sqlite3 *file = store->db;
    sqlite3_open(":memory:", &store->db);
    sqlite3_backup *backup = sqlite3_backup_init(store->db, "main", file, "main");
    sqlite3_backup_step(backup, -1);
    check(store, sqlite3_backup_finish(backup), err);
    sqlite3_close(file);
}

struct store *store_open(const char *path, bool to_write, struct error *err) {
    struct store *store = mem_alloc(1, sizeof *store);
    store->path = mem_strdup(path);
    err->kind = ERROR_NONE;
    // "./" keeps a name such as "file:x" or ":memory:" a plain file.
    struct text file = {0};
    text_addf(&file, "%s%s", *path == '/' ? "" : "./", path);
    const bool absent = !to_write && access(path, F_OK) != 0;
    if (!to_write || files_make_parents(path, err))
        check(store,
              sqlite3_open_v2(absent ? ":memory:" : file.data, &store->db,
                              SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, NULL),
              err);
    text_free(&file);
    // The journal stays the default one: WAL does not work on the NFS homes of clusters.
    if (!err->kind)
        sqlite3_busy_timeout(store->db, BUSY_MS);
    if (!schema_is_current(schema_version(store, err)) && !err->kind) {
        if (!to_write)
            move_to_memory(store, err);
        schema_migrate(store, err);
    }
    if (sql_script(store, "PRAGMA foreign_keys = ON", err))
        return store;
    store_close(store);
    return NULL;
}

void store_close(struct store *store) {
    if (!store)
        return;
    sqlite3_close(store->db);
    free(store->path);
    free(store);
}
