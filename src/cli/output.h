// A result in the form that was asked for.
#pragma once

#include "cli/commands.h"

#include <stdio.h>

size_t output_width(FILE *stream);
void output_page(FILE *stream, struct page *page);          // and releases it
void output_message(const char *lead, const char *message); // on standard error
void output_json(FILE *stream, const json_t *result);
void output_csv(FILE *stream, const struct csv_form *form, const json_t *result);

// `export`: to the invocation's file, else to standard output.
bool output_export(const struct invocation *invocation, const json_t *result, struct error *err);
