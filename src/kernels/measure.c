// Runs, trials, races and soaks, from the harness's steps.
#include "base/clock.h"
#include "kernels/harness.h"
#include "kernels/inspect.h"
#include "kernels/quiet.h"
#include "kernels/rounds.h"
#include "sensors/host_load.h"

#include <math.h>

static const struct effort RUN = {
    .warm_s = 0.1, .least_s = 0.2, .most_s = 1.5, .least = 10, .most = 2000, .margin = 0.01};
static const struct effort EDITED_RUN = {
    .warm_s = 0.05, .least_s = 0.15, .most_s = 0.5, .least = 10, .most = 2000, .margin = 0.01};
// `peak` takes many figures, so each gets less.
static const struct effort FIGURE = {
    .warm_s = 0.04, .least_s = 0.1, .most_s = 0.3, .least = 8, .most = 500, .margin = 0.01};
static const struct effort TRIAL = {
    .least_s = 0.02, .most_s = 0.25, .least = 5, .most = 200, .margin = 0.01};
static const struct effort CPU_TRIAL = {
    .least_s = 0.1, .most_s = 0.3, .least = 5, .most = 500, .margin = 0.02};

enum { MOST_ROUND_TRIPS = 101 };

// A trial that is this much slower than the best gets only a sample or two.
static const double HOPELESS = 1.5;

static struct effort effort_of(const struct worker_request *request, struct effort usual) {
    if (!request->samples)
        return usual;
    return (struct effort){.warm_s = usual.warm_s,
                           .least_s = INFINITY,
                           .most_s = INFINITY,
                           .least = request->samples,
                           .most = request->samples};
}

// Such a plan is tuned on its round trip, since launching can take longer than the kernels do.
static bool has_transfers(const struct plan *plan) {
    return plan->count && plan->steps[0].beside;
}

static struct verification verification_of(const struct device_task *task,
                                           struct accuracy accuracy) {
    const bool was_checked = !isnan(accuracy.tolerance) || task->err->kind == ERROR_WRONG;
    return (struct verification){.against = was_checked ? task->evidence : EVIDENCE_NONE,
                                 .max_error = accuracy.max_error,
                                 .tolerance = accuracy.tolerance};
}

static uint64_t largest_group(const struct plan *plan) {
    uint64_t largest = 0;
    for (size_t i = 0; i < plan->count; i++) {
        const size_t *local = plan->steps[i].local;
        largest = MAX(largest, local[0] * MAX(local[1], 1) * MAX(local[2], 1));
    }
    return largest;
}

// Builds and makes the first checked pass, which is where some drivers compile.
static void first_pass(struct device_task *task, const struct settings *params, enum data_kind data,
                       struct plan *plan, struct execution *found) {
    device_task_load(task, data);
    const double start = clock_now();
    device_task_plan(task, params, plan);
    const double planning_ms = (clock_now() - start) * 1e3;
    struct accuracy accuracy;
    const struct timing timing =
        device_task_checked_pass(task, plan, PLAN_WITNESS, ACTIVITY_RUN, &accuracy);
    if (isnan(found->build.ms))
        found->build.ms = planning_ms + (isnan(timing.host_ms) ? 0 : timing.host_ms);
    found->build.threads = largest_group(plan);
    found->group_limit = plan->group_limit;
    found->verification = verification_of(task, accuracy);
}

struct work {
    double flops, bytes;
};

static struct work work_of(const struct plan *plan) {
    struct work work = {0};
    for (size_t i = 0; i < plan->count; i++) {
        if (plan->steps[i].beside)
            continue;
        work.flops += plan->steps[i].flops;
        work.bytes += plan->steps[i].bytes;
    }
    return work;
}

static void examine(struct device_task *task, const struct worker_request *request,
                    struct execution *found) {
    if (task->ops->examine && !task->err->kind)
        task->ops->examine(task, request, found);
}

static void report(struct device_task *task, struct execution *found) {
    if (task->ops->report && (!task->err->kind || task->err->kind == ERROR_WRONG))
        task->ops->report(task, found);
}

static void count_work(const struct plan *plan, struct execution *found) {
    found->flops = work_of(plan).flops;
    found->bytes = work_of(plan).bytes;
}

// By rate, since `peak` sizes each launch itself. Only the one that is chosen is then verified.
static const struct settings *
fastest_of(struct device_task *task, const struct settings_list *candidates, struct plan *plan) {
    const struct settings *best = &candidates->items[0];
    device_task_load(task, DATA_REAL);
    if (candidates->count == 1)
        return best;
    double best_rate = 0;
    FOR_EACH (candidate, *candidates) {
        if (task->err->kind)
            break;
        device_task_plan(task, candidate, plan);
        device_task_announce(task, ACTIVITY_RUN);
        device_task_pass(task, plan, 0);
        const struct work work = work_of(plan);
        const double rate = (work.flops + work.bytes) / sampling_median(task, plan, &TRIAL);
        if (rate > best_rate) {
            best = candidate;
            best_rate = rate;
        }
    }
    return best;
}

