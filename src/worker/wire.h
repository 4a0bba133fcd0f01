// Messages between the parent and a worker: a 32-bit length, then that much JSON.
#pragma once

#include "model/field.h"

#define WORKER_ARGUMENT "--worker"

enum { WIRE_FD = 3, WIRE_LONGEST = 16 << 20 };

enum wire_state { WIRE_INCOMPLETE, WIRE_MESSAGE, WIRE_GARBLED };

// In a child before its exec: makes `wire` WIRE_FD and `output` the standard output and error,
// leaves it no input, and unblocks every signal.
void wire_hand_over(int wire, int output);
void wire_send(json_t *message); // the child's side, which waits; takes the message
void wire_encode(struct text *stream, const json_t *message);
// Takes one message, an object, from the front of the stream.
enum wire_state wire_decode(struct text *stream, json_t **message);
