// Messages between the parent and a worker: a 32-bit length, then that much JSON.
#pragma once

#include "model/field.h"

#define WORKER_ARGUMENT "--worker"

enum { WIRE_FD = 3, WIRE_LONGEST = 16 << 20 };

enum wire_state { WIRE_INCOMPLETE, WIRE_MESSAGE, WIRE_GARBLED };

void wire_encode(struct text *stream, const json_t *message);
// Takes one message, an object, from the front of the stream.
enum wire_state wire_decode(struct text *stream, json_t **message);
