// Which parameters a run uses.
#pragma once

#include "jobs/common.h"

// The stored tuning that applies to the task: the exact one, else the nearest problem's whose
// winner suits this one. A new reference to its summary, or NULL.
json_t *choice_find_tuning(struct job *job, const struct task *task, const struct device *device);

// A kernel without a reference is held against the configuration that its tuning was held against.
void choice_keep_baseline(const struct task *task, const json_t *tuning);

// Sets the run's `params` and `params_from`, and says where they came from in `params_note`.
// `fresh` is a tuning of this very task that the job has just made, or NULL.
bool choice_make(struct job *job, struct run *run, const struct task *task, const json_t *fresh,
                 struct error *err);
