// The few words that stand for a run, a status or a figure.
#include "base/units.h"
#include "report/report.h"
#include "workload/workload.h"

#include <inttypes.h>
#include <math.h>

enum style report_status_style(enum status status) {
    switch (status) {
    case STATUS_OK:
        return STYLE_PLAIN;
    case STATUS_SKIPPED:
        return STYLE_DIM;
    case STATUS_INTERRUPTED:
        return STYLE_WARN;
    default:
        return STYLE_BAD;
    }
}

struct label report_what(const struct run *run) {
    return workload_title(run->source, run->workload, &run->problem);
}

// Other tools only tune, and their titles name them, so "tune" would add nothing there.
static struct label with_kind(enum run_kind kind, const char *source, struct label title) {
    if (kind != RUN_KIND_RUN && text_equal(source, RUN_OWN_SOURCE))
        return label_of("%s %s", run_kind_name(kind), title.text);
    return title;
}

struct label report_what_of(const struct run *run) {
    return with_kind(run->kind, run->source, report_what(run));
}

struct label report_subject(const struct subject *subject) {
    return with_kind(subject->kind, subject->source,
                     workload_title(subject->source, subject->workload, &subject->problem));
}

struct label report_id(const struct run *run) {
    return run->id ? label_of("%" PRId64, run->id) : (struct label){""};
}

struct label report_when(const char *started, bool with_year) {
    enum { YEAR = 5, DATE = 10, HOUR_AND_MINUTE = 5 }; // lengths in 2026-01-31T10:00:00Z
    const size_t length = strlen(started);
    const int skipped = !with_year && length > YEAR ? YEAR : 0;
    const char *time = length > DATE ? started + DATE + 1 : "";
    return label_of("%.*s %.*s", DATE - skipped, started + skipped, HOUR_AND_MINUTE, time);
}

struct label report_figure(const struct run *run) {
    const struct measurement *measurement = &run->measurement;
    if (isfinite(measurement->score))
        return label_of("score %s", units_number(measurement->score).text);
    return units_ms(measurement->median_ms);
}

struct label report_speed(const struct run *run) {
    if (run->status != STATUS_OK)
        return label_of("%s", status_name(run->status));
    if (run->kind == RUN_KIND_TRACE && run->trace.split.kernels_ms > 0)
        return label_of("kernels %s", units_ms(run->trace.split.kernels_ms).text);
    if (isfinite(run->net.positions_per_s))
        return label_of("%s pos/s", units_number(run->net.positions_per_s).text);
    return run_rate(run);
}

const char *report_disturbance_mark(const struct run *run) {
    return disturbance_is_there(&run->disturbance) ? "*" : "";
}

const char *report_params_origin(const struct run *run) {
    const bool has_params =
        run->kind == RUN_KIND_RUN && run->params.count && !text_equal(run->workload, "peak");
    return has_params ? enum_name(&PARAMS_ORIGIN_NAMES, (int)run->params_from) : "";
}

struct label report_flops(double gflops) {
    return units_rate(gflops, "FLOP/s");
}

struct label report_bandwidth(double gbps) {
    return units_rate(gbps, "B/s");
}

struct label report_percent(double share) {
    if (!isfinite(share))
        return (struct label){""};
    const int decimals = share < 0.995 ? 1 : 0;
    return label_of("%.*f%%", decimals, 100 * share);
}
