#pragma once

#include "model/field.h"

// The most text that a file may hold, after gzip. Parsed, it takes about ten times as much memory.
enum json_file_limit { JSON_FILE_PROBLEM = 16 << 20, JSON_FILE_RESULTS = 1 << 30 };

// Reads a JSON object, plain or gzip. A Kernel Tuner cache that was cut off between two entries is
// closed first. NULL on an error, which names the line.
json_t *json_file_read(const char *path, enum json_file_limit limit, struct error *err);
