// Parameters are a JSON object of names and scalar values, in the order of their space.
#pragma once

#include "model/field.h"

// The parameter that says which kernel of several the others belong to.
#define PARAMS_VARIANT "VARIANT"

// Reads "A=1 B=x", separated by spaces or commas. Values stay strings: only a space knows their
// types. NULL on an error.
json_t *params_parse(const char *text, struct error *err);

// Adds " -DNAME=VALUE" for each parameter.
void params_add_defines(struct text *options, const json_t *params);

// Adds a #define line for each.
void params_add_header(struct text *source, const json_t *params);

// Whether a string can stand in a #define without reaching past its line.
bool params_value_is_safe(const char *value);