static double round_trip_ms(struct device_task *task, struct plan *plan) {
    struct reals times = {0};
    const double until = clock_now() + 0.3;
    while (times.count < MOST_ROUND_TRIPS && (times.count < 3 || clock_now() < until))
        reals_add(&times, device_task_pass(task, plan, PLAN_WHOLE | PLAN_HOST_CLOCK).host_ms);
    const double median_ms = reals_median(&times);
    reals_release(&times);
    return median_ms;
}

static void time_and_profile(struct device_task *task, const struct worker_request *request,
                             struct plan *plan, struct execution *found) {
    const struct effort usual = task->ops->is_edited ? EDITED_RUN : RUN;
    const struct effort effort = effort_of(request, request->candidates.count ? FIGURE : usual);
    quiet_sample(task, plan, &effort, request, found);
    if (!task->err->kind && has_transfers(plan))
        found->net.round_trip_ms = round_trip_ms(task, plan);
    struct accuracy accuracy;
    device_task_checked_pass(task, plan, 0, ACTIVITY_RUN, &accuracy);
    found->verification = verification_of(task, accuracy);
    examine(task, request, found);
    if (!task->err->kind)
        profile_take(task, plan, sampling_uses_events(task) ? 0 : PLAN_HOST_CLOCK, &found->profile);
    if (task->err->kind) { // a wrong result shows no speed
        record_release(&PROFILE_TYPE, &found->profile);
        record_release(&DISTURBANCE_TYPE, &found->disturbance);
        record_release(&MEASUREMENT_TYPE, &found->measurement);
        found->net.round_trip_ms = NAN;
        return;
    }
    sampling_name_clock(task, &found->measurement);
    count_work(plan, found);
    if (!request->candidates.count)
        inspect_kernels(task, plan, &found->profile);
}

static void run_task(struct device_task *task, const struct worker_request *request,
                     struct plan *plan, struct execution *found) {
    const struct error *err = task->err;
    const bool chooses = request->candidates.count > 0;
    const struct settings *params =
        chooses ? fastest_of(task, &request->candidates, plan) : &request->params;
    found->params = settings_copy(params);
    found->group_limit = plan->group_limit;
    if (!err->kind)
        first_pass(task, params, DATA_EXACT, plan, found);
    if (task->ops->has_exact && !err->kind) {
        device_task_load(task, DATA_REAL);
        device_task_plan(task, params, plan);
    }
    if (!err->kind)
        time_and_profile(task, request, plan, found);
    report(task, found);
    if (request->seconds > 0 && !err->kind)
        found->span = inspect_sustain(task, plan, request->seconds);
    if (request->wants_assembly && !err->kind)
        inspect_assembly(task, plan, &found->assembly);
}

void measure_run(struct harness *harness, const struct worker_request *request,
                 struct worker_reply *reply, struct error *err) {
    harness_check_clock(harness, err);
    struct device_task *task = harness_task(harness, request, err);
    struct plan plan = {0};
    if (task)
        run_task(task, request, &plan, &reply->run);
    plan_release(&plan);
    harness_finish(harness, &reply->run.build, err);
}

// A tuning keeps to the host's clock once any of its workers has found the events false.
static void choose_clock(struct harness *harness, const struct worker_request *request,
                         struct error *err) {
    harness_check_clock(harness, err);
    if (request->host_clock && !*harness->clock_fault.text)
        harness->clock_fault = label_of("event times were false earlier in this tuning");
}

static double time_trial(struct device_task *task, const struct worker_request *request,
                         struct plan *plan) {
    task->round_trips = has_transfers(plan);
    const double best_ms = request->best_ms;
    double ms = sampling_take_one(task, plan);
    // One slow sample may be a cold device, so a second is taken unless that would be costly.
    if (ms > HOPELESS * best_ms && (ms < 20 || ms < 4 * best_ms))
        ms = fmin(ms, sampling_take_one(task, plan));
    const bool fell_back = *task->harness->clock_fault.text != '\0';
    if (ms > HOPELESS * best_ms && fell_back == request->host_clock) // both are by one clock
        return ms;
    const bool on_cpu = device_class(task->device) == DEVICE_CPU;
    const struct effort effort = effort_of(request, on_cpu ? CPU_TRIAL : TRIAL);
    return sampling_median(task, plan, &effort);
}

