#include "worker/supervisor.h"

#include "base/clock.h"
#include "base/mem.h"
#include "base/units.h"
#include "worker/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_LINE = 1000, READS_PER_POLL = 64 };

// A process stuck in the kernel outlives SIGKILL, so it is waited for only this long.
static const double REAP_SECONDS = 2;

struct worker {
    struct crew *crew;
    char *library, *libraries;
    pid_t pid; // 0 while there is no process
    int wire, output;
    struct text sending, received, line;
    struct label last_line, phase, failure;
    int64_t item;
    bool busy;
    double timeout, run_timeout, deadline;
};

struct corpse {
    pid_t pid;
    double given_up;
};

struct crew {
    struct worker *workers[CREW_MOST_WORKERS];
    struct corpse *corpses;
    size_t corpse_count;
    output_listener *listener;
    void *owner;
};

struct crew *crew_create(output_listener *listener, void *owner) {
    struct crew *crew = mem_alloc(1, sizeof *crew);
    crew->listener = listener;
    crew->owner = owner;
    return crew;
}

void crew_dismiss(struct crew *crew) {
    for (size_t i = 0; i < CREW_MOST_WORKERS; i++)
        worker_free(crew->workers[i]);
}

void crew_free(struct crew *crew) {
    crew_dismiss(crew);
    crew_reap(crew);
    free(crew->corpses);
    free(crew);
}

size_t crew_fds(const struct crew *crew, struct pollfd *fds) {
    size_t count = 0;
    for (size_t i = 0; i < CREW_MOST_WORKERS; i++) {
        const struct worker *worker = crew->workers[i];
        if (!worker || !worker->busy)
            continue;
        fds[count++] =
            (struct pollfd){worker->wire, worker->sending.length ? POLLIN | POLLOUT : POLLIN, 0};
        fds[count++] = (struct pollfd){worker->output, POLLIN, 0};
    }
    return count;
}

double crew_patience(const struct crew *crew) {
    // The end of a process is polled for: there is no descriptor for it on every kernel.
    const double soon = 0.0005;
    double patience = crew->corpse_count ? soon : 0.25;
    for (size_t i = 0; i < CREW_MOST_WORKERS; i++) {
        const struct worker *worker = crew->workers[i];
        if (worker && worker->busy)
            patience = fmin(patience, worker->wire < 0 ? 4 * soon : worker->deadline - clock_now());
    }
    return fmax(patience, 0);
}

bool crew_reap(struct crew *crew) {
    for (size_t i = crew->corpse_count; i-- > 0;)
        if (waitpid(crew->corpses[i].pid, NULL, WNOHANG) != 0 ||
            clock_now() > crew->corpses[i].given_up)
            crew->corpses[i] = crew->corpses[--crew->corpse_count];
    return crew->corpse_count == 0;
}

struct worker *worker_create(struct crew *crew, const char *library) {
    size_t slot = 0;
    while (crew->workers[slot])
        if (++slot == CREW_MOST_WORKERS)
            abort(); // every job bounds its workers well below this
    struct worker *worker = crew->workers[slot] = mem_alloc(1, sizeof *worker);
    *worker = (struct worker){.crew = crew,
                              .library = library && *library ? mem_strdup(library) : NULL,
                              .wire = -1,
                              .output = -1};
    return worker;
}

void worker_see_all(struct worker *worker, const char *libraries) {
    worker->libraries = mem_strdup(libraries);
}

static void close_fd(int *fd) {
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

static void end_process(struct worker *worker) {
    if (worker->pid) {
        kill(-worker->pid, SIGKILL);
        *MEM_PUSH(worker->crew->corpses, worker->crew->corpse_count) =
            (struct corpse){worker->pid, clock_now() + REAP_SECONDS};
    }
    worker->pid = 0;
    close_fd(&worker->wire);
    close_fd(&worker->output);
    text_free(&worker->sending);
    text_free(&worker->received);
    text_free(&worker->line);
}

void worker_free(struct worker *worker) {
    if (!worker)
        return;
    end_process(worker);
    for (size_t i = 0; i < CREW_MOST_WORKERS; i++)
        if (worker->crew->workers[i] == worker)
            worker->crew->workers[i] = NULL;
    free(worker->library);
    free(worker->libraries);
    free(worker);
}

// The parent has one thread, so anything may be called between the fork and the exec.
static void become_worker(const struct worker *worker, pid_t parent, int wire, int output) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // Crashes are expected here, and a core of a device's buffers takes minutes.
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    wire_hand_over(wire, output);
    if (worker->library) { // each loader reads only one of these as a library
        setenv("OCL_ICD_VENDORS", worker->library, 1);
        setenv("OCL_ICD_FILENAMES", worker->libraries ? worker->libraries : worker->library, 1);
    }
    if (getppid() == parent)
        execl("/proc/self/exe", "clscope", WORKER_ARGUMENT, (char *)NULL);
    _exit(127);
}

static void start_process(struct worker *worker) {
    int wire[2] = {-1, -1}, output[2] = {-1, -1};
    const pid_t parent = getpid();
    pid_t pid = -1;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, wire) == 0 &&
        pipe2(output, O_CLOEXEC) == 0)
        pid = fork();
    if (pid == 0)
        become_worker(worker, parent, wire[1], output[1]);
    worker->failure =
        pid < 0 ? label_of("cannot start a worker: %s", strerror(errno)) : (struct label){""};
    close_fd(&wire[1]);
    close_fd(&output[1]);
    worker->pid = MAX(pid, 0);
    worker->wire = wire[0];
    worker->output = output[0];
    if (pid < 0) {
        end_process(worker);
        return;
    }
    setpgid(pid, pid); // here too, so that the group exists before it is first killed
    fcntl(worker->wire, F_SETFL, O_NONBLOCK);
    fcntl(worker->output, F_SETFL, O_NONBLOCK);
}

