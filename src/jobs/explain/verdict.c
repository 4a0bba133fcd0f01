// The rules are tried in order, from the strongest evidence to the weakest.
#include "jobs/explain/verdict.h"

#include "base/units.h"
#include "jobs/explain/clues.h"

#include <math.h>

// Shares of a ceiling, or of a counter's range.
static const double AT_THE_LIMIT = 0.8;
static const double NEAR_THE_LIMIT = 0.6;
static const double SUBSTANTIAL = 0.3;
static const double LOW_OCCUPANCY = 0.25;

static const double LOWERED_CLOCK = 0.97;   // of the top one
static const double LATENCY_FACTOR = 1.5;   // a launch within this of an empty one is mostly that
static const double GPU_ITEMS_A_UNIT = 256; // with fewer, a unit cannot hide its waits
static const double MANY_PRIVATE_BYTES = 64;

struct verdict_text {
    enum bound bound;
    struct label detail; // completes "it is bound by"
    const char *advice;
};

// Gives BOUND_NOT_ASKED where it does not apply.
typedef struct verdict_text rule(const struct clues *clues);

static const struct verdict_text PASS = {0};

// A lower clock costs little where memory is the limit anyway.
static struct verdict_text by_throttling(const struct clues *clues) {
    const struct sensors *sensors = &clues->run->sensors;
    if (sensors->clock_mhz > LOWERED_CLOCK * sensors->top_clock_mhz ||
        clues->memory_share >= AT_THE_LIMIT)
        return PASS;
    struct label clock = {""};
    if (isfinite(sensors->clock_mhz) && isfinite(sensors->top_clock_mhz))
        clock = label_of(", which holds the clock at %.0f of %.0f MHz", sensors->clock_mhz,
                         sensors->top_clock_mhz);
    if (strings_have(&sensors->throttled, THROTTLED_THERMAL))
        return (struct verdict_text){
            BOUND_THERMAL, label_of("the device's temperature%s", clock.text),
            "Improve its cooling. Until then, times depend on how long it has been at work."};
    if (strings_have(&sensors->throttled, THROTTLED_POWER))
        return (struct verdict_text){
            BOUND_POWER, label_of("the device's power cap%s", clock.text),
            "Only less energy for the same work makes it faster: move less data, use a narrower "
            "type, or try `clscope tune --objective energy`."};
    return PASS;
}

static struct verdict_text by_a_ceiling(const struct clues *clues) {
    const double arithmetic = fmax(clues->arithmetic_share, clues->pipe_share);
    if (clues->memory_share >= NEAR_THE_LIMIT && !(arithmetic > clues->memory_share))
        return (struct verdict_text){
            BOUND_MEMORY, label_of("memory, at %.0f%% of its ceiling", 100 * clues->memory_share),
            "Move fewer bytes: use a narrower type, or fuse it with the kernel before or after it. "
            "Less arithmetic will not help."};
    if (arithmetic >= NEAR_THE_LIMIT)
        return (struct verdict_text){
            BOUND_ARITHMETIC, label_of("arithmetic, at %.0f%% of its ceiling", 100 * arithmetic),
            "Do fewer or cheaper operations: take what repeats out of loops, use a narrower type, "
            "or try native_ functions and -cl-fast-relaxed-math."};
    return PASS;
}

static struct verdict_text by_latency(const struct clues *clues) {
    if (!(clues->launch_ms <= LATENCY_FACTOR * clues->latency_ms))
        return PASS;
    return (struct verdict_text){
        BOUND_LATENCY, label_of("launch latency: it has too little work for a launch"),
        "Give each launch more work: batch several problems, or fuse kernels. Do not wait after "
        "each launch. The kernel's own code hardly matters."};
}

static struct verdict_text by_too_few_items(const struct clues *clues) {
    const struct resources *resources = &clues->main->resources;
    const double units = (double)clues->run->device.compute_units;
    const double wanted_items = clues->is_gpu ? GPU_ITEMS_A_UNIT * units : units;
    if (resources->work_items < wanted_items)
        return (struct verdict_text){
            BOUND_WORK_ITEMS,
            label_of("too few work-items: it has %.0f, and the device needs %.0f or more",
                     resources->work_items, wanted_items),
            "Spread the work over more work-items, as by turning a loop of the kernel into a side "
            "of the launch."};
    if (clues->groups < units)
        return (struct verdict_text){
            BOUND_WORK_ITEMS,
            label_of("too few work-groups: %.0f of %.0f compute units get none",
                     units - clues->groups, units),
            "Use smaller work-groups, or more work-items."};
    // On a CPU, clscope's own kernels fill the lanes with vectors.
    const bool fills_lanes_by_items = clues->is_gpu || clues->run->is_users_kernel;
    if (fills_lanes_by_items && 2 * resources->group_items <= resources->group_multiple)
        return (struct verdict_text){
            BOUND_WORK_ITEMS,
            label_of("too few work-items in a group: they fill %.0f of %.0f lanes",
                     resources->group_items, resources->group_multiple),
            "Use a larger work-group, or let `clscope tune` search for one."};
    return PASS;
}

