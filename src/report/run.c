// The facts of one run.
#include "base/stats.h"
#include "base/units.h"
#include "report/report.h"
#include "workload/board.h"

#include <inttypes.h>
#include <math.h>

enum { TOP_MOVES = 5 };

void report_title(struct page *page, const struct run *run) {
    static const char *const KINDS[] = {[RUN_KIND_RUN] = "Run",
                                        [RUN_KIND_TUNE] = "Tuning",
                                        [RUN_KIND_TRACE] = "Trace",
                                        [RUN_KIND_CHECK] = "Check"};
    const char *kind = KINDS[run->kind];
    page_gap(page);
    struct text what = {0}; // a program's arguments may hold newlines
    text_add_printable(&what, report_what(run).text, false);
    page_wrap(page, STYLE_HEADING, "", "%s%s%s: %s", kind, run->id ? " " : "", report_id(run).text,
              text_get(&what));
    text_free(&what);
}

static void add_device(struct page *page, const struct device *device) {
    struct label driver = {""};
    if (*device->driver)
        driver = label_of(" (%.60s, driver %.80s)", device->platform, device->driver);
    page_fact(page, "Device", "%s%s", device->name, driver.text);
}

// Other tools' files tell no version, host or seed.
static void add_origin(struct page *page, const struct run *run) {
    if (run->kind == RUN_KIND_TRACE)
        page_fact(page, "Made", "%s on %s by %s %s", run->started, run->host, run->source,
                  run->version);
    else if (*run->version)
        page_fact(page, "Made", "%s on %s by %s %s, seed %" PRIu64 ", kernel source %s",
                  run->started, run->host, run->source, run->version, run->seed,
                  *run->source_hash ? run->source_hash : "unknown");
    else
        page_fact(page, "Made", "%s by %s; its figures are: %s", run->started, run->source,
                  text_get(&run->method));
}

void report_origin(struct page *page, const struct run *run, bool whole) {
    if (*run->device.name)
        add_device(page, &run->device);
    if (whole)
        add_origin(page, run);
    if (run->tags.count) {
        char *tags = strings_join(&run->tags, " ");
        page_fact(page, "Tags", "%s", tags);
        free(tags);
    }
}

void report_head(struct page *page, const struct run *run, bool whole) {
    report_title(page, run);
    report_origin(page, run, whole);
}

static void add_status(struct page *page, const struct run *run, const char *message) {
    if (run->status != STATUS_OK)
        page_wrap(page, report_status_style(run->status), "  Status      ", "%s: %s",
                  status_name(run->status), message);
}

void report_status(struct page *page, const struct run *run) {
    add_status(page, run, run->message);
}

static void add_speed(struct page *page, const struct run *run) {
    const struct rates *rates = &run->rates;
    struct text speed = {0};
    text_add(&speed, units_ms(run->measurement.median_ms).text);
    if (isfinite(run->net.positions_per_s))
        text_addf(&speed, ", %s with transfers", report_speed(run).text);
    if (run->rate_unit != RATE_NONE)
        text_addf(&speed, ", %s", run_rate(run).text);
    if (run->is_users_kernel && run->rate_unit == RATE_FLOPS)
        text_addf(&speed, ", %s", report_bandwidth(rates->gbps).text);
    if (isfinite(rates->gbps_touched))
        text_addf(&speed, " (%s touched), %s", report_bandwidth(rates->gbps_touched).text,
                  report_flops(rates->gflops).text);
    if (*rates->ceiling.figure)
        text_addf(&speed, "; %s of the %s ceiling", units_share(rates->ceiling.share).text,
                  rates->ceiling.figure);
    if (rates->in_cache)
        text_add(&speed, "; the data fits in cache");
    page_fact(page, "Speed", "%s", text_get(&speed));
    text_free(&speed);
}

void report_disturbance(struct page *page, const struct run *run) {
    if (disturbance_is_there(&run->disturbance))
        page_wrap(page, STYLE_WARN, "  Disturbed   ", "%s, so its time may be too long",
                  run->disturbance.cause.data);
}

// The first finding of an explained run is its verdict, which has a place of its own.
static void add_findings(struct page *page, const struct run *run) {
    report_edit(page, run);
    FOR_EACH (finding, run->findings)
        if (finding != run->findings.items || run->explanation.bound == BOUND_NOT_ASKED)
            report_finding(page, finding);
}

static void add_notices(struct page *page, const struct run *run) {
    report_disturbance(page, run);
    report_verification(page, run);
    report_sensors(page, run);
    add_findings(page, run);
}

