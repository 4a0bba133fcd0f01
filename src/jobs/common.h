// What the jobs share among themselves.
#pragma once

#include "jobs/job.h"
#include "workload/workload.h"

void job_note(struct job *job, const char *format, ...) PRINTF_LIKE(2, 3);
const char *job_argument(const struct job *job, size_t index); // NULL past the last
json_t *job_array(struct job *job, const char *key);           // of the result; made if missing

// A request to a worker, with its deadline. `device` and `task` may be NULL.
json_t *job_request(const struct job *job, const char *op, const struct device *device,
                    const struct task *task);

// Opens the database for a job that is about nothing else; a failure is the job's error.
struct store *job_need_store(struct job *job, bool to_write);
// For a job that can do without: a failure is a note and a failing exit status, and gives NULL.
struct store *job_try_store(struct job *job, bool to_write);
// Saves the run unless the request says not to; as store_save, and as job_try_store on a failure.
void job_save(struct job *job, struct run *run, const json_t *trials);
// Adds a finished run to the result, and counts its status towards the exit status.
void job_add_run(struct job *job, const struct run *run);
// The runs that RUNS names; NULL, with the job's error set, on a failure.
json_t *job_load_runs(struct job *job, const char *selector, enum detail detail);

void job_load_arguments(struct job *job, enum detail detail); // each RUNS, into the result's `runs`
bool job_lists_runs(struct job *job); // the `begin` of a job that gives `runs` and needs no device
// Starts the record of a task on a device, with the request's tags and seed.
void job_start_run(const struct job *job, struct run *run, const char *kind,
                   const struct task *task, const struct device *device);
struct label task_source_hash(const struct task *task);

bool listing_step(struct job *job); // true once every driver has answered or failed
void listing_release(struct listing *listing);
// Warns of each driver that failed, for a job that goes on with the others.
void listing_warn(struct job *job);
// The devices of -d, else the default one or all; as indices that the caller frees. None is an
// error.
size_t *listing_select(struct job *job, bool all_by_default, size_t *count);
extern const char NO_DEVICE_ADVICE[];
