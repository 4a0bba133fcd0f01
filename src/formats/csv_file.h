// CSV: reading rows, and writing cells that stay text.
#pragma once

#include "model/field.h"

#include <stdio.h>

enum { CSV_MOST_CELLS = 256 };

typedef bool csv_listener(void *owner, char **cells, size_t count, struct error *err);

// Hands over each row that is not blank, without the empty cells at its end. An error names its
// line.
bool csv_file_read(const char *text, char separator, csv_listener *listener, void *owner,
                   struct error *err);

void csv_file_cell(FILE *stream, const json_t *value);
// `rows` is the result's array of rows, or OUTER.INNER for an array in each of its elements.
// `columns` are members of a row, by paths such as device.name, separated by spaces.
void csv_file_table(FILE *stream, const json_t *result, const char *rows, const char *columns);
