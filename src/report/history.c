// Stored runs as a list, and as trends.
#include "base/mem.h"
#include "base/units.h"
#include "report/chart.h"
#include "report/report.h"

#include <math.h>

void report_runs(struct page *page, const json_t *runs, const int64_t marked[2]) {
    // The host and the device are shown where they tell runs apart.
    const json_t *first = json_array_get(runs, 0);
    bool hosts = false, devices = false;
    FOR_EACH_ITEM (run, runs) {
        hosts |= !field_is(run, "host", field_text(first, "host"));
        devices |= !field_is(json_object_get(run, "device"), "model",
                             field_text(json_object_get(first, "device"), "model"));
    }
    const bool wide = page->width >= 100;
    struct table table = table_start("|>Id|Started UTC|~What|~Host|~Device|>Time|>Speed|~Tags");
    FOR_EACH_ITEM (object, runs) {
        struct run run;
        run_from_json(&run, object);
        table_row(&table, report_status_style(run.status), run.id);
        table_cell(&table, "%s", run.id == marked[0] ? "A" : run.id == marked[1] ? "B" : "");
        table_cell(&table, "%s", report_id(&run).text);
        table_cell(&table, "%s", report_when(run.started, wide).text);
        table_cell(&table, "%s", report_what_of(object).text);
        table_cell(&table, "%s", hosts ? run.host : "");
        table_cell(&table, "%s", devices && (wide || !hosts) ? run.device.model : "");
        table_cell(&table, "%s", report_figure(&run).text);
        table_cell(&table, "%s", report_speed(&run).text);
        table_cell(&table, "%s", json_array_size(run.tags) ? field_label(run.tags).text : "");
        run_release(&run);
    }
    table_end(&table, page);
}

static struct label bytes_label(double giga) {
    return units_rate(giga, "B/s");
}

// The median cost of the points from `first` up to the next change of driver, which `next` gets.
static double cost_under_driver(const json_t *points, size_t first, size_t *next) {
    json_t *costs = json_array();
    *next = first;
    do
        json_array_append(costs, json_object_get(json_array_get(points, *next), "cost"));
    while (++*next < json_array_size(points) &&
           !field_flag(json_array_get(points, *next), "driver_changed"));
    const double cost = field_median(costs);
    json_decref(costs);
    return cost;
}

static void add_drivers(struct page *page, const json_t *points) {
    struct table table =
        table_start("From UTC|>First id|>Runs|>Failed|~Driver|Against the one before");
    double before = NAN;
    for (size_t first = 0, next; first < json_array_size(points); first = next) {
        const json_t *point = json_array_get(points, first);
        const double cost = cost_under_driver(points, first, &next), ratio = before / cost;
        size_t failed = 0;
        for (size_t i = first; i < next; i++)
            failed += !text_has_word("ok skipped interrupted",
                                     field_text(json_array_get(points, i), "status"));
        table_row(&table, failed ? STYLE_WARN : STYLE_PLAIN, -1);
        table_cell(&table, "%s", report_when(field_text(point, "started"), true).text);
        table_cell(&table, "%lld", (long long)field_int(point, "id"));
        table_cell(&table, "%zu", next - first);
        table_cell(&table, "%s", failed ? label_of("%zu", failed).text : "");
        table_cell(&table, "%s", field_text_or(point, "driver", "unknown"));
        table_cell(&table, "%s",
                   isnan(ratio) ? ""
                                : label_of("%.2fx as %s", fmax(ratio, 1 / ratio),
                                           ratio >= 1 ? "fast" : "slow")
                                      .text);
        before = cost;
    }
    page_gap(page);
    table_end(&table, page);
}

void report_trend(struct page *page, const json_t *trend, size_t rows) {
    const json_t *points = json_object_get(trend, "points");
    const bool flops = field_is(trend, "rate_unit", "FLOP/s"),
               bytes = field_is(trend, "rate_unit", "B/s");
    const struct axis y =
        flops || bytes
            ? (struct axis){.title = "speed", .format = flops ? report_flops : bytes_label}
            : (struct axis){.title = "time", .format = units_ms};
    struct series series[] = {{.name = "new driver", .joined = JOIN_UPRIGHT},
                              {.mark = MARK_DOT, .joined = JOIN_LINES},
                              {.name = "run", .mark = MARK_A}};
    FOR_EACH_ITEM (point, points) {
        if (field_flag(point, "driver_changed"))
            series_add(&series[0], (double)point_at + 0.5, 0);
        for (size_t i = 1; i < COUNT_OF(series) && json_array_size(points) > 1;
             i++) // one point is no trend
            series_add(&series[i], (double)point_at + 1,
                       field_real(point, flops   ? "gflops"
                                         : bytes ? "gbps"
                                                 : "median_ms"));
    }
    page_gap(page);
    page_wrap(page, STYLE_HEADING, "", "%s on %s%s%s", report_what_of(trend).text,
              field_text_or(trend, "device", "an unnamed device"),
              *field_text(trend, "host") ? ", host " : "", field_text(trend, "host"));
    struct axis x = AXIS_TRIALS;
    x.title = "run, by date";

    chart_draw(page, x, y, series, COUNT_OF(series), rows);
    add_drivers(page, points);
}

void report_history(struct page *page, const json_t *result) {
    const json_t *runs = json_object_get(result, "runs"),
                 *trends = json_object_get(result, "trends");
    FOR_EACH_ITEM (trend, trends)
        report_trend(page, trend, 10);
    if (!trends)
        report_runs(page, runs, (const int64_t[]){-1, -1});
    if (!json_array_size(runs))
        page_line(page, STYLE_DIM, "No stored run matches. `clscope run` makes some.");
}
