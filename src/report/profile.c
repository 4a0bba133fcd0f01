// Where a run's time went: by kernel, by layer, over its samples, and against the device's
// ceilings.
#include "base/mem.h"
#include "base/stats.h"
#include "base/units.h"
#include "report/chart.h"
#include "report/report.h"

#include <math.h>

struct totals {
    double ms, longest_ms;
    size_t bar_columns;
};

static struct label percent(double share) {
    return isfinite(share) ? label_of("%.*f%%", share < 0.995, 100 * share) : (struct label){""};
}

// `row` is NULL for what is neither a kernel nor a layer.
static void add_part(struct table *table, const struct page *page, const struct run *run,
                     const char *name, const json_t *row, double ms, struct totals totals) {
    const double flops = field_real(row, "flops"), bytes = field_real(row, "bytes");
    const json_t *error = json_object_get(row, "max_error");
    const bool wrong = error && run->status == STATUS_WRONG &&
                       !(json_is_number(error) && json_number_value(error) <= run->tolerance);
    table_row(table, wrong ? STYLE_BAD : row ? STYLE_PLAIN : STYLE_DIM, -1);
    table_cell(table, "  %s", name);
    table_cell(table, "%s",
               field_size(row, "calls") && !error
                   ? label_of("%zu", (size_t)field_size(row, "calls")).text
                   : "");
    table_cell(table, "%s",
               json_is_number(error) ? label_of("%.1e", json_number_value(error)).text
               : wrong               ? "NaN"
                                     : "");
    table_cell(table, "%s", isnan(ms) ? "" : units_ms(ms).text);
    table_cell(table, "%s",
               flops > bytes ? units_rate(flops / ms * 1e-6, "FLOP/s").text
               : bytes > 0   ? units_rate(bytes / ms * 1e-6, "B/s").text
                             : "");
    table_cell(table, "%s", percent(field_real(row, "ceiling_share")).text);
    table_cell(table, "%s", percent(ms / totals.ms).text);
    table_cell(table, "%s",
               wrong ? "wrong"
               : !row && ms > totals.longest_ms
                   ? ""
                   : page_bar(page, ms / totals.longest_ms, totals.bar_columns).text);
}

void report_parts(struct page *page, const struct run *run, const char *key, bool slowest_first) {
    const json_t *rows = json_object_get(run->more, key);
    const size_t count = json_array_size(rows);
    const double transfers = field_real(run->more, "transfers_ms"),
                 gaps = field_real(run->more, "gaps_ms");
    if (!count)
        return;
    struct totals totals = {field_real(run->more, "profiled_ms"),
                            *key == 'k' ? fmax(transfers, gaps) : 0, page_bar_room(page, 66)};
    double *keys = mem_alloc(count, sizeof *keys);
    size_t *order = mem_alloc(count, sizeof *order);
    FOR_EACH_ITEM (row, rows) {
        totals.longest_ms = fmax(totals.longest_ms, field_real(row, "total_ms"));
        keys[row_at] = slowest_first ? -fmax(field_real(row, "total_ms"), 0) : 0;
    }
    stats_order(keys, count, order);
    struct table table = table_start(label_of("~  %s|>Calls|>Error|>Time|>Rate|>Ceiling|>Share|",
                                              *key == 'k' ? "Kernel" : "Layer")
                                         .text);
    for (size_t i = 0; i < count; i++) {
        const json_t *row = json_array_get(rows, order[i]);
        add_part(&table, page, run, field_text(row, "name"), row, field_real(row, "total_ms"),
                 totals);
    }
    if (transfers > 0)
        add_part(&table, page, run, "(transfers)", NULL, transfers, totals);
    if (gaps > 0)
        add_part(&table, page, run, "(gaps)", NULL, gaps, totals);
    page_gap(page);
    table_end(&table, page);
    free(keys);
    free(order);
}

void report_slowest_layer(struct page *page, const struct run *run) {
    const json_t *slowest = NULL;
    FOR_EACH_ITEM (layer, json_object_get(run->more, "layers"))
        slowest = field_real(layer, "total_ms") > fmax(field_real(slowest, "total_ms"), 0)
                      ? layer
                      : slowest;
    if (slowest)
        page_fact(
            page, "Slowest", "layer %s: %s, %s of the pass", field_text(slowest, "name"),
            units_ms(field_real(slowest, "total_ms")).text,
            percent(field_real(slowest, "total_ms") / field_real(run->more, "profiled_ms")).text);
}

// One more digit than elsewhere, since samples lie close together.
static struct label fine_ms(double ms) {
    return ms < 1     ? label_of("%#.4g us", ms * 1e3)
           : ms < 1e3 ? label_of("%#.4g ms", ms)
                      : label_of("%#.4g s", ms / 1e3);
}