void measure_trial(struct harness *harness, const struct worker_request *request,
                   struct worker_reply *reply, struct error *err) {
    choose_clock(harness, request, err);
    struct device_task *task = harness_task(harness, request, err);
    struct plan plan = {0};
    if (task) {
        task->screening = true;
        // Small whole numbers take a quarter less power than real ones do.
        const enum data_kind data = request->seconds > 0 ? DATA_REAL : DATA_EXACT;
        first_pass(task, &request->params, data, &plan, &reply->run);
        examine(task, request, &reply->run);
    }
    if (task && !err->kind) {
        inspect_main_kernel(task, &plan, &reply->run.build.resources);
        const double ms = time_trial(task, request, &plan);
        if (request->seconds > 0)
            reply->run.span = inspect_sustain(task, &plan, request->seconds);
        reply->run.measurement.median_ms = err->kind ? NAN : ms;
        sampling_name_clock(task, &reply->run.measurement);
    }
    plan_release(&plan);
    harness_finish(harness, &reply->run.build, err);
}

static void race(struct device_task *task, const struct worker_request *request, struct plan *plans,
                 struct worker_reply *reply) {
    struct executions *racers = &reply->racers;
    const struct settings_list *candidates = &request->candidates;
    const size_t count = candidates->count;
    device_task_load(task, DATA_REAL);
    for (size_t i = 0; i < count && !task->err->kind; i++) {
        task->harness->item = (int64_t)i;
        struct execution *racer = RECORD_PUSH(&EXECUTION_TYPE, racers);
        first_pass(task, &candidates->items[i], DATA_REAL, &plans[i], racer);
        text_set(&racer->build.options, text_get(&task->options));
        examine(task, request, racer);
        count_work(&plans[i], racer);
        task->round_trips = has_transfers(&plans[i]);
    }
    const struct host_times before = host_times_now();
    const bool by_events = sampling_uses_events(task);
    rounds_time(task, plans, racers);
    if (by_events != sampling_uses_events(task)) // the two clocks are never mixed
        rounds_time(task, plans, racers);
    const struct host_times after = host_times_now();
    host_load_judge(&before, &after, device_is_gpu(task->device) ? HOST_ONE_CORE : HOST_ALL_CORES,
                    &reply->run.disturbance);
    for (size_t i = 0; i < count && request->seconds > 0 && !task->err->kind; i++) {
        task->harness->item = (int64_t)i;
        racers->items[i].span = inspect_sustain(task, &plans[i], request->seconds);
    }
}

void measure_race(struct harness *harness, const struct worker_request *request,
                  struct worker_reply *reply, struct error *err) {
    choose_clock(harness, request, err);
    struct device_task *task = harness_task(harness, request, err);
    struct plan *plans = mem_alloc(request->candidates.count, sizeof *plans);
    if (task) {
        race(task, request, plans, reply);
        sampling_name_clock(task, &reply->run.measurement);
    }
    reply->item = harness->item;
    for (size_t i = 0; i < request->candidates.count; i++)
        plan_release(&plans[i]);
    free(plans);
    harness_finish(harness, &reply->run.build, err);
}

void measure_verify(struct harness *harness, const struct worker_request *request,
                    struct worker_reply *reply, struct error *err) {
    struct device_task *task = harness_task(harness, request, err);
    struct plan plan = {0};
    for (enum data_kind data = DATA_EXACT; task && !err->kind && data <= DATA_REAL; data++)
        first_pass(task, &request->params, data, &plan, &reply->run);
    if (task && task->input.save.length)
        report(task, &reply->run);
    plan_release(&plan);
    harness_finish(harness, &reply->run.build, err);
}

static void soak(struct device_task *task, struct plan *plan, double until,
                 struct soak_tally *tally) {
    struct reals times = {0};
    do {
        struct accuracy accuracy;
        const struct timing timing =
            device_task_checked_pass(task, plan, 0, ACTIVITY_TIME, &accuracy);
        const bool by_events = sampling_uses_events(task) && timing.event_ms > 0;
        reals_add(&times, by_events ? timing.event_ms : timing.host_ms);
        if (task->err->kind == ERROR_WRONG) {
            if (!tally->wrong)
                text_set(&tally->first_wrong, task->err->message);
            tally->wrong++;
            error_clear(task->err);
        }
    } while (clock_now() < until && !task->err->kind);
    tally->passes = times.count;
    tally->median_ms = reals_median(&times);
    reals_release(&times);
}

void measure_soak(struct harness *harness, const struct worker_request *request,
                  struct worker_reply *reply, struct error *err) {
    harness_check_clock(harness, err);
    struct device_task *task = harness_task(harness, request, err);
    struct plan plan = {0};
    if (task) {
        task->screening = true;
        device_task_load(task, DATA_EXACT);
        device_task_plan(task, &request->params, &plan);
        device_task_announce(task, ACTIVITY_RUN);
        device_task_pass(task, &plan, PLAN_WHOLE);
    }
    if (task && !err->kind)
        soak(task, &plan, clock_now() + request->seconds, &reply->soak);
    plan_release(&plan);
    harness_finish(harness, &reply->run.build, err);
}
