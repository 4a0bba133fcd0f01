#include "formats/recorded.h"

#include "base/mem.h"
#include "formats/results.h"

#include <inttypes.h>
#include <math.h>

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
    json_t *runs = results_read(path, err);
    const json_t *run = json_array_get(runs, 0);
    TEXT_COPY(recorded->kernel.text, field_text(run, "workload"));
    TEXT_COPY(recorded->device.text, field_text(json_object_get(run, "device"), "name"));
    if (json_array_size(runs) > 1)
        error_set(err, ERROR_USAGE, "%s holds %zu runs, and a replay needs one", path,
                  json_array_size(runs));
    if (!err->kind && !build_space(json_object_get(run, "trials"), space, recorded, err))
        error_prefix(err, "%s", path);
    json_decref(runs);
    return !err->kind;
}

json_t *recorded_result(const struct recorded *recorded, const struct point *point) {
    return json_incref(json_object_get(recorded->results, key_of(point).text));
}

void recorded_release(struct recorded *recorded) {
    json_decref(recorded->results);
    recorded->results = NULL;
}
