// The few words that stand for a run, a status or a job's progress.
#include "base/units.h"
#include "report/report.h"
#include "workload/workload.h"

#include <math.h>

enum style report_status_style(enum status status) {
    return status == STATUS_OK            ? STYLE_PLAIN
           : status == STATUS_SKIPPED     ? STYLE_DIM
           : status == STATUS_INTERRUPTED ? STYLE_WARN
                                          : STYLE_BAD;
}

struct label report_what(const struct run *run) {
    return workload_title(run->source, run->workload, run->problem);
}

struct label report_what_of(const json_t *record) {
    return label_of(
        "%s%s",
        field_is(record, "kind", "tune") && field_is(record, "source", "clscope") ? "tune " : "",
        workload_title(field_text(record, "source"), field_text(record, "workload"),
                       json_object_get(record, "problem"))
            .text);
}

struct label report_id(const struct run *run) {
    return run->id ? label_of("%lld", (long long)run->id) : (struct label){""};
}

struct label report_figure(const struct run *run) {
    const double score = field_real(run->more, "score");
    return isnan(score) ? units_ms(run->median_ms) : label_of("score %s", units_number(score).text);
}

struct label report_when(const char *started, bool with_year) {
    const size_t length = strlen(started), skipped = !with_year && length > 5 ? 5 : 0;
    return label_of("%.*s %.5s", (int)(10 - skipped), started + skipped,
                    length > 11 ? started + 11 : "");
}

struct label report_flops(double gflops) {
    return units_rate(gflops, "FLOP/s");
}

struct label report_speed(const struct run *run) {
    const double positions = field_real(run->more, "positions_per_s");
    if (run->status != STATUS_OK)
        return label_of("%s", status_name(run->status));
    return isnan(positions) ? run_rate(run) : label_of("%s pos/s", units_number(positions).text);
}

double report_share(const struct progress *progress) {
    return fmin(((double)progress->done + (progress->tuning ? fmax(progress->share, 0) : 0)) /
                    fmax((double)progress->total, 1),
                1);
}

void report_meter(struct page *page, const struct progress *progress) {
    const size_t columns = page_bar_room(page, 8);
    const struct bar bar = page_bar(page, report_share(progress), columns);
    page_wrap(page, STYLE_PLAIN, "", "%s", report_progress(progress).text);
    page_line(page, STYLE_PLAIN, "[%s%*s] %.0f%%", bar.text,
              (int)(columns - page_columns(bar.text)), "", 100 * report_share(progress));
}

struct label report_progress(const struct progress *progress) {
    const struct label count =
        progress->total > 1
            ? label_of("[%zu/%zu] ", (size_t)progress->done + 1, (size_t)progress->total)
            : (struct label){""};
    const char *phase =
        text_equal(progress->phase, "wait") ? "waiting for the device" : progress->phase;
    if (!progress->tuning)
        return label_of("%s%s: %s", count.text, progress->title.text, phase);
    return label_of("%s%s: %zu trials, best %s, %s s left (%s)", count.text, progress->title.text,
                    (size_t)progress->trials, units_ms(progress->best_ms).text,
                    units_number(round(progress->seconds_left)).text, phase);
}
