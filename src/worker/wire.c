#include "worker/wire.h"

#include <stdlib.h>

void wire_encode(struct text *stream, const json_t *message) {
    char *body = json_dumps(message, JSON_COMPACT);
    const uint32_t length = body ? (uint32_t)strlen(body) : 0;
    text_add_bytes(stream, &length, sizeof length);
    text_add(stream, body ? body : "");
    free(body);
}

enum wire_state wire_decode(struct text *stream, json_t **message) {
    uint32_t length;
    *message = NULL;
    if (stream->length < sizeof length)
        return WIRE_INCOMPLETE;
    memcpy(&length, stream->data, sizeof length);
    if (length > WIRE_LONGEST)
        return WIRE_GARBLED;
    if (stream->length < sizeof length + length)
        return WIRE_INCOMPLETE;
    *message = json_loadb(stream->data + sizeof length, length, 0, NULL);
    text_drop_front(stream, sizeof length + length);
    if (json_is_object(*message))
        return WIRE_MESSAGE;
    json_decref(*message);
    *message = NULL;
    return WIRE_GARBLED;
}
