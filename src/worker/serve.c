#include "worker/serve.h"

#include "base/clock.h"
#include "base/mem.h"
#include "kernels/kernels.h"
#include "model/status.h"
#include "probe/probe.h"
#include "worker/lock.h"
#include "worker/wire.h"
#include "workload/workload.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>

#include <unistd.h>

struct server {
    struct device device;
    struct harness *harness;
    struct device_lock lock;
    const char *phase; // the last one announced, with its item and time
    int64_t item;
    double announced, heartbeat;
};

static void announce(struct server *server, const char *phase, int64_t item) {
    // Saying a phase again restarts its deadline, so it is the steps that must be short.
    if (server->phase && text_equal(phase, server->phase) && item == server->item &&
        clock_now() < server->announced + server->heartbeat)
        return;
    server->phase = phase;
    server->item = item;
    server->announced = clock_now();
    wire_send(json_pack("{sssI}", "phase", phase, "item", (json_int_t)item));
}

static void on_activity(void *owner, enum activity activity, int64_t item) {
    static const char *const PHASES[] = {"probe", "prepare", "build",   "run",
                                         "run",   "verify",  "release", "reference"};
    struct server *server = owner;
    // On a CPU, the host's work is the device's too.
    const bool shares = activity == ACTIVITY_RUN || activity == ACTIVITY_REFERENCE ||
                        (device_class(&server->device) != DEVICE_GPU &&
                         activity != ACTIVITY_PROBE && activity != ACTIVITY_RELEASE);
    const enum lock_mode mode = activity == ACTIVITY_TIME ? LOCK_ALONE
                                : shares                  ? LOCK_SHARED
                                                          : LOCK_FREE;
    if (!lock_set(&server->lock, mode, false)) {
        announce(server, "wait", item);
        lock_set(&server->lock, mode, true);
    }
    announce(server, PHASES[activity], item);
}

static void list_platforms(const json_t *request, json_t *reply, struct error *err) {
    json_object_set_new(reply, "loader", probe_loader());
    struct text path = {0};
    // The loader would pass over a bad library without a word.
    if (*field_text(request, "library") &&
        !probe_library(field_text(request, "library"), &path, err))
        field_set_flag(reply, "unloadable", true);
    field_set_text(reply, "path", text_get(&path));
    json_object_set_new(reply, "platforms", probe_platforms(err));
    text_free(&path);
}

static void live_properties(struct harness *harness, const json_t *request, json_t *reply,
                            struct error *err) {
    (void)request;
    (void)err;
    json_object_set_new(reply, "rows", probe_live_properties(harness_context(harness)));
}

static void use_device(struct server *server, const json_t *request, json_t *reply,
                       struct error *err) {
    static const struct {
        const char *op;
        void (*call)(struct harness *, const json_t *, json_t *, struct error *);
    } OPERATIONS[] = {{"run", measure_run},
                      {"trial", measure_trial},
                      {"race", measure_race},
                      {"verify", measure_verify},
                      {"soak", measure_soak},
                      {"check", selftest_run},
                      {"live_properties", live_properties}};
    if (!server->harness) {
        if (server->lock.main < 0)
            lock_open(&server->lock, &server->device);
        server->harness = harness_open(&server->device, on_activity, server, err);
    }
    for (size_t i = 0; server->harness && i < COUNT_OF(OPERATIONS); i++)
        if (field_is(request, "op", OPERATIONS[i].op))
            OPERATIONS[i].call(server->harness, request, reply, err);
}

static json_t *answer(struct server *server, const json_t *request) {
    json_t *reply = json_object();
    struct error err = {0};
    server->phase = NULL;
    server->heartbeat = MIN(field_real(request, "timeout") / 8, 0.5);
    if (!server->harness)
        device_from_json(&server->device, json_object_get(request, "device"));
    if (field_is(request, "op", "list")) {
        list_platforms(request, reply, &err);
    } else if (field_is(request, "op", "properties")) {
        json_object_set_new(reply, "rows", probe_properties(&server->device, &err));
    } else if (field_is(request, "op", "inspect")) {
        announce(server, "prepare", -1);
        json_object_set_new(reply, WORKLOAD_INSPECTED,
                            workload_find(field_text(request, "workload"))
                                ->inspect(field_text(request, "path"), &err));
    } else if (field_is(request, "op", "release")) {
        on_activity(server, ACTIVITY_RELEASE, -1);
        harness_close(server->harness);
        server->harness = NULL;
    } else {
        use_device(server, request, reply, &err);
    }
    lock_set(&server->lock, LOCK_FREE, true);
    field_set_text(reply, "status", status_name(status_from_error(&err)));
    if (err.kind)
        field_set_text(reply, "message", err.message);
    if (err.kind == ERROR_USAGE)
        field_set_flag(reply, "bad_input", true);
    return reply;
}

int serve(void) {
    if (fcntl(WIRE_FD, F_SETFD, FD_CLOEXEC) != 0)
        return 2;
    prctl(PR_SET_NAME, "clscope-worker");
    struct server server = {.lock = {.gate = -1, .main = -1}};
    struct text stream = {0};
    char chunk[1 << 16];
    enum wire_state state = WIRE_INCOMPLETE;
    for (ssize_t count; state != WIRE_GARBLED && (count = read(WIRE_FD, chunk, sizeof chunk));) {
        if (count < 0 && errno != EINTR)
            break;
        text_add_bytes(&stream, chunk, (size_t)MAX(count, 0));
        for (json_t *request; (state = wire_decode(&stream, &request)) == WIRE_MESSAGE;
             json_decref(request))
            wire_send(answer(&server, request));
    }
    text_free(&stream);
    return state == WIRE_GARBLED;
}
