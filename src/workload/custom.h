// What the jobs need of a user's kernel beyond struct workload.
#pragma once

#include "workload/workload.h"

// custom.c

// The name under which the runs of a problem file are stored, as the `kernel` of their problem.
bool custom_kernel_name(const char *path, struct text *name, struct error *err);
struct settings custom_variables(const struct settings *problem);

// custom_options.c
extern const struct workload_option CUSTOM_OPTIONS[];
// Those that describe a .cl file. The others are for any kernel of the user's.
#define CUSTOM_SOURCE_OPTIONS "kernel global local arg fill vary where operations build-options"

// Fills an empty input from the order's file and options. Without a signature, the document of a
// .cl file is a draft. It names files from `folder`, or from its own where that is NULL.
bool custom_read_options(const struct task_order *order, const char *folder,
                         struct task_input *input, struct error *err);

// The values of an option that can be repeated. For the second, each has the form NAME=TEXT.
struct strings custom_option_values(const struct settings *options, const char *name);
// Whether an option's value goes on with another NAME= after a comma, as in "1,N=2".
bool custom_option_has_second_name(const char *value);
struct settings custom_option_pairs(const struct settings *options, const char *option,
                                    struct error *err);
