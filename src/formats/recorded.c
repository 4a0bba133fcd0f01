#include "formats/recorded.h"

#include "base/mem.h"
#include "formats/json_file.h"

#include <inttypes.h>
#include <math.h>
#include <strings.h>

// Adds {params, status, median_ms}. Takes `params`.
static void add_trial(json_t *trials, json_t *params, enum status status, double ms) {
    status = status == STATUS_OK && !(ms > 0 && ms < 1e19) ? STATUS_FAILED
                                                           : status; // 1e20 marks a failure
    json_array_append_new(trials,
                          json_pack("{sossso}", "params", params, "status", status_name(status),
                                    "median_ms", field_new_real(status == STATUS_OK ? ms : NAN)));
}

// Also where it is written as a string; a failure's name in its place reads as 0.
static double number_in(const json_t *object, const char *key) {
    return *field_text(object, key) ? strtod(field_text(object, key), NULL)
                                    : field_real(object, key);
}

static void read_cache(const json_t *document, json_t *trials) {
    const json_t *cache = json_object_get(document, "cache");
    FOR_EACH_KEY (key, cache) {
        const json_t *entry = json_object_get(cache, key);
        json_t *params = json_object();
        FOR_EACH_ITEM (name, json_object_get(document, "tune_params_keys"))
            json_object_set(
                params, json_string_value(name),
                json_object_get(entry, json_is_string(name) ? json_string_value(name) : ""));
        const char *failure = field_text_or(entry, "__error__", field_text(entry, "time"));
        const double ms = json_object_get(entry, "__error__") ? NAN : number_in(entry, "time");
        add_trial(trials, params, strstr(failure, "Compilation") ? STATUS_BUILD_FAILED : STATUS_OK,
                  ms);
    }
}

static double milliseconds_per(const char *unit) {
    static const struct {
        const char *prefix;
        double scale;
    } UNITS[] = {{"mil", 1}, {"ms", 1}, {"micro", 1e-3}, {"us", 1e-3}, {"n", 1e-6}, {"s", 1e3}};
    for (size_t i = 0; i < COUNT_OF(UNITS); i++)
        if (strncasecmp(unit, UNITS[i].prefix, strlen(UNITS[i].prefix)) == 0)
            return UNITS[i].scale;
    return NAN;
}

// KTT writes numbers as strings.
static json_t *typed_params(const json_t *configuration) {
    json_t *params = json_object();
    FOR_EACH_KEY (name, configuration) {
        json_t *number = json_loads(field_text(configuration, name), JSON_DECODE_ANY, NULL);
        json_object_set(params, name,
                        json_is_number(number) ? number : json_object_get(configuration, name));
        json_decref(number);
    }
    return params;
}

static void read_t4(const json_t *document, json_t *trials) {
    const double file_scale =
        milliseconds_per(field_text(json_object_get(document, "metadata"), "timeunit"));
    FOR_EACH_ITEM (result, json_object_get(document, "results")) {
        const char *objective =
            json_string_value(json_array_get(json_object_get(result, "objectives"), 0));
        double ms = NAN;
        FOR_EACH_ITEM (measurement, json_object_get(result, "measurements")) {
            const double scale = milliseconds_per(field_text(measurement, "unit"));
            if (field_is(measurement, "name", "time") ||
                (isnan(ms) &&
                 field_is(measurement, "name", objective ? objective : "TotalDuration")))
                ms = number_in(measurement, "value") * (isfinite(scale)        ? scale
                                                        : isfinite(file_scale) ? file_scale
                                                                               : 1);
        }
        const enum status status = field_is(result, "invalidity", "correct")   ? STATUS_OK
                                   : field_is(result, "invalidity", "compile") ? STATUS_BUILD_FAILED
                                   : field_is(result, "invalidity", "correctness") ? STATUS_WRONG
                                   : field_is(result, "invalidity", "timeout")     ? STATUS_TIMEOUT
                                                                                   : STATUS_FAILED;
        add_trial(trials, typed_params(json_object_get(result, "configuration")), status, ms);
    }
}

