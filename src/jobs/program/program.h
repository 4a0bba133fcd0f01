// The user's program: its start, with the tracer in its environment, its signals and its end.
#pragma once

#include "jobs/job.h"

#include <sys/types.h>

enum { PROGRAM_CANNOT_RUN = 126, PROGRAM_NOT_FOUND = 127 };

struct traced_program {
    pid_t pid; // 0 unless it runs
    uint64_t started_ns, ended_ns;
    int exit_status;  // as a shell gives it
    int signal;       // that ended it, or 0
    int end_fd;       // becomes readable when it ends; -1 where the system has no such thing
    bool leads_group; // of processes, which all get its signals
    double cancelled_at;
};

// What its tracer is to do. With neither, it gets no tracer.
struct program_setup {
    const char *socket_name;   // for a trace
    const char *orders_folder; // for captures and winners
};

// The tracer's path, which the caller frees. It lies beside the executable in a build folder, or in
// an installation, which may have been moved.
char *program_find_tracer(struct error *err);

// Where it cannot be started, that is the error, and its exit status says why.
bool program_start(struct traced_program *program, const struct request *request,
                   const struct program_setup *setup, struct error *err);
// True once it has ended. Until then the job waits for it, and ends it if the job is cancelled.
bool program_follow(struct job *job, struct traced_program *program);
double program_wall_ms(const struct traced_program *program); // once it has ended
bool program_was_interrupted(void); // clscope has got a signal that asks it to end