void report_rates(struct page *page, const struct run *run) {
    add_speed(page, run);
    report_counting(page, run);
    add_notices(page, run);
}

void report_brief_rates(struct page *page, const struct run *run) {
    add_speed(page, run);
    add_notices(page, run);
}

static void add_top_moves(struct page *page, const struct reals *policy, size_t side) {
    struct reals keys = {0};
    FOR_EACH (share, *policy)
        reals_add(&keys, isnan(*share) ? -INFINITY : *share);
    size_t *order = mem_alloc(keys.count, sizeof *order);
    stats_order(keys.items, keys.count, order);
    struct text moves = {0};
    for (size_t rank = 1; rank <= MIN(policy->count, TOP_MOVES); rank++) {
        const size_t point = order[policy->count - rank];
        text_join(&moves, ", ", board_point_name(side, point).text);
        text_addf(&moves, " %.1f%%", 100 * policy->items[point]);
    }
    page_fact(page, "Top moves", "%s", text_get(&moves));
    text_free(&moves);
    free(order);
    reals_release(&keys);
}

static void add_net_output(struct page *page, const struct net_output *output) {
    const size_t side = (size_t)sqrt((double)output->policy.count);
    if (side == 0 || side > NET_MAX_SIDE)
        return;
    page_fact(page, "Winrate", "%.6f for %s, to move", output->winrate, output->to_move);
    add_top_moves(page, &output->policy, side);
}

const char *report_before_log(const char *message, const char *log) {
    const bool quotes_log = *log && strncmp(message, BUILD_REFUSED, strlen(BUILD_REFUSED)) == 0;
    return quotes_log ? BUILD_REFUSED : message;
}

void report_log(struct page *page, const char *title, const char *log) {
    if (!*log)
        return;
    page_gap(page);
    page_line(page, STYLE_HEADING, "%s", title);
    page_code(page, "  ", log);
}

static void add_setting(struct page *page, const struct run *run) {
    report_sampling(page, run);
    add_net_output(page, &run->net.output);
    report_launches(page, run);
    report_assumed_sizes(page, run);
    if (run->params.known && (run->params.count || !run->is_users_kernel)) {
        page_fact(page, "Parameters", "%s%s%s",
                  enum_name(&PARAMS_ORIGIN_NAMES, (int)run->params_from),
                  run->params_note.length ? " " : "", text_get(&run->params_note));
        page_params(page, "", &run->params);
    }
}

void report_build_setting(struct page *page, const struct run *run) {
    page_params(page, "Problem", &run->problem);
    page_fact(page, "Parameters", "%s %s", enum_name(&PARAMS_ORIGIN_NAMES, (int)run->params_from),
              text_get(&run->params_note));
    FOR_EACH (param, run->params)
        page_fact(page, "", "%s = %s", param->name, value_label(param->value).text);
    if (isfinite(run->build.ms))
        page_fact(page, "Building", "took %s", units_ms(run->build.ms).text);
}

static void add_facts(struct page *page, const struct run *run, const char *message, bool whole) {
    report_head(page, run, whole);
    add_status(page, run, message);
    if (run->status == STATUS_OK)
        report_rates(page, run);
    report_slowest_layer(page, run);
    add_setting(page, run);
    report_verdict(page, run);
}

void report_run_setting(struct page *page, const struct run *run) {
    add_speed(page, run);
    report_origin(page, run, true);
    add_setting(page, run);
}

void report_run_findings(struct page *page, const struct run *run) {
    report_disturbance(page, run);
    report_verification(page, run);
    report_counting(page, run);
    report_slowest_layer(page, run);
    add_findings(page, run);
    report_verdict(page, run);
}

// A good run has its findings among its facts.
static void add_faults(struct page *page, const struct run *run) {
    FOR_EACH (finding, run->findings)
        if (finding->count && run->status != STATUS_OK)
            report_fault(page, finding);
}

void report_run_facts(struct page *page, const struct run *run, bool whole) {
    add_facts(page, run, run->message, whole);
    add_faults(page, run);
}

void report_run(struct page *page, const struct run *run, bool whole) {
    add_facts(page, run, report_before_log(run->message, text_get(&run->build.log)), whole);
    add_faults(page, run);
    report_parts(page, run, PARTS_KERNELS, false);
    if (page->document)
        report_run_figures(page, run);
    if (whole) {
        report_resources(page, run);
        report_parts(page, run, PARTS_LAYERS, false);
    }
    if (whole || run->status != STATUS_OK)
        report_log(page, "Build log", text_get(&run->build.log));
}
