// The holder's side of a relay. Each message has one of these members:
//   progress, drivers, live   replace what was known
//   note                      a warning
//   array, item               one more element of an array of the result
//   trials, of_live           more trials of the tuning in hand, or of the result's last run
//   result, status, error     the rest of the result; this is the last message
#include "command/relay.h"

#include "base/clock.h"
#include "base/mem.h"
#include "worker/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_NOTES = 20 };
static const double STEP_SECONDS = 0.004;

// In a group of its own, so that Ctrl-C and Ctrl-Z reach only the holder.
static void become_relay(int fd, const json_t *words, const json_t *platforms) {
    const char **argv = mem_alloc(json_array_size(words) + 4, sizeof *argv);
    argv[0] = "clscope";
    argv[1] = RELAY_ARGUMENT;
    argv[2] = field_canonical(platforms);
    FOR_EACH_ITEM (word, words)
        argv[word_at + 3] = json_string_value(word);
    setpgid(0, 0);
    wire_hand_over(fd, open("/dev/null", O_WRONLY | O_CLOEXEC));
    execv("/proc/self/exe", (char *const *)argv);
    _exit(127);
}

static void end(struct relay *relay, int status) {
    if (relay->fd >= 0)
        close(relay->fd);
    relay->fd = -1;
    relay->status = status;
    relay->done = true;
    json_decref(relay->live);
    relay->live = NULL;
}

void relay_start(struct relay *relay, const json_t *words, const json_t *platforms) {
    int ends[2] = {-1, -1};
    *relay = (struct relay){.result = json_object(), .notes = json_array()};
    relay->pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
    if (relay->pid == 0)
        become_relay(ends[1], words, platforms);
    relay->fd = ends[0];
    if (relay->pid < 0) {
        error_set(&relay->error, ERROR_FAILED, "cannot start a process: %s", strerror(errno));
        end(relay, 1);
    }
    if (ends[1] >= 0)
        close(ends[1]);
}

static json_t *array_in(json_t *object, const char *key) {
    if (!json_is_array(json_object_get(object, key)))
        json_object_set_new(object, key, json_array());
    return json_object_get(object, key);
}

static void replace(json_t **known, const json_t *message, const char *key) {
    json_t *value = json_object_get(message, key);
    if (!value)
        return;
    json_decref(*known);
    *known = json_is_null(value) ? NULL : json_incref(value);
}

static void take(struct relay *relay, const json_t *message) {
    const json_t *runs = json_object_get(relay->result, "runs");
    replace(&relay->drivers, message, "drivers");
    replace(&relay->live, message, "live");
    if (json_object_get(message, "progress"))
        progress_from_json(&relay->progress, json_object_get(message, "progress"));
    if (json_array_size(relay->notes) < MOST_NOTES)
        json_array_append(relay->notes, json_object_get(message, "note"));
    if (*field_text(message, "array"))
        json_array_append(array_in(relay->result, field_text(message, "array")),
                          json_object_get(message, "item"));
    if (json_object_get(message, "trials"))
        json_array_extend(array_in(field_flag(message, "of_live")
                                       ? relay->live
                                       : json_array_get(runs, json_array_size(runs) - 1),
                                   "trials"),
                          json_object_get(message, "trials"));
    if (*field_text(message, "error"))
        error_set(&relay->error, ERROR_FAILED, "%s", field_text(message, "error"));
    if (json_object_update_missing(relay->result, json_object_get(message, "result")) == 0)
        end(relay, (int)field_int(message, "status"));
}

bool relay_step(struct relay *relay) {
    for (const double until = clock_now() + STEP_SECONDS; !relay->done;) {
        if (clock_now() > until)
            return true;
        json_t *message;
        const enum wire_state state = wire_decode(&relay->received, &message);
        if (state == WIRE_MESSAGE) {
            take(relay, message);
            json_decref(message);
            continue;
        }
        char chunk[1 << 16];
        const ssize_t count =
            state == WIRE_GARBLED ? 0 : recv(relay->fd, chunk, sizeof chunk, MSG_DONTWAIT);
        if (count < 0 && (errno == EAGAIN || errno == EINTR))
            break;
        text_add_bytes(&relay->received, chunk, (size_t)MAX(count, 0));
        if (count <= 0) {
            error_set(&relay->error, ERROR_FAILED, "%s",
                      state == WIRE_GARBLED ? "its result is too large to show here"
                                            : "its process ended without a result");
            end(relay, 1);
        }
    }
    return false;
}

void relay_cancel(const struct relay *relay) {
    if (!relay->done)
        shutdown(relay->fd, SHUT_WR);
}

void relay_release(struct relay *relay, bool at_once) {
    if (!relay->result)
        return;
    // Only a process whose end of the socket is open has surely not been reaped, and still owns its
    // number.
    struct pollfd other_end = {.fd = relay->fd};
    if (at_once && !relay->done && poll(&other_end, 1, 0) == 0)
        kill(relay->pid, SIGKILL);
    end(relay, 0);
    json_decref(relay->result);
    json_decref(relay->notes);
    json_decref(relay->drivers);
    text_free(&relay->received);
    *relay = (struct relay){0};
}

void relay_reap(double seconds) {
    const double until = clock_now() + seconds;
    for (pid_t ended;
         (ended = waitpid(-1, NULL, WNOHANG)) > 0 || (ended == 0 && clock_now() < until);)
        if (!ended)
            usleep(1000);
}