static double phase_timeout(const struct worker *worker) {
    if (text_equal(worker->phase.text, "wait"))
        return INFINITY;
    return text_equal(worker->phase.text, "run") ? fmin(worker->timeout, worker->run_timeout)
                                                 : worker->timeout;
}

static void enter_phase(struct worker *worker, const char *phase, int64_t item) {
    TEXT_COPY(worker->phase.text, phase);
    worker->item = item;
    worker->deadline = clock_now() + phase_timeout(worker);
}

static void flush(struct worker *worker) {
    const ssize_t sent =
        send(worker->wire, text_get(&worker->sending), worker->sending.length, MSG_NOSIGNAL);
    text_drop_front(&worker->sending, (size_t)MAX(sent, 0));
}

void worker_ask(struct worker *worker, json_t *request) {
    if (!worker->pid)
        start_process(worker);
    worker->busy = true;
    worker->last_line = (struct label){""};
    worker->timeout = field_real(request, "timeout");
    worker->run_timeout = field_real(request, "run_timeout");
    enter_phase(worker, "probe", -1);
    wire_encode(&worker->sending, request);
    flush(worker);
    json_decref(request);
}

// Bounded, since a driver may print without end.
static void drain(int *fd, struct text *into) {
    char chunk[1 << 14];
    for (size_t reads = 0; *fd >= 0 && reads < READS_PER_POLL; reads++) {
        const ssize_t count = read(*fd, chunk, sizeof chunk);
        if (count < 0 && (errno == EAGAIN || errno == EINTR))
            return;
        if (count <= 0)
            close_fd(fd);
        else
            text_add_bytes(into, chunk, (size_t)count);
    }
}

static void read_output(struct worker *worker) {
    drain(&worker->output, &worker->line);
    size_t done = 0;
    while (done < worker->line.length) {
        const char *start = worker->line.data + done;
        const size_t left = worker->line.length - done;
        const char *end = memchr(start, '\n', MIN(left, LONGEST_LINE));
        if (!end && left < LONGEST_LINE && worker->output >= 0)
            break;
        const size_t length = end ? (size_t)(end - start) + 1 : MIN(left, LONGEST_LINE);
        char line[LONGEST_LINE + 1] = {0};
        if (*text_trim(memcpy(line, start, length))) {
            TEXT_COPY(worker->last_line.text, line);
            worker->crew->listener(worker->crew->owner, line);
        }
        done += length;
    }
    text_drop_front(&worker->line, done);
}

static json_t *lost(struct worker *worker, enum status status, struct label what) {
    read_output(worker);
    struct text message = {0};
    text_addf(&message, "%s in the %s phase", what.text, worker->phase.text);
    if (*worker->last_line.text)
        text_addf(&message, "; it last printed: %s", worker->last_line.text);
    json_t *reply = json_object();
    field_set_text(reply, "status", status_name(status));
    field_set_text(reply, "message", message.data);
    field_set_text(reply, "phase", worker->phase.text);
    field_set_int(reply, "item", worker->item);
    text_free(&message);
    return reply;
}

static json_t *next_reply(struct worker *worker) {
    if (!worker->pid)
        return lost(worker, STATUS_FAILED, worker->failure);
    // The process is left unreaped until it is killed, so that its group's number stays its own.
    // Its state is read before its messages, or a last reply could be missed.
    siginfo_t end = {0};
    waitid(P_PID, (id_t)worker->pid, &end, WEXITED | WNOHANG | WNOWAIT);
    if (worker->sending.length)
        flush(worker);
    drain(&worker->wire, &worker->received);
    read_output(worker);
    json_t *message;
    enum wire_state state;
    while ((state = wire_decode(&worker->received, &message)) == WIRE_MESSAGE) {
        if (json_object_get(message, "status"))
            return message;
        enter_phase(worker, field_text(message, "phase"), field_int(message, "item"));
        json_decref(message);
    }
    if (state == WIRE_GARBLED)
        return lost(worker, STATUS_CRASHED, label_of("the worker sent nonsense"));
    if (end.si_pid && end.si_code == CLD_EXITED)
        return lost(worker, STATUS_CRASHED,
                    label_of("the driver made the worker exit with status %d", end.si_status));
    if (end.si_pid)
        return lost(worker, STATUS_CRASHED,
                    label_of("the worker %s (signal %d, %s)",
                             end.si_status == SIGKILL ? "was killed" : "crashed", end.si_status,
                             strsignal(end.si_status)));
    if (clock_now() > worker->deadline)
        return lost(worker, STATUS_TIMEOUT,
                    label_of("the worker hung: no answer for %s",
                             units_ms(phase_timeout(worker) * 1e3).text));
    return NULL;
}

json_t *worker_poll(struct worker *worker) {
    json_t *reply = worker->busy ? next_reply(worker) : NULL;
    if (!reply)
        return NULL;
    worker->busy = false;
    // After a failed call or a wrong result, the driver's state or the inputs may be damaged.
    const enum status status = status_of(reply);
    if (status != STATUS_OK && status != STATUS_SKIPPED && status != STATUS_BUILD_FAILED)
        end_process(worker);
    return reply;
}

bool worker_is_busy(const struct worker *worker) {
    return worker && worker->busy;
}

bool worker_is_alive(const struct worker *worker) {
    return worker && worker->pid;
}

const char *worker_phase(const struct worker *worker) {
    return worker_is_busy(worker) ? worker->phase.text : "";
}
