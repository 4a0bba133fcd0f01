// The facts of one run.
#include "base/mem.h"
#include "base/stats.h"
#include "base/units.h"
#include "report/report.h"
#include "workload/board.h"

#include <math.h>

enum { TOP_MOVES = 5 };

void report_title(struct page *page, const struct run *run) {
    page_gap(page);
    page_wrap(page, STYLE_HEADING, "", "%s%s%s: %s",
              text_equal(run->kind, "tune") ? "Tuning" : "Run", run->id ? " " : "",
              report_id(run).text, report_what(run).text);
}

void report_head(struct page *page, const struct run *run, bool whole) {
    report_title(page, run);
    if (*run->device.name)
        page_fact(
            page, "Device", "%s%s", run->device.name,
            *run->device.driver
                ? label_of(" (%.60s, driver %.80s)", run->device.platform, run->device.driver).text
                : "");
    if (whole && !*run->version)
        page_fact(page, "Made", "%s by %s; its figures are: %s", run->started, run->source,
                  field_text(run->more, "method"));
    else if (whole)
        page_fact(page, "Made", "%s on %s by %s %s, seed %zu, kernel source %s", run->started,
                  run->host, run->source, run->version, (size_t)run->seed,
                  *run->source_hash ? run->source_hash : "unknown");
    if (json_array_size(run->tags))
        page_params(page, "Tags", run->tags);
}

void report_status(struct page *page, const struct run *run) {
    if (run->status != STATUS_OK)
        page_wrap(page, report_status_style(run->status), "  Status      ", "%s: %s",
                  status_name(run->status), run->message);
}

void report_rates(struct page *page, const struct run *run) {
    const json_t *ceiling = json_object_get(run->more, "ceiling");
    struct text speed = {0};
    text_add(&speed, units_ms(run->median_ms).text);
    if (isfinite(field_real(run->more, "positions_per_s")))
        text_addf(&speed, ", %s with transfers", report_speed(run).text);
    if (*field_text(run->more, "rate_unit"))
        text_join(&speed, ", ", run_rate(run).text);
    if (isfinite(field_real(run->more, "gbps_touched")))
        text_addf(&speed, " (%s touched), %s",
                  units_rate(field_real(run->more, "gbps_touched"), "B/s").text,
                  units_rate(run->gflops, "FLOP/s").text);
    if (ceiling)
        text_addf(&speed, "; %.0f%% of the %s ceiling", 100 * field_real(ceiling, "share"),
                  field_text(ceiling, "figure"));
    page_fact(page, "Speed", "%s%s", speed.data,
              field_flag(run->more, "in_cache") ? "; the data fits in cache" : "");
    text_free(&speed);
    if (text_equal(run->verified, "none"))
        page_fact(page, "Verified", "no: there is nothing to hold it against");
    else
        page_fact(page, "Verified", "against the %s; error %.2g, tolerance %.2g", run->verified,
                  run->max_error, run->tolerance);
}

static void add_output(struct page *page, const struct run *run) {
    const json_t *output = json_object_get(run->more, "output");
    size_t count;
    double *policy = field_reals(json_object_get(output, "policy"), &count);
    const size_t side = (size_t)sqrt((double)count);
    if (count && side <= NET_MAX_SIDE) {
        size_t *order = mem_alloc(count, sizeof *order);
        stats_order(policy, count, order);
        struct text moves = {0};
        for (size_t i = 1; i <= MIN(count, TOP_MOVES); i++)
            text_join(&moves, ", ",
                      label_of("%s %.1f%%", board_point_name(side, order[count - i]).text,
                               100 * policy[order[count - i]])
                          .text);
        page_fact(page, "Winrate", "%.6f for %s, to move", field_real(output, "winrate"),
                  field_text(output, "to_move"));
        page_fact(page, "Top moves", "%s", moves.data);
        text_free(&moves);
        free(order);
    }
    free(policy);
}

void report_sampling(struct page *page, const struct run *run) {
    const char *stopped = field_text(run->more, "stopped");
    size_t count;
    double *ms = field_reals(json_object_get(run->more, "samples_ms"), &count);
    if (count)
        page_fact(page, "Samples", "%zu by the %s clock, %s to %s; %s. Building took %s", count,
                  run->clock, units_ms(stats_quantile(ms, count, 0)).text,
                  units_ms(stats_quantile(ms, count, 1)).text,
                  text_equal(stopped, "stable") ? "the median is stable"
                  : text_equal(stopped, "time") ? "time ran out"
                                                : "the count was reached",
                  units_ms(field_real(run->more, "build_ms")).text);
    if (*field_text(run->more, "clock_note"))
        page_fact(page, "Clock", "%s", field_text(run->more, "clock_note"));
    free(ms);
}

void report_log(struct page *page, const char *title, const char *log) {
    if (!*log)
        return;
    page_gap(page);
    page_line(page, STYLE_HEADING, "%s", title);
    page_wrap(page, STYLE_PLAIN, "  ", "%s", log);
}

void report_run_facts(struct page *page, const struct run *run, bool whole) {
    report_head(page, run, whole);
    report_status(page, run);
    if (run->status == STATUS_OK)
        report_rates(page, run);
    report_sampling(page, run);
    add_output(page, run);
    report_slowest_layer(page, run);
    if (run->params) {
        page_fact(page, "Parameters", "%s %s", run->params_from,
                  field_text(run->more, "params_note"));
        page_params(page, "", run->params);
    }
}

void report_run(struct page *page, const struct run *run, bool whole) {
    report_run_facts(page, run, whole);
    report_parts(page, run, "kernels", false);
    if (whole)
        report_parts(page, run, "layers", false);
    if (whole || run->status != STATUS_OK)
        report_log(page, "Build log", field_text(run->more, "log"));
}
