// A relay's own process: drives the job, and sends what is new. relay.c lists the messages.
#include "base/clock.h"
#include "base/mem.h"
#include "command/commands.h"
#include "command/relay.h"
#include "worker/wire.h"

#include <fcntl.h>

enum { TRIALS_PER_MESSAGE = 50 };
static const double REPORT_SECONDS = 0.1;

// What the holder already has.
struct sent {
    json_t *counts; // of each array of the result
    json_t *live;
    size_t live_trials;
    double at;
};

static void send_trials(const json_t *trials, size_t first, bool of_live) {
    for (; first < json_array_size(trials); first += TRIALS_PER_MESSAGE) {
        json_t *some = json_array();
        for (size_t i = first; i < first + TRIALS_PER_MESSAGE; i++)
            json_array_append(some, json_array_get(trials, i));
        wire_send(json_pack("{sosb}", "trials", some, "of_live", of_live));
    }
}

// Trials travel apart, so that no message takes long to read.
static json_t *without_trials(json_t *item) {
    json_t *copy = json_copy(item);
    if (json_object_get(copy, "trials"))
        json_object_set_new(copy, "trials", json_array());
    return copy;
}

// While a job goes on, only runs and checks are whole as soon as they are there.
static void send_items(const struct job *job, struct sent *sent, bool done) {
    FOR_EACH_KEY (key, job->result) {
        const json_t *items = json_object_get(job->result, key);
        if (!done && !text_equal(key, "runs") && !json_object_get(job->result, "checks"))
            continue;
        for (size_t i = field_size(sent->counts, key); i < json_array_size(items); i++) {
            wire_send(json_pack("{ssso}", "array", key, "item",
                                without_trials(json_array_get(items, i))));
            send_trials(json_object_get(json_array_get(items, i), "trials"), 0, false);
        }
        field_set_size(sent->counts, key, json_array_size(items));
    }
}

static void send_state(struct job *job, struct sent *sent) {
    wire_send(json_pack("{sosO?}", "progress", progress_to_json(&job->progress), "drivers",
                        job->listing.done ? NULL : job->listing.drivers));
    if (job->live != sent->live) {
        json_decref(sent->live);
        sent->live = json_incref(job->live);
        sent->live_trials = 0;
        wire_send(json_pack("{so?}", "live", job->live ? without_trials(job->live) : NULL));
    }
    send_trials(json_object_get(job->live, "trials"), sent->live_trials, true);
    sent->live_trials = json_array_size(json_object_get(job->live, "trials"));
    sent->at = clock_now();
}

static void send_news(struct job *job, struct sent *sent, bool done) {
    FOR_EACH_ITEM (note, job->notes)
        wire_send(json_pack("{sO}", "note", note));
    json_array_clear(job->notes);
    send_items(job, sent, done);
    send_state(job, sent);
}

static void send_end(const struct job *job) {
    json_t *rest = json_object(),
           *message = json_pack("{sosi}", "result", rest, "status", job_exit_status(job));
    FOR_EACH_KEY (key, job->result) {
        json_t *value = json_object_get(job->result, key);
        json_object_set_new(rest, key, json_is_array(value) ? json_array() : json_incref(value));
    }
    field_set_text(message, "error", job->error.kind ? job->error.message : NULL);
    wire_send(message);
}

static void drive(struct job *job) {
    struct sent sent = {.counts = json_object()};
    while (!job_step(job)) {
        // A holder that is suspended reads nothing, and must not hold the job up. The end of its
        // writing, also by its death, cancels the job.
        struct pollfd fds[1 + CREW_MOST_FDS] = {{.fd = WIRE_FD, .events = POLLOUT}};
        if (!job->finished && clock_now() > sent.at + REPORT_SECONDS && poll(fds, 1, 0) > 0)
            send_news(job, &sent, false);
        fds[0] =
            (struct pollfd){.fd = job->cancelled || job->finished ? -1 : WIRE_FD, .events = POLLIN};
        poll(fds, 1 + job_fds(job, fds + 1), job_wait_ms(job));
        if (fds[0].revents)
            job_cancel(job);
    }
    send_news(job, &sent, true);
    send_end(job);
    json_decref(sent.counts);
    json_decref(sent.live);
}

int relay_serve(int argc, const char *const *argv) {
    if (argc < 2 || fcntl(WIRE_FD, F_SETFD, FD_CLOEXEC) != 0)
        return 2;
    struct invocation invocation;
    struct error err = {0};
    json_t *platforms = json_loads(argv[0], 0, NULL);
    const bool valid = invocation_parse(&invocation, argc, argv, &err) && invocation.command;
    if (valid) {
        invocation.request.bad_platforms = platforms;
        struct job *job = job_start(invocation.command->job, &invocation.request);
        drive(job);
        job_free(job);
    }
    invocation_release(&invocation);
    json_decref(platforms);
    return valid ? 0 : 2;
}