// A CPU's private memory is its stack, which is as fast as any.
static struct verdict_text by_spills(const struct clues *clues) {
    const struct resources *resources = &clues->main->resources;
    if (clues->is_gpu && resources->spill_bytes > 0)
        return (struct verdict_text){BOUND_REGISTERS,
                                     label_of("registers: each work-item spills %s to memory",
                                              units_bytes(resources->spill_bytes).text),
                                     "Keep fewer values alive at once: unroll less, give each "
                                     "work-item a smaller tile, or split the kernel."};
    if (clues->is_gpu && resources->private_bytes >= MANY_PRIVATE_BYTES)
        return (struct verdict_text){
            BOUND_REGISTERS,
            label_of("registers: %s of each work-item's private arrays lie in memory instead",
                     units_bytes(resources->private_bytes).text),
            "An array stays in registers only if it is small and every index is a constant. Unroll "
            "its loops, shrink it, or move it to local memory."};
    return PASS;
}

#define ADVICE_ACCESS                                                                              \
    "Have neighbouring work-items touch neighbouring addresses, and keep data that is used again " \
    "in local memory or in registers."

static struct verdict_text by_wasted_traffic(const struct clues *clues) {
    const double busy = clues->run->counters.memory;
    if (!(busy >= NEAR_THE_LIMIT))
        return PASS;
    return (struct verdict_text){BOUND_MEMORY,
                                 label_of("memory, which is %.0f%% busy, largely with bytes that "
                                          "it does not need or has read before",
                                          100 * busy),
                                 ADVICE_ACCESS};
}

static struct verdict_text by_occupancy(const struct clues *clues) {
    const struct resources *resources = &clues->main->resources;
    if (!(resources->occupancy <= LOW_OCCUPANCY))
        return PASS;
    if (resources->occupancy_limit == LIMIT_REGISTERS)
        return (struct verdict_text){
            BOUND_REGISTERS,
            label_of("registers: at %.0f for each work-item, the occupancy is %.0f%%",
                     resources->registers, 100 * resources->occupancy),
            "Keep fewer values alive at once, or try a limit such as -cl-nv-maxrregcount=64."};
    if (resources->occupancy_limit == LIMIT_LOCAL_MEMORY)
        return (struct verdict_text){
            BOUND_WORK_ITEMS,
            label_of("too few resident work-items: at %s of local memory for each group, the "
                     "occupancy is %.0f%%",
                     units_bytes(resources->local_bytes).text, 100 * resources->occupancy),
            "Use less local memory, or share it among larger work-groups."};
    return PASS;
}

// No ceiling is near. A count of both kinds of work still tells which side of the roofline it is
// on.
static struct verdict_text by_the_larger_share(const struct clues *clues) {
    const double memory =
        fmax(fmax(clues->memory_share, clues->asked_share), clues->run->counters.memory);
    const double arithmetic = fmax(clues->arithmetic_share, clues->pipe_share);
    const bool knows_both = isfinite(clues->arithmetic_share) && isfinite(memory) &&
                            (!clues->run->is_users_kernel || isfinite(clues->asked_share));
    if (arithmetic > memory && (knows_both || arithmetic >= SUBSTANTIAL))
        return (struct verdict_text){
            BOUND_ARITHMETIC,
            label_of("arithmetic more than by memory, though it reaches only %s of that ceiling",
                     units_share(arithmetic).text),
            "Look for operations that each wait for the one before, for divisions and "
            "transcendental functions, and for branches that differ between work-items. Vector "
            "types and several independent sums help."};
    if (knows_both && clues->asked_share > clues->memory_share && clues->asked_share >= memory)
        return (struct verdict_text){BOUND_MEMORY,
                                     label_of("memory more than by arithmetic: with repeats, its "
                                              "loads and stores ask for %s of that ceiling",
                                              units_share(clues->asked_share).text),
                                     ADVICE_ACCESS};
    const bool leans_to_memory = knows_both || memory >= SUBSTANTIAL;
    if (!leans_to_memory)
        return PASS;
    struct label detail = label_of("memory more than by arithmetic");
    if (isfinite(clues->memory_share))
        detail = label_of("%s, though it reaches only %s of that ceiling", detail.text,
                          units_share(clues->memory_share).text);
    return (struct verdict_text){BOUND_MEMORY, detail, ADVICE_ACCESS};
}

static struct verdict_text by_nothing_known(const struct clues *clues) {
    const bool lacks_count = clues->run->is_users_kernel && isnan(clues->asked_share);
    return (struct verdict_text){
        BOUND_UNCLEAR, label_of("nothing that was measured"),
        lacks_count ? "It may wait for scattered or repeated loads, or for long chains of "
                      "operations. A count of its operations would tell more: give --operations, "
                      "or let Oclgrind estimate it."
                    : "`clscope run peak` measures all of the device's ceilings."};
}

static rule *const RULES[] = {by_throttling,    by_a_ceiling,        by_latency,
                              by_too_few_items, by_spills,           by_wasted_traffic,
                              by_occupancy,     by_the_larger_share, by_nothing_known};

void explain_run(struct run *run, struct device_limits limits) {
    if (!run->profile.kernels.count)
        return;
    const struct clues clues = clues_gather(run, limits);
    struct verdict_text verdict = PASS;
    for (size_t i = 0; verdict.bound == BOUND_NOT_ASKED; i++)
        verdict = RULES[i](&clues);
    run->explanation.bound = verdict.bound;
    clues_list(&clues, &run->explanation.evidence);
    struct findings findings = {0};
    findings_add(&findings, enum_name(&BOUND_NAMES, (int)verdict.bound), verdict.advice,
                 "it is bound by %s", verdict.detail.text);
    findings_add_all(&findings, &run->findings);
    record_list_release(&FINDING_TYPE, &run->findings);
    run->findings = findings;
}
