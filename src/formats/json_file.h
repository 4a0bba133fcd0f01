#pragma once

#include "model/field.h"

#include <stdio.h>

// The most text that a file may hold, after gzip. Parsed, it takes about ten times as much memory.
enum json_file_limit { JSON_FILE_PROBLEM = 16 << 20, JSON_FILE_RESULTS = 512 << 20 };

// Reads a file, plain or gzip, unless it passes the limit or what the host's memory could parse.
bool json_file_text(const char *path, enum json_file_limit limit, struct text *content,
                    struct error *err);
// Each gives a JSON object, or NULL on an error, which names the line.
json_t *json_file_parse(const char *text, struct error *err);
json_t *json_file_read(const char *path, enum json_file_limit limit, struct error *err);
void json_file_write(FILE *stream, const json_t *document);
