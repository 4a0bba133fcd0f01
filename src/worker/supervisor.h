// The parent's side of its workers. Nothing here blocks, and nothing here loads a driver.
#pragma once

#include "model/status.h"

#include <poll.h>

enum { CREW_MOST_WORKERS = 128, CREW_MOST_FDS = 2 * CREW_MOST_WORKERS };

// The workers of one job, so that a front end can wait for all of them at once.
struct crew;
struct worker;

typedef void output_listener(void *owner, const char *line);

// `listener` gets each line that a driver prints.
struct crew *crew_create(output_listener *listener, void *owner);
void crew_dismiss(struct crew *crew); // frees every worker that is left
void crew_free(struct crew *crew);
size_t crew_fds(const struct crew *crew, struct pollfd *fds); // at most CREW_MOST_FDS
double crew_patience(const struct crew *crew); // seconds until something is due without any input
bool crew_reap(struct crew *crew);             // true once no killed process is left to wait for

// A worker sees only the driver `library`; with NULL it sees what the system's loader gives. Its
// process starts with the first request, and starts anew after anything that may have spoilt it.
struct worker *worker_create(struct crew *crew, const char *library);
// For several drivers at once: `library` is then a folder of .icd files, and since some loaders
// read no other folder than the system's, `libraries` names the same drivers, separated by colons.
void worker_see_all(struct worker *worker, const char *libraries);
void worker_free(struct worker *worker); // kills the process

// Takes `request`. Its `timeout` is the deadline of each phase in seconds; `run_timeout` can
// shorten that of the run phase.
void worker_ask(struct worker *worker, json_t *request);

// The reply, which the caller owns, or NULL while there is none. A crash, an exit or a missed
// deadline is a reply too: `status`, `message`, `phase` and `item` say what happened where.
json_t *worker_poll(struct worker *worker);

bool worker_is_busy(const struct worker *worker);
bool worker_is_alive(const struct worker *worker);
const char *worker_phase(const struct worker *worker);
