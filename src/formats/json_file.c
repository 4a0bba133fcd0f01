#include "formats/json_file.h"

#include "base/files.h"
#include "base/mem.h"

bool json_file_text(const char *path, enum json_file_limit limit, struct text *content,
                    struct error *err) {
    const uint64_t room = mem_host_available() / 16;
    return files_read_text(path, MIN((uint64_t)limit, room), content, err);
}

json_t *json_file_parse(const char *text, struct error *err) {
    json_error_t fault;
    json_t *document = json_loads(text, 0, &fault);
    if (json_is_object(document))
        return document;
    if (document)
        error_set(err, ERROR_USAGE, "expected a JSON object");
    else if (!*fault.text)
        error_set(err, ERROR_USAGE, "too large to parse in the memory that is free");
    else
        error_set(err, ERROR_USAGE, "line %d, column %d: not JSON: %s", fault.line, fault.column,
                  fault.text);
    json_decref(document);
    return NULL;
}

json_t *json_file_read(const char *path, enum json_file_limit limit, struct error *err) {
    struct text content = {0};
    json_t *document = NULL;
    if (json_file_text(path, limit, &content, err) &&
        !(document = json_file_parse(text_get(&content), err)))
        error_prefix(err, "%s", path);
    text_free(&content);
    return document;
}

// The pieces are a few bytes long, so a call of fwrite for each would take a third of the time.
static int write_piece(const char *bytes, size_t count, void *stream) {
    for (size_t i = 0; i < count; i++)
        if (putc_unlocked(bytes[i], stream) == EOF)
            return -1;
    return 0;
}

void json_file_write(FILE *stream, const json_t *document) {
    // ASCII, because a terminal obeys some control characters that JSON allows.
    json_dump_callback(document, write_piece, stream, JSON_INDENT(2) | JSON_ENSURE_ASCII);
    fputc('\n', stream);
}
