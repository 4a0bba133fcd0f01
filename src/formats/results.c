// Tells result files apart, and holds clscope's own formats.
#include "base/mem.h"
#include "formats/csv_file.h"
#include "formats/json_file.h"
#include "formats/results_parts.h"
#include "model/params.h"

enum { MOST_TRIALS = 2000000, BYTES_PER_TRIAL = 8192 };

static const char *fault_of(const json_t *run) {
    if (!*field_text(run, "uid") || !*field_text(run, "workload") ||
        !json_is_array(json_object_get(run, "kernels")))
        return "is not a whole run; `clscope export` writes those";
    if (!json_is_object(json_object_get(run, "problem")))
        return "has no problem";
    FOR_EACH_ITEM (tag, json_object_get(run, "tags"))
        if (!json_is_string(tag))
            return "has a tag that is no string";
    FOR_EACH_ITEM (trial, json_object_get(run, "trials"))
        if (!json_is_object(trial))
            return "has a trial that is no object";
    return NULL;
}

static void read_own(struct reading *reading, const json_t *document) {
    if (field_int(document, "schema") != 1)
        error_set(reading->err, ERROR_USAGE,
                  "it has schema %s, from a newer clscope; this one reads 1",
                  field_label(json_object_get(document, "schema")).text);
    FOR_EACH_ITEM (run, json_object_get(document, "runs")) {
        if (!reading->err->kind && fault_of(run))
            error_set(reading->err, ERROR_USAGE, "runs[%zu] %s", run_at, fault_of(run));
        json_array_append(reading->runs, run);
    }
}

// False where the document is of no known kind.
static bool read_json(struct reading *reading, struct text *text) {
    json_t *document = json_file_parse(text->data, reading->err);
    const bool cut_off =
        !document && kernel_tuner_close(text) && (document = json_loads(text->data, 0, NULL));
    const json_t *results = json_object_get(document, "results");
    bool known = true;
    if (cut_off)
        reading->err->kind = ERROR_NONE;
    if (json_object_get(document, "schema") && json_is_array(json_object_get(document, "runs")))
        read_own(reading, document);
    else if (json_is_object(json_object_get(document, "cache")))
        kernel_tuner_read(reading, document, cut_off);
    else if (json_object_get(json_array_get(results, 0), "configuration") ||
             (results && json_object_get(document, "schema_version")))
        t4_read(reading, document);
    else if (json_is_array(results))
        cltune_json_read(reading, document);
    else
        known = !document;
    json_decref(document);
    return known;
}

json_t *results_read(const char *path, struct error *err) {
    const uint64_t room = mem_host_available() / BYTES_PER_TRIAL;
    struct reading reading = {path, json_array(), MIN(MOST_TRIALS, room), err};
    struct text text = {0};
    if (json_file_text(path, JSON_FILE_RESULTS, &text, err)) {
        const char *start = text_get(&text) + strspn(text_get(&text), " \t\r\n");
        if (!*start)
            error_set(err, ERROR_USAGE, "the file is empty");
        else if (*start == '{'
                     ? !read_json(&reading, &text)
                     : !leelaz_read(&reading, text.data) && !cltune_csv_read(&reading, text.data))
            error_set(err, ERROR_USAGE,
                      "not a file of results: expected clscope's JSON or database, CLBlast's or "
                      "CLTune's JSON, CLTune's "
                      "CSV (headed name;time;threads), a Kernel Tuner cache, T4 results or a "
                      "leelaz_opencl_tuning");
        if (err->kind)
            error_prefix(err, "%s", path);
    }
    text_free(&text);
    if (!err->kind)
        return reading.runs;
    json_decref(reading.runs);
    return NULL;
}

// The only run, or the only tuning among several.
static const json_t *winner_of(const json_t *runs) {
    const json_t *winner = json_array_size(runs) == 1 ? json_array_get(runs, 0) : NULL;
    size_t tunings = 0;
    FOR_EACH_ITEM (run, runs)
        if (field_is(run, "kind", "tune"))
            winner = tunings++ ? NULL : run;
    return winner;
}

static bool header_write(FILE *stream, json_t *runs, struct error *err) {
    const json_t *run = winner_of(runs), *params = json_object_get(run, "params");
    if (status_of(run) != STATUS_OK || !json_object_size(params))
        return FAIL(err, ERROR_USAGE,
                    "a header needs exactly one good run or tuning that has parameters");
    FOR_EACH_KEY (name, params) {
        const json_t *value = json_object_get(params, name);
        if (!text_is_identifier(name) || json_is_array(value) || json_is_object(value) ||
            json_is_null(value) || !params_value_is_safe(field_text(params, name)))
            return FAIL(err, ERROR_USAGE, "the parameter '%s' cannot stand in a header", name);
    }
    struct text header = {0};
    params_add_header(&header, params);
    fprintf(stream, "/* The parameters of clscope run %lld. */\n%s",
            (long long)field_int(run, "id"), header.data);
    text_free(&header);
    return true;
}

bool results_write(FILE *stream, const char *format, json_t *runs, struct error *err) {
    static const struct {
        const char *name;
        bool (*write)(FILE *stream, json_t *runs, struct error *err);
    } WRITERS[] = {{"trace", trace_write},
                   {"t4", t4_write},
                   {"cltune-json", cltune_json_write},
                   {"cltune-csv", cltune_csv_write},
                   {"header", header_write}};
    for (size_t i = 0; i < COUNT_OF(WRITERS); i++)
        if (text_equal(WRITERS[i].name, format))
            return WRITERS[i].write(stream, runs, err);
    json_t *document = json_pack("{sisO}", "schema", 1, "runs", runs);
    if (text_equal(format, "csv"))
        csv_file_table(stream, document, "runs", RESULTS_CSV_COLUMNS);
    else
        json_file_write(stream, document);
    json_decref(document);
    return true;
}
