// `import` and `export`.
#include "base/files.h"
#include "base/mem.h"
#include "formats/results.h"
#include "jobs/common.h"

#include <sys/stat.h>

static bool is_database(const char *path) {
    char magic[16] = "";
    struct stat info; // a pipe can be read only once
    FILE *file = stat(path, &info) == 0 && S_ISREG(info.st_mode) ? fopen(path, "rbe") : NULL;
    const bool found = file && fread(magic, 1, sizeof magic, file) == sizeof magic &&
                       memcmp(magic, "SQLite format 3", sizeof magic) == 0;
    if (file)
        fclose(file);
    return found;
}

static bool is_own_database(const struct job *job, const char *path) {
    char *own = store_path(job->request->db);
    struct stat a, b;
    const bool same =
        stat(own, &a) == 0 && stat(path, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
    free(own);
    return same;
}

// Takes `object`.
static void import_run(struct job *job, json_t *object) {
    struct run run;
    bool added;
    run_from_json(&run, object);
    json_t *tags = json_array();
    json_array_extend(tags, run.tags);
    json_array_extend(tags, job->request->tags);
    json_decref(run.tags);
    run.tags = tags;
    FOR_EACH_ITEM (tag, tags)
        if (!job->error.kind)
            store_tag_is_valid(json_string_value(tag), &job->error);
    if (!job->error.kind && store_import(job->store, &run, &added, &job->error)) {
        if (added)
            json_array_append_new(job_array(job, "runs"),
                                  store_load(job->store, run.id, DETAIL_SUMMARY, &job->error));
        else
            field_set_size(job->result, "already_stored",
                           field_size(job->result, "already_stored") + 1);
    }
    run_release(&run);
    json_decref(object);
}

// Run by run, since a database may be far larger than memory.
static void import_database(struct job *job, const char *path) {
    struct error err = {0};
    struct store *store = store_open(path, false, &err);
    json_t *ids = store ? store_all(store, &err) : NULL;
    FOR_EACH_ITEM (id, ids) {
        json_t *run =
            job->error.kind ? NULL : store_load(store, json_integer_value(id), DETAIL_WHOLE, &err);
        if (run)
            import_run(job, run);
    }
    json_decref(ids);
    store_close(store);
    // What follows the last semicolon is advice about --db, which is not the file at fault.
    const char *advice = strstr(err.message, "--db") ? strrchr(err.message, ';') : NULL;
    if (err.kind)
        error_set(&job->error, ERROR_USAGE, "%.*s",
                  (int)(advice ? (size_t)(advice - err.message) : strlen(err.message)),
                  err.message);
}

// Files are parsed before the database is locked. `sources` gets each one's runs, or null for a
// database.
static void read_files(struct job *job, json_t *sources) {
    for (size_t i = 0; job_argument(job, i) && !job->error.kind; i++) {
        const char *path = job_argument(job, i);
        if (is_own_database(job, path))
            error_set(&job->error, ERROR_USAGE, "%s is the database that is being imported into",
                      path);
        else
            json_array_append_new(sources, is_database(path) ? json_null()
                                                             : results_read(path, &job->error));
    }
}

static bool import_step(struct job *job) {
    json_t *sources = json_array();
    read_files(job, sources);
    if (job_need_store(job, true)) {
        field_set_size(job->result, "already_stored", 0);
        store_begin(job->store, &job->error);
        FOR_EACH_ITEM (runs, sources) {
            if (json_is_null(runs) && !job->error.kind)
                import_database(job, job_argument(job, runs_at));
            FOR_EACH_ITEM (run, runs) {
                if (field_flag(run, "cut_off"))
                    job_note(job, "%s was cut off; its whole entries are read",
                             job_argument(job, runs_at));
                import_run(job, json_incref(run));
            }
        }
        if (!store_end(job->store, &job->error)) {
            json_array_clear(job_array(job, "runs"));
            json_object_del(job->result, "already_stored");
        }
    }
    json_decref(sources);
    return true;
}

static void write_file(struct job *job, const char *path, const char *bytes, size_t count) {
    if (is_own_database(job, path))
        error_set(&job->error, ERROR_USAGE, "%s is the database; name another file with -o", path);
    else
        files_replace(path, bytes, count, &job->error);
}

// The text is made first, so that runs which the format cannot hold leave an old file as it was.
static bool export_step(struct job *job) {
    const struct request *request = job->request;
    job_load_arguments(job, DETAIL_WHOLE);
    char *bytes = NULL;
    size_t count = 0;
    FILE *stream = open_memstream(&bytes, &count);
    if (!job->error.kind)
        results_write(stream, request->format ? request->format : "json", job_array(job, "runs"),
                      &job->error);
    fclose(stream);
    if (!job->error.kind && request->output)
        write_file(job, request->output, bytes, count);
    if (!job->error.kind && !request->output)
        job->document = bytes;
    else
        free(bytes);
    if (job->error.kind)
        json_array_clear(job_array(job, "runs"));
    return true;
}

const struct job_kind JOB_IMPORT = {.begin = job_lists_runs, .step = import_step};
const struct job_kind JOB_EXPORT = {.begin = job_lists_runs, .step = export_step};
