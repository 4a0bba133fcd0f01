#include "model/params.h"

#include "base/mem.h"

#include <ctype.h>

json_t *params_parse(const char *text, struct error *err) {
    json_t *params = json_object();
    char *copy = mem_strdup(text), *rest = copy;
    for (char *word; params && (word = strsep(&rest, " ,;\t\r\n"));) {
        if (!*word)
            continue;
        word += strncmp(word, "-D", 2) == 0 ? 2 : 0;
        char *value = word;
        const char *name = strsep(&value, "=");
        if (value && *value && text_is_identifier(name) && !json_object_get(params, name)) {
            field_set_text(params, name, value);
            continue;
        }
        if (json_object_get(params, name))
            error_set(err, ERROR_USAGE, "%s is given twice", name);
        else
            error_set(err, ERROR_USAGE, "expected NAME=VALUE at '%s'", name);
        json_decref(params);
        params = NULL;
    }
    free(copy);
    return params;
}

static void add_value(struct text *text, const json_t *value) {
    if (json_is_boolean(value)) {
        text_add(text, json_is_true(value) ? "1" : "0");
    } else if (json_is_real(value)) {
        // Jansson keeps the point, without which 2.0 would be an integer in the kernel.
        char *real = field_canonical(value);
        text_add(text, real);
        free(real);
    } else {
        field_describe(text, value);
    }
}

void params_add_defines(struct text *options, const json_t *params) {
    FOR_EACH_KEY (name, params) {
        text_addf(options, " -D%s=", name);
        add_value(options, json_object_get(params, name));
    }
}

void params_add_header(struct text *source, const json_t *params) {
    FOR_EACH_KEY (name, params) {
        text_addf(source, "#define %s ", name);
        add_value(source, json_object_get(params, name));
        text_add(source, "\n");
    }
}

bool params_value_is_safe(const char *value) {
    for (const char *at = value; *at; at++)
        if ((uint8_t)*at >= 0x80 || !isprint((uint8_t)*at) || *at == '\\')
            return false;
    return !strstr(value, "/*") && !strstr(value, "*/") && !strstr(value, "//") &&
           !strstr(value, "??");
}
