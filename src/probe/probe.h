// Finding and describing devices. This folder holds every OpenCL call.
//
// Each function of the folder that takes an error does nothing once that error is set, so that a
// caller can make a row of calls and look once. A function that gives a pointer then gives NULL.
#pragma once

#include "model/device.h"

// An array of platforms: `name`, `vendor`, `version`, `devices[]`, and `message` if listing failed.
json_t *probe_platforms(struct error *err);

// An array of rows: `name`, `group`, and either `value` and `text` or `error`.
json_t *probe_properties(const struct device *device, struct error *err);

// More such rows, which need a context and the compiler, and so can bring a bad driver down.
struct context;
json_t *probe_live_properties(struct context *context);

// The ICD loader in use: `path`, and `name` and `version` where it tells.
json_t *probe_loader(void);

// Whether `library` loads and has an ICD's entry point. `path` gets the file that was loaded.
bool probe_library(const char *library, struct text *path, struct error *err);
