// Runs, trials, races and soaks, from the harness's steps.
#include "base/clock.h"
#include "base/mem.h"
#include "base/stats.h"
#include "kernels/harness.h"

#include <math.h>

struct effort {
    double warm_s, least_s, most_s;
    size_t least, most; // samples
    double margin;      // of a stable median
};

static const struct effort RUN = {0.1, 0.2, 1.5, 10, 2000, 0.01};
static const struct effort FIGURE = {0.04, 0.1, 0.3, 8, 500, 0.01}; // `peak` takes many
static const struct effort TRIAL = {0, 0.02, 0.25, 5, 200, 0.01};
static const struct effort CPU_TRIAL = {0, 0.1, 0.3, 5, 500, 0.02};
static const struct effort ROUND = {0, 0.02, 0.1, 3, 200, 1};

struct samples {
    double *ms;
    size_t count;
    const char *stop;
};

static bool uses_events(const struct bench *bench) {
    return !bench->host_clock && !bench->round_trips && !*bench->harness->clock_fault.text;
}

// Such a plan is tuned on its round trip, since launching can take longer than the kernels do.
static bool has_transfers(const struct plan *plan) {
    return plan->count && plan->commands[0].beside;
}

static double one_sample(struct bench *bench, struct plan *plan) {
    bench_announce(bench, ACTIVITY_TIME);
    const struct timing timing =
        bench_pass(bench, plan, bench->round_trips ? PLAN_WHOLE | PLAN_HOST_CLOCK : 0);
    if (uses_events(bench) && !bench->err->kind &&
        !(timing.event_ms <= timing.host_ms * 1.1 + 0.01))
        bench->harness->clock_fault = label_of("event times are missing, unordered or too long");
    return uses_events(bench) ? timing.event_ms : timing.host_ms;
}

static const char *reason_to_stop(const struct samples *samples, const struct effort *effort,
                                  double elapsed) {
    const size_t count = samples->count;
    if (count >= effort->most)
        return "count";
    if (elapsed >= effort->most_s && count >= MIN(effort->least, 3))
        return "time";
    // Sorting is left out of most turns, so that it does not cool the device between samples.
    const bool due =
        count >= effort->least && elapsed >= effort->least_s && count % (1 + count / 16) == 0;
    return due && stats_median_margin(samples->ms, count) <= effort->margin ? "stable" : NULL;
}

static struct samples take_samples(struct bench *bench, struct plan *plan,
                                   const struct effort *effort) {
    struct samples samples = {0};
    if (bench->err->kind)
        return samples;
    bench_announce(bench, ACTIVITY_TIME);
    for (const double until = clock_now() + effort->warm_s;
         clock_now() < until && !bench->err->kind;)
        one_sample(bench, plan);
    for (const double start = clock_now(); !samples.stop && !bench->err->kind;) {
        const bool by_events = uses_events(bench);
        const double ms = one_sample(bench, plan);
        if (by_events != uses_events(bench))
            samples.count = 0; // never mix the two clocks
        *MEM_PUSH(samples.ms, samples.count) = ms;
        samples.stop = reason_to_stop(&samples, effort, clock_now() - start);
    }
    return samples;
}

static struct effort effort_of(const json_t *request, struct effort usual) {
    const size_t fixed = field_size(request, "samples");
    return fixed ? (struct effort){usual.warm_s, INFINITY, INFINITY, fixed, fixed, 0} : usual;
}

static double median_of(struct bench *bench, struct plan *plan, const struct effort *effort) {
    const struct samples samples = take_samples(bench, plan, effort);
    const double median = stats_median(samples.ms, samples.count);
    free(samples.ms);
    return median;
}

static void add_verdict(const struct bench *bench, const struct verdict *verdict, json_t *reply) {
    field_set_text(reply, "verified",
                   isnan(verdict->tolerance) && bench->err->kind != ERROR_WRONG ? "none"
                                                                                : bench->verified);
    field_set_real(reply, "max_error", verdict->max_error);
    field_set_real(reply, "tolerance", verdict->tolerance);
}

static void add_clock(const struct bench *bench, json_t *reply) {
    field_set_text(reply, "clock", uses_events(bench) ? "event" : "host");
    if (*bench->harness->clock_fault.text)
        field_set_text(reply, "clock_note", bench->harness->clock_fault.text);
}