static int by_value(const void *left, const void *right) {
    const double a = json_number_value(*(json_t *const *)left),
                 b = json_number_value(*(json_t *const *)right);
    return (a > b) - (a < b);
}

// The values that the trials give a parameter, in rising order. `places` gets each one's index.
static json_t *values_of(const json_t *trials, const char *name, json_t *places) {
    json_t **found = NULL, *values = json_array();
    size_t count = 0;
    FOR_EACH_ITEM (trial, trials) {
        json_t *value = json_object_get(json_object_get(trial, "params"), name);
        const struct label key = field_label(value);
        if (value && !json_object_get(places, key.text)) {
            field_set_size(places, key.text, 0);
            *MEM_PUSH(found, count) = value;
        }
    }
    if (count)
        qsort(found, count, sizeof(json_t *), by_value);
    for (size_t i = 0; i < count; i++) {
        field_set_size(places, field_label(found[i]).text, i);
        json_array_append(values, found[i]);
    }
    free(found);
    return values;
}

static struct label key_of(const struct point *point) {
    return label_of("%" PRIx64, point_hash(point));
}

static bool build_space(const json_t *trials, struct space *space, struct recorded *recorded,
                        struct error *err) {
    const json_t *first = json_object_get(json_array_get(trials, 0), "params");
    json_t *places = json_object();
    bool ok = json_object_size(first) ? space_add_variant(space, "", err)
                                      : FAIL(err, ERROR_USAGE, "it records no configuration");
    FOR_EACH_KEY (name, first) {
        json_object_set_new(places, name, json_object());
        json_t *values = values_of(trials, name, json_object_get(places, name));
        ok = ok && space_add_parameter(space, name, values, err);
        json_decref(values);
    }
    for (size_t t = 0; ok && t < json_array_size(trials); t++) {
        json_t *trial = json_array_get(trials, t);
        struct point point = {0};
        size_t index = 0;
        FOR_EACH_KEY (name, first) {
            const json_t *value = json_object_get(json_object_get(trial, "params"), name);
            if (!value)
                ok = FAIL(err, ERROR_USAGE, "entry %zu has no value for %s", t + 1, name);
            point.at[index++] =
                (uint16_t)field_size(json_object_get(places, name), field_label(value).text);
        }
        space_add_recorded(space, &point);
        json_object_set(recorded->results, key_of(&point).text, trial);
        recorded->best_ms = fmin(recorded->best_ms, field_real(trial, "median_ms"));
    }
    json_decref(places);
    return ok;
}

bool recorded_read(const char *path, struct space *space, struct recorded *recorded,
                   struct error *err) {
    *recorded = (struct recorded){.results = json_object(), .best_ms = NAN};
    json_t *document = json_file_read(path, JSON_FILE_RESULTS, err), *trials = json_array();
    if (json_is_object(json_object_get(document, "cache")))
        read_cache(document, trials);
    else if (json_object_get(json_array_get(json_object_get(document, "results"), 0),
                             "configuration"))
        read_t4(document, trials);
    else if (document)
        error_set(err, ERROR_USAGE, "%s is neither a Kernel Tuner cache nor a T4 results file",
                  path);
    const char *name = basename(path);
    recorded->kernel = label_of("%.*s", (int)strcspn(name, "."), name);
    if (*field_text(document, "kernel_name"))
        TEXT_COPY(recorded->kernel.text, field_text(document, "kernel_name"));
    TEXT_COPY(recorded->device.text,
              field_text_or(document, "device_name",
                            field_text(json_object_get(document, "metadata"), "device")));
    json_decref(document);
    if (!err->kind && !build_space(trials, space, recorded, err))
        error_prefix(err, "%s", path);
    json_decref(trials);
    return !err->kind;
}

json_t *recorded_result(const struct recorded *recorded, const struct point *point) {
    return json_incref(json_object_get(recorded->results, key_of(point).text));
}

void recorded_release(struct recorded *recorded) {
    json_decref(recorded->results);
    recorded->results = NULL;
}
