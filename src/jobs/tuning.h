// One tuning of one task: the search, the finals, and the stored record.
#pragma once

#include "jobs/agenda.h"

struct tuning;

bool tuning_check(struct job *job); // the request's search options; a failure is the job's error
bool tuning_needs_device(const struct job *job);
void tuning_count(struct job *job, struct agenda *agenda); // for --count

// NULL, with the job's error set, on bad input.
struct tuning *tuning_start(struct job *job, const struct item *item);
struct tuning *tuning_start_replay(struct job *job);
bool tuning_step(struct tuning *tuning); // true once its run has been added to the job
void tuning_free(struct tuning *tuning);