// Builds and makes the first checked pass, which is where some drivers compile.
static void first_pass(struct bench *bench, const json_t *params, enum data_kind data,
                       struct plan *plan, json_t *reply) {
    bench_load(bench, data);
    const double start = clock_now();
    bench_plan(bench, params, plan);
    const double planned = clock_now();
    struct verdict verdict;
    const struct timing timing =
        bench_checked_pass(bench, plan, PLAN_WITNESS, ACTIVITY_RUN, &verdict);
    if (!json_object_get(reply, "build_ms"))
        field_set_real(reply, "build_ms", (planned - start) * 1e3 + fmax(timing.host_ms, 0));
    for (const struct command *at = plan->commands; at < plan->commands + plan->count; at++)
        field_set_size(reply, "threads",
                       MAX(field_size(reply, "threads"),
                           at->local[0] * MAX(at->local[1], 1) * MAX(at->local[2], 1)));
    if (plan->group_limit)
        field_set_size(reply, "group_limit", plan->group_limit);
    add_verdict(bench, &verdict, reply);
}

static double total_of(const struct plan *plan, bool flops) {
    double total = 0;
    for (size_t i = 0; i < plan->count; i++)
        total += plan->commands[i].beside ? 0
                 : flops                  ? plan->commands[i].flops
                                          : plan->commands[i].bytes;
    return total;
}

// By rate, since `peak` sizes each launch itself. Only the one that is chosen is then verified.
static json_t *fastest_of(struct bench *bench, const json_t *candidates, struct plan *plan) {
    json_t *best = json_array_get(candidates, 0);
    double best_rate = 0;
    bench_load(bench, DATA_REAL);
    for (size_t i = 0; json_array_size(candidates) > 1 && i < json_array_size(candidates); i++) {
        bench_plan(bench, json_array_get(candidates, i), plan);
        bench_announce(bench, ACTIVITY_RUN);
        bench_pass(bench, plan, 0);
        const double rate =
            (total_of(plan, true) + total_of(plan, false)) / median_of(bench, plan, &TRIAL);
        best = rate > best_rate ? json_array_get(candidates, i) : best;
        best_rate = fmax(rate, best_rate);
    }
    return best;
}

static void add_round_trip(struct bench *bench, struct plan *plan, json_t *reply) {
    double ms[101];
    size_t count = 0;
    for (const double until = clock_now() + 0.3;
         count < COUNT_OF(ms) && (count < 3 || clock_now() < until);)
        ms[count++] = bench_pass(bench, plan, PLAN_WHOLE | PLAN_HOST_CLOCK).host_ms;
    field_set_real(reply, "round_trip_ms", stats_median(ms, count));
}

static void time_and_profile(struct bench *bench, struct plan *plan, const struct effort *effort,
                             json_t *reply) {
    const struct samples samples = take_samples(bench, plan, effort);
    if (!bench->err->kind && has_transfers(plan))
        add_round_trip(bench, plan, reply);
    struct verdict verdict;
    bench_checked_pass(bench, plan, PLAN_PROFILE | (uses_events(bench) ? 0 : PLAN_HOST_CLOCK),
                       ACTIVITY_TIME, &verdict);
    add_verdict(bench, &verdict, reply);
    if (!bench->err->kind) {
        add_clock(bench, reply);
        field_set_real(reply, "median_ms", stats_median(samples.ms, samples.count));
        json_object_set_new(reply, "samples_ms", field_new_reals(samples.ms, samples.count));
        field_set_text(reply, "stopped", samples.stop);
        field_set_real(reply, "flops", total_of(plan, true));
        field_set_real(reply, "bytes", total_of(plan, false));
        profile_add(plan, reply);
    } else {
        json_object_del(reply, "round_trip_ms");
    }
    free(samples.ms);
}

void measure_run(struct harness *harness, const json_t *request, json_t *reply, struct error *err) {
    harness_check_clock(harness, err);
    struct bench *bench = harness_bench(harness, request, err);
    struct plan plan = {0};
    if (bench) {
        const json_t *candidates = json_object_get(request, "candidates");
        json_t *params =
            candidates ? fastest_of(bench, candidates, &plan) : json_object_get(request, "params");
        json_object_set(reply, "params", params);
        const struct effort effort = effort_of(request, candidates ? FIGURE : RUN);
        first_pass(bench, params, DATA_EXACT, &plan, reply);
        if (bench->ops->has_exact && !err->kind) {
            bench_load(bench, DATA_REAL);
            bench_plan(bench, params, &plan);
        }
        if (!err->kind)
            time_and_profile(bench, &plan, &effort, reply);
        if (bench->ops->report && (!err->kind || err->kind == ERROR_WRONG))
            bench->ops->report(bench, reply);
    }
    plan_release(&plan);
    harness_finish(harness, reply, err);
}

