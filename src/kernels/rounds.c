#include "kernels/rounds.h"

#include "kernels/harness.h"
#include "kernels/sampling.h"

#include <unistd.h>

// After a rest of 0.2 s, a GPU has its full clock again.
enum { REST_NAPS = 10, NAP_US = 20000 };

// A GPU whose first racer takes this much longer under load than when rested is at its power cap.
static const double CAPPED_SLOWING = 1.05;
// A shorter operation leaves a GPU idle for too much of the time, and its times vary more.
static const double CAPPED_LEAST_MS = 0.05;

struct schedule {
    size_t rounds;
    bool rests; // before each turn
    struct effort turn;
};

// Short turns let every racer meet the same disturbances.
static const struct schedule INTERLEAVED = {
    .rounds = 7, .turn = {.least_s = 0.02, .most_s = 0.1, .least = 3, .most = 200, .margin = 1}};

// A power cap acts within about 0.1 s. In short turns all racers would share one clock, and the one
// that needs the fewest cycles would win, however much power it takes. In these turns each racer
// earns its own clock, as it does in a run.
static const struct schedule APART = {
    .rounds = 4,
    .rests = true,
    .turn = {.warm_s = 0.1, .least_s = 0.15, .most_s = 0.2, .least = 3, .most = 2000, .margin = 1}};

// Announcing takes the device's lock, so no other clscope loads it meanwhile. It also renews the
// deadline, which is why the rest is made of short naps.
static void rest(struct device_task *task) {
    for (size_t nap = 0; nap < REST_NAPS; nap++) {
        device_task_announce(task, ACTIVITY_TIME);
        usleep(NAP_US);
    }
}

static double time_turn(struct device_task *task, struct plan *plans, size_t racer,
                        const struct effort *effort) {
    task->harness->item = (int64_t)racer;
    return sampling_median(task, &plans[racer], effort);
}

// Every other round is the one before it backwards, so that drift favours no racer. Each such pair
// starts with another racer.
static size_t racer_at(size_t round, size_t turn, size_t count) {
    const size_t place = round % 2 ? count - 1 - turn : turn;
    return (round / 2 + place) % count;
}

static void time_schedule(struct device_task *task, struct plan *plans, struct executions *racers,
                          const struct schedule *schedule) {
    FOR_EACH (racer, *racers)
        reals_release(&racer->measurement.samples_ms);
    for (size_t round = 0; round < schedule->rounds; round++)
        for (size_t turn = 0; turn < racers->count && !task->err->kind; turn++) {
            const size_t racer = racer_at(round, turn, racers->count);
            if (schedule->rests)
                rest(task);
            const double ms = time_turn(task, plans, racer, &schedule->turn);
            reals_add(&racers->items[racer].measurement.samples_ms, ms);
        }
}

void rounds_time(struct device_task *task, struct plan *plans, struct executions *racers) {
    if (task->err->kind || racers->count == 0)
        return;
    const bool may_be_capped = device_is_gpu(task->device) && racers->count > 1;
    if (may_be_capped)
        rest(task);
    // Every racer's first turn only warms up.
    const double rested_ms = time_turn(task, plans, 0, &INTERLEAVED.turn);
    for (size_t racer = 1; racer < racers->count && !task->err->kind; racer++)
        time_turn(task, plans, racer, &INTERLEAVED.turn);
    time_schedule(task, plans, racers, &INTERLEAVED);
    if (!may_be_capped || task->err->kind || rested_ms < CAPPED_LEAST_MS)
        return;
    if (reals_median(&racers->items[0].measurement.samples_ms) > CAPPED_SLOWING * rested_ms)
        time_schedule(task, plans, racers, &APART);
}