void report_histogram(struct page *page, const struct run *run, size_t rows) {
    enum { MOST_BINS = 40 };
    size_t count, bins[MOST_BINS] = {0}, fullest = 1;
    double *ms = field_reals(json_object_get(run->more, "samples_ms"), &count);
    // The last bin takes the slowest samples, however far off they are.
    const double low = stats_quantile(ms, count, 0), high = stats_quantile(ms, count, 0.97);
    const size_t bin_count = high > low ? MIN(MIN(MAX(rows, 5) - 1, MOST_BINS), 2 + count / 2) : 1;
    const double step = fmax(high - low, 1e-12) / (double)MAX(bin_count - 1, 1);
    for (size_t i = 0; i < count; i++) {
        const size_t filled = ++bins[(size_t)fmin((ms[i] - low) / step, (double)bin_count - 1)];
        fullest = MAX(fullest, filled);
    }
    struct table table = table_start(">Time from|>Samples|");
    for (size_t i = 0; count && i < bin_count; i++) {
        const bool has_median =
            fmin(floor((run->median_ms - low) / step), (double)bin_count - 1) == (double)i;
        table_row(&table, STYLE_PLAIN, -1);
        table_cell(&table, "%s", fine_ms(low + step * (double)i).text);
        table_cell(&table, "%zu", bins[i]);
        table_cell(&table, "%s%s",
                   page_bar(page, (double)bins[i] / (double)fullest, page_bar_room(page, 30)).text,
                   has_median ? " median" : "");
    }
    page_gap(page);
    table_end(&table, page);
    free(ms);
}

static struct label plain_number(double value) {
    return label_of("%g", value);
}

void report_roofline(struct page *page, const struct run *run, size_t rows) {
    const json_t *ceiling = json_object_get(run->more, "ceiling");
    const double gflops = field_real(ceiling, "gflops"), gbps = field_real(ceiling, "gbps"),
                 ridge = gflops / gbps;
    const double intensity = field_real(run->more, "flops") / field_real(run->more, "bytes");
    if (!(ridge > 0 && intensity > 0 && run->gflops > 0)) {
        page_wrap(
            page, STYLE_DIM, "", "%s",
            text_equal(run->workload, "peak")
                ? "This run measures a roof, which other workloads' rooflines show."
            : intensity > 0
                ? "A roofline needs the device's ceilings. Run peak, and then this workload again."
                : "A roofline needs a good run whose operations and bytes are known.");
        return;
    }
    page_wrap(
        page, STYLE_PLAIN, "",
        "At %s operations a byte, %s bounds this run: it reaches %s, %s of the roof (%s, %s).",
        units_number(intensity).text, intensity > ridge ? "arithmetic" : "memory",
        report_flops(run->gflops).text, percent(field_real(ceiling, "share")).text,
        report_flops(gflops).text, units_rate(gbps, "B/s").text);
    struct series series[] = {{.name = "roof", .mark = MARK_DOT, .joined = JOIN_LINES},
                              {.mark = MARK_B, .numbered = true},
                              {.name = "this run", .mark = MARK_A}};
    struct text kernels = {0}, uncounted = {0};
    double least = fmin(intensity, ridge), most = fmax(intensity, ridge);
    FOR_EACH_ITEM (kernel, json_array_size(json_object_get(run->more, "kernels")) > 1
                               ? json_object_get(run->more, "kernels")
                               : NULL) {
        const double flops = field_real(kernel, "flops"), own = flops / field_real(kernel, "bytes");
        if (!(own > 0 && isfinite(own))) {
            text_join(&uncounted, ", ", field_text(kernel, "name"));
            continue;
        }
        series_add(&series[1], own, flops / field_real(kernel, "total_ms") * 1e-6);
        text_join(&kernels, ", ",
                  label_of("%zu %s", series[1].count, field_text(kernel, "name")).text);
        least = fmin(least, own);
        most = fmax(most, own);
    }
    series_add(&series[0], least / 8, least / 8 * gbps);
    series_add(&series[0], ridge, gflops);
    series_add(&series[0], most * 8, gflops);
    series_add(&series[2], intensity, run->gflops);
    chart_draw(page, (struct axis){"FLOP/byte", true, false, plain_number},
               (struct axis){"rate (log)", true, false, report_flops}, series, COUNT_OF(series),
               MAX(rows, 5) - 5);
    if (kernels.length)
        page_wrap(page, STYLE_PLAIN, "Kernels: ", "%s%s%s.", kernels.data,
                  uncounted.length ? "; with no arithmetic to plot: " : "", text_get(&uncounted));
    text_free(&uncounted);
    text_free(&kernels);
}
