// The tasks that `run` or `tune` asks for, on each device, in order.
#pragma once

#include "jobs/common.h"

struct item {
    const struct device *device;
    struct task task;
    json_t *earlier; // the whole tuning runs that it resumes, or NULL
};

struct agenda {
    struct item *items;
    size_t count;
    struct worker *inspector;
    json_t *inspected; // what the workload's `inspect` gave
};

// Checks WHAT and the workloads' options, which needs no device. Failures are the job's error.
bool agenda_check(struct job *job, bool tuning);
// Has a worker read the file that the options name, if any. True once that is over.
bool agenda_inspect(struct job *job, struct agenda *agenda);
bool agenda_make(struct job *job, struct agenda *agenda, bool tuning);
void agenda_release(struct agenda *agenda);

// Appends the tasks of one WHAT.
bool agenda_add(struct job *job, struct agenda *agenda, const char *what,
                const struct device *device);
