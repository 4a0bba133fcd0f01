// The fields of the Run tab's form, which come from the tables of workloads and options, and the
// commands that they make.
#pragma once

#include "ui/view.h"

#define FORM_FILE "file" // the field for a problem file

struct field {
    enum { FIELD_START, FIELD_MODE, FIELD_DEVICE, FIELD_WORKLOAD, FIELD_OPTION } kind;
    const char *group;
    struct option option; // its name, help and, for an option, all the rest
    const char *title;    // of a device; for an option, the workload that it belongs to, if any
};

struct fields {
    struct field *items; // the caller frees them
    size_t count;
};

struct fields form_fields(const struct ui *ui);
bool form_is_ticked(const struct ui *ui, const struct field *field);
struct label form_key(const struct field *field); // in the form's `ticked` or `values`
const char *form_value(const struct ui *ui, const struct field *field); // "" for the default
json_t *form_commands(const struct ui *ui); // the words of each; a new reference
