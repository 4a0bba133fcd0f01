#include "jobs/explain/clues.h"

#include "base/units.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

static void find_main(struct clues *clues) {
    double launches = 0;
    FOR_EACH (kernel, clues->run->profile.kernels) {
        launches += (double)kernel->calls;
        if (!clues->main || kernel->total_ms > clues->main->total_ms)
            clues->main = kernel;
    }
    if (!clues->main)
        return;
    clues->launch_ms = clues->run->measurement.median_ms / launches;
    clues->groups = ceil(clues->main->resources.work_items / clues->main->resources.group_items);
}

static void find_busiest_pipe(struct clues *clues) {
    const struct counters *counters = &clues->run->counters;
    const struct {
        const char *name;
        double share;
    } pipes[] = {{"fp32", counters->fp32},
                 {"fp64", counters->fp64},
                 {"fp16", counters->fp16},
                 {"tensor", counters->tensor},
                 {"integer", counters->integer}};
    clues->pipe_share = NAN;
    for (size_t i = 0; i < COUNT_OF(pipes); i++)
        if (isfinite(pipes[i].share) && !(pipes[i].share <= clues->pipe_share)) {
            clues->pipe_share = pipes[i].share;
            clues->pipe = pipes[i].name;
        }
}

// The share of the run's time that so much work would take at that rate.
static double share_at(const struct run *run, double work, double giga_per_s) {
    return work / giga_per_s * 1e-6 / run->measurement.median_ms;
}

struct clues clues_gather(const struct run *run, struct device_limits limits) {
    const struct rates *rates = &run->rates;
    const struct estimated_work *estimate = &run->explanation.estimate;
    struct clues clues = {.run = run,
                          .is_gpu = device_class(&run->device) == DEVICE_GPU,
                          .latency_ms = limits.latency_ms,
                          .memory_share = share_at(run, rates->bytes, rates->ceiling.gbps),
                          .asked_share = share_at(run, estimate->global_bytes, rates->ceiling.gbps),
                          .is_estimated = !(rates->flops > 0)};
    if (clues.is_estimated)
        clues.arithmetic_share =
            fmax(share_at(run, estimate->real_operations, limits.real_gflops),
                 share_at(run, estimate->integer_operations, limits.integer_gops));
    else
        clues.arithmetic_share = share_at(run, rates->flops, rates->ceiling.gflops);
    find_main(&clues);
    find_busiest_pipe(&clues);
    return clues;
}

static void add(struct strings *evidence, const char *format, ...) PRINTF_LIKE(2, 3);
static void add(struct strings *evidence, const char *format, ...) {
    char sentence[512];
    va_list args;
    va_start(args, format);
    vsnprintf(sentence, sizeof sentence, format, args);
    va_end(args);
    strings_add(evidence, sentence);
}

static void list_ceilings(const struct clues *clues, struct strings *evidence) {
    const struct run *run = clues->run;
    const struct estimated_work *estimate = &run->explanation.estimate;
    if (isfinite(clues->memory_share))
        add(evidence,
            "It must move %s, which takes %s of its time at the %s that data of this size can "
            "reach.",
            units_bytes(run->rates.bytes).text, units_share(clues->memory_share).text,
            units_rate(run->rates.ceiling.gbps, "B/s").text);
    if (isfinite(clues->arithmetic_share) && !clues->is_estimated)
        add(evidence, "Its arithmetic takes %s of its time at the device's %s.",
            units_share(clues->arithmetic_share).text,
            units_rate(run->rates.ceiling.gflops, "FLOP/s").text);
    if (isfinite(clues->arithmetic_share) && clues->is_estimated)
        add(evidence,
            "By Oclgrind's estimate it does %.3g real and %.3g integer operations, which take "
            "%s of its time at the device's best rates.",
            estimate->real_operations, estimate->integer_operations,
            units_share(clues->arithmetic_share).text);
    if (estimate->global_bytes > 2 * run->rates.bytes)
        add(evidence,
            "By Oclgrind's estimate its loads and stores ask for %s, so it comes back to its data "
            "%s times.",
            units_bytes(estimate->global_bytes).text,
            units_number(estimate->global_bytes / run->rates.bytes).text);
    if (isnan(clues->arithmetic_share) && estimate->basis.length)
        add(evidence, "Its operations are not counted: %s.", estimate->basis.data);
}

void clues_list(const struct clues *clues, struct strings *evidence) {
    const struct run *run = clues->run;
    const struct resources *resources = &clues->main->resources;
    list_ceilings(clues, evidence);
    if (isfinite(clues->pipe_share) && isfinite(run->counters.memory))
        add(evidence,
            "By the counters, memory is %.0f%% busy, and the busiest pipe, %s, is %.0f%% busy.",
            100 * run->counters.memory, clues->pipe, 100 * clues->pipe_share);
    if (isfinite(clues->latency_ms))
        add(evidence, "A launch takes %s, and an empty one that is waited for takes %s.",
            units_ms(clues->launch_ms).text, units_ms(clues->latency_ms).text);
    const struct label groups =
        isfinite(clues->groups)
            ? label_of("%.0f groups of %.0f", clues->groups, resources->group_items)
            : label_of("groups that the driver chose");
    add(evidence, "%s has %.0f work-items in %s, for %zu compute units.", clues->main->name,
        resources->work_items, groups.text, (size_t)run->device.compute_units);
}
