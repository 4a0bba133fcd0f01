// What is found out about a user's kernel after its result has passed the references.
#include "kernels/custom/custom.h"

static void note_untouched(const struct custom *custom, struct findings *findings) {
    struct text names = {0};
    const bool is_idle = checking_all_untouched(custom);
    for (size_t i = 0; i < custom->problem.arguments.count; i++) {
        const struct problem_argument *argument = &custom->problem.arguments.items[i];
        const void *data = custom->latest.data[i];
        // A buffer that lacks `const` may well be only an input.
        if (data && (is_idle || argument->is_write_only) && outputs_are_untouched(custom, i, data))
            text_join(&names, ", ", argument->name.text);
    }
    if (is_idle)
        findings_add(findings, FINDING_IDLE,
                     "Check the launch size, the scalars and the kernel's own bounds.",
                     "the kernel changed nothing in %s", names.data);
    else if (names.length)
        findings_add(findings, "untouched", "Check that the kernel gets the buffer that it writes.",
                     "the kernel changed nothing in %s", names.data);
    text_free(&names);
}

static void note_steadiness(const struct custom *custom, const struct steadiness *steadiness,
                            struct findings *findings) {
    if (steadiness->only_in_order || custom->is_reordered)
        findings_add(
            findings, "order", NULL,
            "its outputs hold the same values in an order that varies between launches, so "
            "they are compared in any order");
    else if (steadiness->varies)
        findings_add(findings, "varies",
                     "A buffer may be too small for the kernel, which --arg NAME=COUNT or the "
                     "problem's Size mends. "
                     "Otherwise look for a missing barrier or atomic, or a read of memory that was "
                     "never set. `clscope check` with the same options finds the line.",
                     "%s varies between launches on the same inputs", steadiness->place.text);
}

static bool has_kernel(const struct launch_sizes *launches, const char *kernel) {
    FOR_EACH (launch, *launches)
        if (text_equal(launch->kernel, kernel))
            return true;
    return false;
}

// Of each kernel, the first.
static void list_launches(const struct plan *plan, struct launch_sizes *launches) {
    for (const struct plan_step *step = plan->steps; step < plan->steps + plan->count; step++) {
        if (has_kernel(launches, step->name))
            continue;
        struct launch_size *launch = RECORD_PUSH(&LAUNCH_SIZE_TYPE, launches);
        TEXT_COPY(launch->kernel, step->name);
        for (size_t side = 0; side < step->dimensions; side++) {
            integers_add(&launch->global, (int64_t)step->global[side]);
            if (step->local[side])
                integers_add(&launch->local, (int64_t)step->local[side]);
        }
    }
}

// A driver may choose any size, while local memory usually has room for one.
static void note_open_group(const struct plan *plan, struct findings *findings) {
    enum { LARGEST_SCALAR_BYTES = 16 }; // a few counters suit any group
    for (const struct plan_step *step = plan->steps; step < plan->steps + plan->count; step++)
        if (!step->local[0] && step->local_bytes > LARGEST_SCALAR_BYTES &&
            !findings_have(findings, "open_group"))
            findings_add(findings, "open_group",
                         "Give the size that it was written for with --local, or in the problem's "
                         "LocalSize.",
                         "%s uses local memory, but the driver chose its work-group, which may be "
                         "too large for that memory",
                         step->name);
}

void custom_examine(struct device_task *task, const struct worker_request *request,
                    struct execution *found) {
    const struct custom *custom = task->state;
    note_untouched(custom, &found->findings);
    if (!task->screening) {
        const struct steadiness steadiness = checking_steadiness(task);
        note_steadiness(custom, &steadiness, &found->findings);
        if (task->evidence != EVIDENCE_REFERENCE)
            note_open_group(task->plan, &found->findings);
        // Outputs that equal a reference depend on nothing stray.
        const bool is_repeatable =
            !steadiness.varies &&
            (task->evidence == EVIDENCE_REFERENCE || !stray_reads_note(task, &found->findings));
        if (is_repeatable)
            fingerprints_take(custom, &found->facts.outputs);
        list_launches(task->plan, &found->facts.launches);
        traffic_count(task, &found->facts);
    }
    if (!task->err->kind)
        peers_consult(task, request, found);
    // That two configurations both do nothing says nothing for either.
    if (findings_have(&found->findings, FINDING_IDLE) && !task->err->kind &&
        found->verification.against == EVIDENCE_BASELINE)
        record_release(&VERIFICATION_TYPE, &found->verification);
}
