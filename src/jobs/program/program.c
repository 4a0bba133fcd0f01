#include "jobs/program/program.h"

#include "base/clock.h"
#include "base/files.h"
#include "tracer/installed.h"
#include "tracer/orders.h"
#include "tracer/protocol.h"
#include "worker/drivers.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static const int PASSED_SIGNALS[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2};

// Where the system has no descriptor for a process, it is looked at this often.
enum { LOOK_EVERY_MS = 1, WAIT_MS = 200 };
static const double PATIENCE_S = 2; // with a cancelled program

static volatile sig_atomic_t running_pid, interrupted, leads_session;

// What the terminal sends has reached the program too, but for a hang-up that goes only to the
// leader of the session.
static void pass_on(int signal, siginfo_t *origin, void *context) {
    (void)context;
    const int saved = errno;
    const bool is_ours_alone = origin->si_code != SI_KERNEL || (signal == SIGHUP && leads_session);
    if (running_pid && is_ours_alone && origin->si_pid != running_pid)
        kill(running_pid, signal);
    if (signal != SIGUSR1 && signal != SIGUSR2)
        interrupted = 1;
    errno = saved;
}

// One that is ignored, as under nohup, stays so for the program.
static void set_handlers(const struct sigaction *action) {
    for (size_t i = 0; i < COUNT_OF(PASSED_SIGNALS); i++) {
        struct sigaction before;
        if (sigaction(PASSED_SIGNALS[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(PASSED_SIGNALS[i], action, NULL);
    }
}

bool program_was_interrupted(void) {
    return interrupted;
}

char *program_find_tracer(struct error *err) {
    static const char *const PLACES[] = {".", CLSCOPE_TRACER_FROM_BINDIR, TRACER_INSTALLED_FOLDER};
    char *own = realpath("/proc/self/exe", NULL);
    char *folder = files_folder_of(own ? own : "/");
    char *found = NULL;
    for (size_t i = 0; !found && i < COUNT_OF(PLACES); i++) {
        struct text path = {0};
        text_addf(&path, "%s%s/" TRACER_LIBRARY, *PLACES[i] == '/' ? "" : folder, PLACES[i]);
        found = realpath(path.data, NULL);
        text_free(&path);
    }
    if (!found)
        error_set(
            err, ERROR_FAILED,
            TRACER_LIBRARY
            " is neither in %s nor in %s; build or install all of clscope, not only its executable",
            folder, TRACER_INSTALLED_FOLDER);
    else if (strchr(found, ':'))
        error_set(err, ERROR_FAILED, "loaders cannot be given %s, since its path has a colon",
                  found);
    free(folder);
    free(own);
    return found;
}

// The tracer comes first: as a layer it is then next to the driver.
static void prepend(const char *variable, const char *tracer) {
    const char *before = getenv(variable);
    struct text list = {0};
    text_add(&list, tracer);
    if (before && *before)
        text_join(&list, ":", before);
    setenv(variable, list.data, 1);
    text_free(&list);
}

static void set_environment(const struct request *request, const char *tracer,
                            const struct program_setup *setup) {
    struct drivers drivers = drivers_list(&(struct strings){0});
    struct text libraries = {0};
    FOR_EACH (driver, drivers)
        if (driver->icd.length)
            text_join(&libraries, ":", driver->icd.data);
    setenv(TRACER_DRIVERS_VARIABLE, text_get(&libraries), 1);
    if (setup->socket_name)
        setenv(TRACER_SOCKET_VARIABLE, setup->socket_name, 1);
    if (setup->orders_folder)
        setenv(ORDERS_VARIABLE, setup->orders_folder, 1);
    setenv(TRACER_EVERY_VARIABLE, label_of("%" PRIu64, request->every).text, 1);
    prepend("OPENCL_LAYERS", tracer);
    prepend("OCL_ICD_FILENAMES", tracer);
    text_free(&libraries);
    record_list_release(&DRIVER_TYPE, &drivers);
}

// The parent has one thread, so anything may be called between the fork and the exec.
static void become_program(const struct request *request, const char *tracer,
                           const struct program_setup *setup, const sigset_t *mask, int report_fd) {
    set_handlers(&(struct sigaction){.sa_handler = SIG_DFL});
    sigprocmask(SIG_SETMASK, mask, NULL);
    if (request->is_detached)
        setpgid(0, 0);
    if (tracer)
        set_environment(request, tracer, setup);
    if (request->streams) {
        dup2(request->streams->input, STDIN_FILENO);
        dup2(request->streams->output, STDOUT_FILENO);
        dup2(request->streams->errors, STDERR_FILENO);
    }
    char **words = (char **)mem_alloc(request->arguments.count + 1, sizeof *words);
    memcpy((void *)words, (const void *)request->arguments.items,
           request->arguments.count * sizeof *words);
    if (!request->directory || chdir(request->directory) == 0)
        execvp(words[0], words);
    const int cause = errno;
    _exit(write(report_fd, &cause, sizeof cause) == sizeof cause ? PROGRAM_CANNOT_RUN : 1);
}

// Gives the errno of a fork or an exec that failed, or 0.
static int spawn(struct traced_program *program, const struct request *request, const char *tracer,
                 const struct program_setup *setup) {
    int report[2];
    if (pipe2(report, O_CLOEXEC) != 0)
        return errno;
    sigset_t all;
    sigset_t mask;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &mask);
    set_handlers(&(struct sigaction){.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART});
    leads_session = getsid(0) == getpid();
    program->started_ns = clock_now_ns();
    const pid_t pid = fork();
    if (pid == 0)
        become_program(request, tracer, setup, &mask, report[1]);
    int cause = pid < 0 ? errno : 0;
    close(report[1]);
    if (pid > 0 && read(report[0], &cause, sizeof cause) == sizeof cause)
        waitpid(pid, NULL, 0);
    close(report[0]);
    program->pid = cause ? 0 : pid;
    running_pid = program->pid;
    sigprocmask(SIG_SETMASK, &mask, NULL);
    return cause;
}

bool program_start(struct traced_program *program, const struct request *request,
                   const struct program_setup *setup, struct error *err) {
    *program = (struct traced_program){.end_fd = -1, .leads_group = request->is_detached};
    struct stat info;
    if (request->directory && (stat(request->directory, &info) != 0 || !S_ISDIR(info.st_mode)))
        return FAIL(err, ERROR_USAGE, "--directory: there is no folder %s", request->directory);
    char *tracer = setup->socket_name || setup->orders_folder ? program_find_tracer(err) : NULL;
    const int cause = err->kind ? 0 : spawn(program, request, tracer, setup);
    free(tracer);
    if (cause) {
        program->exit_status = cause == ENOENT ? PROGRAM_NOT_FOUND : PROGRAM_CANNOT_RUN;
        error_set(err, ERROR_FAILED, "cannot start %s: %s", request->arguments.items[0],
                  strerror(cause));
    }
    if (program->pid)
        program->end_fd = (int)syscall(SYS_pidfd_open, program->pid, 0);
    return !err->kind;
}

static bool has_ended(struct traced_program *program) {
    siginfo_t end = {0};
    if (!program->pid)
        return true;
    // It is reaped only once no signal can be passed to its number any more.
    if (waitid(P_PID, (id_t)program->pid, &end, WEXITED | WNOHANG | WNOWAIT) != 0 || !end.si_pid)
        return false;
    program->ended_ns = clock_now_ns();
    running_pid = 0;
    waitpid(program->pid, NULL, 0);
    program->pid = 0;
    program->signal = end.si_code == CLD_EXITED ? 0 : end.si_status;
    program->exit_status = program->signal ? 128 + program->signal : end.si_status;
    if (program->end_fd >= 0)
        close(program->end_fd);
    program->end_fd = -1;
    return true;
}

static void end_cancelled(struct traced_program *program) {
    const pid_t target = program->leads_group ? -program->pid : program->pid;
    if (program->cancelled_at == 0) {
        program->cancelled_at = clock_now();
        if (!interrupted) // or it has got that signal already
            kill(target, SIGINT);
    } else if (clock_now() > program->cancelled_at + PATIENCE_S) {
        kill(target, SIGKILL);
    }
}

bool program_follow(struct job *job, struct traced_program *program) {
    if (job->cancelled && program->pid)
        end_cancelled(program);
    const bool is_over = has_ended(program);
    job->own_wait = (struct own_wait){.is_set = !is_over,
                                      .fd = program->end_fd,
                                      .most_ms = program->end_fd < 0 ? LOOK_EVERY_MS : WAIT_MS};
    return is_over;
}

double program_wall_ms(const struct traced_program *program) {
    return (double)(program->ended_ns - program->started_ns) * 1e-6;
}
