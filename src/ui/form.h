// The fields of the Run tab's form, which come from the tables of workloads and options, and the
// commands that they make.
#pragma once

#include "ui/view.h"

#define FORM_FILE "file" // the field for a problem file

struct field {
    enum { FIELD_START, FIELD_MODE, FIELD_DEVICE, FIELD_WORKLOAD, FIELD_OPTION } kind;
    const char *group;
    struct option option; // its name, help and, for an option, all the rest
    const char *title;    // of a device
};

struct fields {
    struct field *items; // the caller frees them
    size_t count;
};

struct fields form_fields(const struct ui *ui);
bool form_is_ticked(const struct ui *ui, const struct field *field);
const char *form_value(const struct ui *ui, const char *name); // "" for the default
json_t *form_commands(const struct ui *ui); // words, for each ticked device; a new reference
