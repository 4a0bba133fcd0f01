#include "formats/json_file.h"

#include "base/files.h"
#include "base/mem.h"

json_t *json_file_read(const char *path, enum json_file_limit limit, struct error *err) {
    struct text content = {0};
    json_t *document = NULL;
    const uint64_t room = mem_host_available() / 16;
    if (files_read_text(path, MIN((uint64_t)limit, room), &content, err)) {
        char *text = content.data ? text_trim(content.data) : NULL;
        content.length = text ? strlen(text) : 0;
        if (text && content.length && text[content.length - 1] == ',' &&
            strstr(text, "\"tune_params_keys\"")) {
            content.length--;
            text_add(&content, "}}");
        }
        json_error_t fault;
        document = json_loads(text_get(&content), 0, &fault);
        if (!document)
            error_set(err, ERROR_USAGE, "%s: line %d, column %d: not JSON: %s", path, fault.line,
                      fault.column, fault.text);
    }
    text_free(&content);
    if (!document || json_is_object(document))
        return document;
    error_set(err, ERROR_USAGE, "%s: expected a JSON object", path);
    json_decref(document);
    return NULL;
}
