// What a user can ask for. A front end starts a job, waits on its descriptors, and steps it until
// it is done; no call here waits for a driver.
#pragma once

#include "model/run.h"
#include "store/store.h"
#include "worker/supervisor.h"

// Zero, NULL or false is always the default. A job borrows its request.
struct request {
    const char *db, *device;
    json_t *icds;      // strings
    json_t *arguments; // strings: WHAT, a pattern, RUNS or files, as the job reads them
    json_t *options;   // the workloads' options, as strings
    json_t *tags;
    double timeout;
    bool no_store, verbose, defaults, count, trend, move;

    uint64_t samples, seed, repeat;
    const char *params, *params_from;
    double tune_first; // seconds

    const char *strategy, *model, *search, *resume, *shard, *replay;
    double budget, fraction;
    uint64_t trials, jobs;

    double soak;
    const char *host, *kind, *since, *match, *sort;
    uint64_t limit, offset;
    const char *fail_slower, *format, *output;

    // Of an earlier listing; drivers that failed there are not asked again.
    const json_t *bad_platforms;
};

struct progress {
    struct label title; // what is in hand
    char phase[32];
    uint64_t done, total; // pieces of the whole job
    bool tuning;
    uint64_t trials;
    double share, best_ms, seconds_left; // of a tuning; NaN where unknown
};

json_t *progress_to_json(const struct progress *progress);
void progress_from_json(struct progress *progress, const json_t *object);

// The devices, which every job that needs one finds first.
struct listing {
    json_t *drivers;   // as drivers_list gives them, each with its worker's reply merged in
    json_t *platforms; // name, icd, status, message
    struct device *devices;
    size_t count;
    struct worker **workers;
    bool done;
};

struct job {
    const struct job_kind *kind;
    const struct request *request;
    json_t *result; // the command's JSON form, which grows as work ends
    json_t *notes;  // warnings and drivers' output, as strings; the front end empties it
    json_t *live;   // the tuning in hand, with the trials that have ended; else NULL
    char *document; // what `export` made, unless it wrote a file
    struct progress progress;
    struct error error; // why the job could not be done
    bool found_wrong, found_failure, found_slower, cancelled;

    struct crew *crew;
    struct listing listing;
    struct store *store;
    bool store_failed, finished;
    void *state;
};

struct job_kind {
    size_t state_bytes;
    // Optional. Checks the request before any driver is asked; false if no devices are needed.
    bool (*begin)(struct job *job);
    bool (*step)(struct job *job);    // true once it is done
    void (*release)(struct job *job); // optional
};

extern const struct job_kind JOB_DEVICES, JOB_INFO, JOB_DOCTOR, JOB_RUN, JOB_TUNE, JOB_HISTORY,
    JOB_SHOW, JOB_COMPARE, JOB_IMPORT, JOB_EXPORT, JOB_TAG, JOB_FORGET;

struct job *job_start(const struct job_kind *kind, const struct request *request);
size_t job_fds(const struct job *job, struct pollfd *fds); // at most CREW_MOST_FDS
int job_wait_ms(const struct job *job);                    // the longest wait before the next step
bool job_step(struct job *job);                            // true once it is done
void job_cancel(struct job *job); // finished work is kept; go on stepping until it is done
void job_free(struct job *job);
enum { JOB_INTERRUPTED = 130 };
int job_exit_status(const struct job *job);

// Whether a row of `info` is among those that `pattern`, which may be NULL, asks for.
bool job_property_matches(const json_t *row, const char *pattern);
