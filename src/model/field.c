#include "model/field.h"

#include "base/mem.h"
#include "base/rng.h"
#include "base/stats.h"

#include <math.h>

const char *field_text_or(const json_t *object, const char *key, const char *otherwise) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : otherwise;
}

const char *field_text(const json_t *object, const char *key) {
    return field_text_or(object, key, "");
}

int64_t field_int(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

uint64_t field_size(const json_t *object, const char *key) {
    const int64_t value = field_int(object, key);
    return value > 0 ? (uint64_t)value : 0;
}

double field_real(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

bool field_flag(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_true(value) || json_number_value(value) != 0;
}

bool field_is(const json_t *object, const char *key, const char *text) {
    return text_equal(field_text(object, key), text);
}

json_t *field_new_text(const char *text) {
    struct text valid = {0};
    text_add_utf8(&valid, text);
    json_t *string = json_string(text_get(&valid));
    text_free(&valid);
    return string;
}

json_t *field_new_real(double value) {
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *field_new_size(uint64_t value) {
    return value > INT64_MAX ? json_real((double)value) : json_integer((json_int_t)value);
}

json_t *field_new_reals(const double *values, size_t count) {
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(array, field_new_real(values[i]));
    return array;
}

void field_set_text(json_t *object, const char *key, const char *text) {
    json_object_set_new(object, key, text && *text ? field_new_text(text) : json_null());
}

void field_set_int(json_t *object, const char *key, int64_t value) {
    json_object_set_new(object, key, json_integer(value));
}

void field_set_size(json_t *object, const char *key, uint64_t value) {
    json_object_set_new(object, key, field_new_size(value));
}

void field_set_real(json_t *object, const char *key, double value) {
    json_object_set_new(object, key, field_new_real(value));
}

void field_set_flag(json_t *object, const char *key, bool value) {
    json_object_set_new(object, key, json_boolean(value));
}

json_t *field_append_object(json_t *array) {
    json_t *object = json_object();
    json_array_append_new(array, object);
    return object;
}

double *field_reals(const json_t *array, size_t *count) {
    double *values = mem_alloc(json_array_size(array), sizeof *values);
    *count = 0;
    FOR_EACH_ITEM (item, array)
        if (json_is_number(item))
            values[(*count)++] = json_number_value(item);
    return values;
}

double field_median(const json_t *array) {
    size_t count;
    double *values = field_reals(array, &count);
    const double median = stats_median(values, count);
    free(values);
    return median;
}

void field_file_under(json_t *groups, json_t *key, json_t *item) {
    char *name = field_canonical(key);
    if (!json_object_get(groups, name))
        json_object_set_new(groups, name, json_array());
    json_array_append(json_object_get(groups, name), item);
    free(name);
    json_decref(key);
}

uint64_t field_hash(uint64_t hash, const json_t *value) {
    char *text = field_canonical(value);
    hash = hash_text(hash, text);
    free(text);
    return hash;
}

char *field_canonical(const json_t *value) {
    char *text = json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY);
    return text ? text : mem_strdup("null");
}

void field_describe(struct text *text, const json_t *value) {
    const char *separator = "";
    if (json_is_string(value)) {
        text_add(text, json_string_value(value));
    } else if (json_is_integer(value)) {
        text_addf(text, "%lld", json_integer_value(value));
    } else if (json_is_real(value)) {
        text_addf(text, "%.10g", json_real_value(value));
    } else if (json_is_boolean(value)) {
        text_add(text, json_is_true(value) ? "true" : "false");
    } else if (json_is_array(value)) {
        FOR_EACH_ITEM (item, value) {
            text_add(text, item_at ? " " : "");
            field_describe(text, item);
        }
    } else if (json_is_object(value)) {
        FOR_EACH_KEY (key, value) {
            text_addf(text, "%s%s=", separator, key);
            field_describe(text, json_object_get(value, key));
            separator = " ";
        }
    } else {
        text_add(text, "-");
    }
}

struct label field_label(const json_t *value) {
    struct text text = {0};
    struct label label;
    field_describe(&text, value);
    TEXT_COPY(label.text, text_get(&text));
    text_free(&text);
    return label;
}
