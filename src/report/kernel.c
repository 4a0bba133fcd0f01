// What is said of a user's kernel: how far it was checked, how its work was counted, and what an
// edit has changed.
#include "base/units.h"
#include "report/report.h"

#include <inttypes.h>
#include <math.h>

// Two single runs that are closer than this are not told apart.
static const double SAME_TIME = 0.03;

struct label report_evidence(const struct verification *verification) {
    if (verification->against == EVIDENCE_REFERENCE)
        return label_of("verified");
    return label_of(verification->against == EVIDENCE_BASELINE ? "agrees" : "no");
}

static void add_agreement(struct page *page, const struct verification *verification) {
    const uint64_t others = MAX(verification->agreeing, 1);
    page_fact(page, "Checked",
              "%" PRIu64 " configurations agree with each other; there is no reference, so all may "
              "be wrong alike",
              others + 1);
}

// Only an independent reference earns the word "verified".
void report_verification(struct page *page, const struct run *run) {
    const struct verification *verification = &run->verification;
    if (verification->against == EVIDENCE_REFERENCE)
        page_fact(page, "Verified", "against the reference; error %.2g, tolerance %.2g",
                  verification->max_error, verification->tolerance);
    else if (verification->against == EVIDENCE_BASELINE)
        add_agreement(page, verification);
    else if (findings_have(&run->findings, FINDING_NO_MAJORITY))
        page_fact(page, "Checked", "no: its configurations disagree");
    else if (run->is_users_kernel && !run->findings.count)
        page_fact(page, "Checked", "no: there is no reference; --expect NAME=FILE.npy gives one");
    else
        page_fact(page, "Checked", "no: there is no reference");
}

static void add_operations(struct page *page, const struct run *run) {
    const struct rates *rates = &run->rates;
    if (!(rates->flops > 0)) {
        page_fact(page, "Operations", "not counted; %s gives them, and a place on the roofline",
                  run->input.document.length ? "--operations EXPR" : "the problem's Operations");
        return;
    }
    const double intensity = rates->flops / rates->bytes;
    const double ridge = rates->ceiling.gflops / rates->ceiling.gbps;
    struct label place = {""};
    if (ridge > 0 && intensity > 0)
        place = label_of("; %s a byte, %s the roofline's ridge at %s, so %s bounds it",
                         units_number(intensity).text, intensity > ridge ? "above" : "below",
                         units_number(ridge).text, intensity > ridge ? "arithmetic" : "memory");
    page_fact(page, "Operations", "%.0f, %s%s", rates->flops, text_get(&run->facts.operations_from),
              place.text);
}

void report_counting(struct page *page, const struct run *run) {
    const struct ceiling *ceiling = &run->rates.ceiling;
    if (!run->facts.bytes_from.length)
        return;
    page_fact(page, "Bytes", "%s: %s", units_bytes(run->rates.bytes).text,
              run->facts.bytes_from.data);
    add_operations(page, run);
    if (!*ceiling->figure)
        return;
    struct label arithmetic = {""};
    if (run->rates.flops > 0 && ceiling->gflops > 0)
        arithmetic = label_of(" and %s", report_flops(ceiling->gflops).text);
    page_fact(page, "Ceiling", "%s for data of this size%s, %s%s",
              report_bandwidth(ceiling->gbps).text, arithmetic.text,
              ceiling->is_quick ? "measured beside this run" : "from `clscope run peak`",
              ceiling->share > 1.1
                  ? "; it is passed, so it is too low or the kernel does less than was counted"
                  : "");
}

void report_launches(struct page *page, const struct run *run) {
    FOR_EACH (launch, run->facts.launches) {
        const bool is_alone = run->facts.launches.count == 1;
        struct label groups = label_of("that the driver chose");
        if (launch->local.count)
            groups = label_of("of %s", launch_sides(&launch->local, "x").text);
        const struct label items = launch_sides(&launch->global, "x");
        page_fact(page, launch == run->facts.launches.items ? "Launch" : "",
                  "%s%s%s work-item%s, in groups %s", is_alone ? "" : launch->kernel,
                  is_alone ? "" : ": ", items.text, text_equal(items.text, "1") ? "" : "s",
                  groups.text);
    }
}

static bool may_have_overrun(const struct run *run) {
    return run->status == STATUS_CRASHED || run->status == STATUS_WRONG ||
           run->status == STATUS_FAILED;
}

void report_assumed_sizes(struct page *page, const struct run *run) {
    const char *names = text_get(&run->input.assumed_sizes);
    if (!*names)
        return;
    page_fact(page, "Buffers",
              "%s: one element for each work-item; --arg NAME=COUNT gives another size", names);
    if (may_have_overrun(run) && run->kind != RUN_KIND_CHECK)
        page_fact(page, "Try",
                  "A kernel can fail because a buffer is too small for it, or because the driver "
                  "chose a larger work-group than its local memory allows for (--local). `clscope "
                  "check` with the same options finds the line of an overrun.");
}

static struct label time_against_previous(const struct run *run) {
    const double speedup = run->previous.median_ms / run->measurement.median_ms;
    if (!(fabs(log(speedup)) > SAME_TIME))
        return label_of("about as fast");
    return speedup > 1 ? label_of("%.2f times as fast", speedup)
                       : label_of("%.2f times as slow", 1 / speedup);
}

static struct label outputs_against_previous(const struct run *run) {
    if (run->outputs_changed.kind != VALUE_BOOL)
        return label_of("its outputs cannot be compared");
    if (value_truth(run->outputs_changed))
        return label_of("its output %s has changed", run->changed_output);
    return label_of("its outputs are the same");
}

void report_edit(struct page *page, const struct run *run) {
    if (!run->previous.run)
        return;
    page_wrap(
        page, value_truth(run->outputs_changed) ? STYLE_WARN : STYLE_PLAIN, "  Changed     ",
        "the source or its options are new: %s; %s as the previous version (%s in run %" PRId64
        "%s)",
        outputs_against_previous(run).text, time_against_previous(run).text,
        units_ms(run->previous.median_ms).text, run->previous.run,
        run->previous.same_params ? "" : ", with other parameters");
}

struct label report_edit_in_brief(const struct run *run) {
    if (!run->previous.run)
        return (struct label){""};
    return label_of("%s%s", value_truth(run->outputs_changed) ? "outputs changed; " : "",
                    time_against_previous(run).text);
}

void report_finding(struct page *page, const struct finding *finding) {
    if (finding->count) {
        report_fault(page, finding);
        return;
    }
    page_wrap(page, STYLE_WARN, "  Warning     ", "%s. %s", text_get(&finding->detail),
              text_get(&finding->advice));
}
