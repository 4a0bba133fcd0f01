// What the files of the T1 reader share.
#pragma once

#include "formats/t1.h"

// The text of an expression that may also be written as a number or a list. The caller frees it.
char *t1_expression(const json_t *value);
bool t1_is(const json_t *object, const char *key, const char *word); // in any letter case
// A file that the problem names; NULL if there is none. The caller frees it.
char *t1_find_file(const struct t1 *t1, const char *name, const char *place, struct error *err);
void t1_add_constants(const struct t1 *t1, struct space *space);

bool t1_read_arguments(struct t1 *t1, struct error *err);
void t1_release_arguments(struct t1 *t1);
