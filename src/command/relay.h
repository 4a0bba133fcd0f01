// A command in a process of its own, and a copy of its job's state that grows as it reports. A job
// waits for the disk, for the database's lock and for its own searches; whoever holds a relay does
// not.
#pragma once

#include "jobs/job.h"

#define RELAY_ARGUMENT "--relay"

struct relay {
    json_t *result, *live, *notes; // as in a job
    json_t *drivers;               // of its listing, until that is complete
    struct progress progress;
    struct error error;
    int status; // the command's exit status
    bool done;
    pid_t pid;
    int fd; // to wait on
    struct text received;
};

// `words` follow "clscope". Drivers that failed among `platforms`, which may be NULL, are not asked
// again.
void relay_start(struct relay *relay, const json_t *words, const json_t *platforms);
// Takes in what has arrived, for a few milliseconds at most. True if there is more at once.
bool relay_step(struct relay *relay);
void relay_cancel(
    const struct relay *relay); // finished work is kept; go on stepping until it is done
// An unfinished command is cancelled, or with `at_once` killed.
void relay_release(struct relay *relay, bool at_once);
void relay_reap(double seconds); // the processes of released relays, waiting this long for them

// The whole life of a relay's process; the arguments follow RELAY_ARGUMENT.
int relay_serve(int argc, const char *const *argv);