void measure_trial(struct harness *harness, const json_t *request, json_t *reply,
                   struct error *err) {
    harness_check_clock(harness, err);
    struct bench *bench = harness_bench(harness, request, err);
    struct plan plan = {0};
    if (bench) {
        bench->screening = true;
        first_pass(bench, json_object_get(request, "params"), DATA_EXACT, &plan, reply);
    }
    if (bench && !err->kind) {
        bench->round_trips = has_transfers(&plan);
        // One slow sample may be a cold device, so a second is taken unless that would be costly.
        const double best = field_real(request, "best_ms");
        double ms = one_sample(bench, &plan);
        if (ms > 1.5 * best && (ms < 20 || ms < 4 * best))
            ms = fmin(ms, one_sample(bench, &plan));
        const struct effort effort =
            effort_of(request, device_class(bench->device) == DEVICE_CPU ? CPU_TRIAL : TRIAL);
        if (!(ms > 1.5 * best))
            ms = median_of(bench, &plan, &effort);
        field_set_real(reply, "median_ms", err->kind ? NAN : ms);
    }
    plan_release(&plan);
    harness_finish(harness, reply, err);
}

void measure_race(struct harness *harness, const json_t *request, json_t *reply,
                  struct error *err) {
    enum { ROUNDS = 7 };
    harness_check_clock(harness, err);
    struct bench *bench = harness_bench(harness, request, err);
    const json_t *candidates = json_object_get(request, "candidates");
    const size_t count = bench ? json_array_size(candidates) : 0;
    struct plan *plans = mem_alloc(count, sizeof *plans);
    json_t *rounds = json_array(), *verdicts = json_array();
    if (bench)
        bench_load(bench, DATA_REAL);
    for (size_t i = 0; i < count && !err->kind; i++) {
        harness->item = (int64_t)i;
        json_t *verdict = field_append_object(verdicts);
        first_pass(bench, json_array_get(candidates, i), DATA_REAL, &plans[i], verdict);
        field_set_text(verdict, "build_options", text_get(&bench->options));
        json_array_append_new(rounds, json_array());
        bench->round_trips = has_transfers(&plans[i]);
    }
    // The first round only warms up. Each starts with another candidate, so drift favours none.
    for (size_t turn = 0; turn < count * (ROUNDS + 1) && !err->kind; turn++) {
        const size_t i = (turn + turn / count) % count;
        harness->item = (int64_t)i;
        const double ms = median_of(bench, &plans[i], &ROUND);
        if (turn >= count)
            json_array_append_new(json_array_get(rounds, i), field_new_real(ms));
    }
    json_object_set_new(reply, "rounds_ms", rounds);
    json_object_set_new(reply, "verdicts", verdicts);
    field_set_int(reply, "item", harness->item);
    if (bench)
        add_clock(bench, reply);
    for (size_t i = 0; i < count; i++)
        plan_release(&plans[i]);
    free(plans);
    harness_finish(harness, reply, err);
}

void measure_verify(struct harness *harness, const json_t *request, json_t *reply,
                    struct error *err) {
    struct bench *bench = harness_bench(harness, request, err);
    struct plan plan = {0};
    for (enum data_kind data = DATA_EXACT; bench && !err->kind && data <= DATA_REAL; data++)
        first_pass(bench, json_object_get(request, "params"), data, &plan, reply);
    plan_release(&plan);
    harness_finish(harness, reply, err);
}

// Passes until `until`; the first wrong one is described in the reply.
static void soak(struct bench *bench, struct plan *plan, double until, json_t *reply) {
    double *ms = NULL;
    size_t passes = 0, wrong = 0;
    do {
        struct verdict verdict;
        const struct timing timing = bench_checked_pass(bench, plan, 0, ACTIVITY_TIME, &verdict);
        *MEM_PUSH(ms, passes) =
            uses_events(bench) && timing.event_ms > 0 ? timing.event_ms : timing.host_ms;
        if (bench->err->kind == ERROR_WRONG) {
            if (!wrong++)
                field_set_text(reply, "first_wrong", bench->err->message);
            bench->err->kind = ERROR_NONE;
        }
    } while (clock_now() < until && !bench->err->kind);
    field_set_size(reply, "passes", passes);
    field_set_size(reply, "wrong", wrong);
    field_set_real(reply, "median_ms", stats_median(ms, passes));
    free(ms);
}

void measure_soak(struct harness *harness, const json_t *request, json_t *reply,
                  struct error *err) {
    harness_check_clock(harness, err);
    struct bench *bench = harness_bench(harness, request, err);
    struct plan plan = {0};
    if (bench) {
        bench->screening = true;
        bench_load(bench, DATA_EXACT);
        bench_plan(bench, json_object_get(request, "params"), &plan);
        bench_announce(bench, ACTIVITY_RUN);
        bench_pass(bench, &plan, PLAN_WHOLE);
    }
    if (bench && !err->kind)
        soak(bench, &plan, clock_now() + field_real(request, "seconds"), reply);
    plan_release(&plan);
    harness_finish(harness, reply, err);
}
