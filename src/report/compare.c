// The page of `compare`.
#include "base/mem.h"
#include "base/stats.h"
#include "base/units.h"
#include "report/chart.h"
#include "report/report.h"

#include <math.h>

enum { MOST_ROWS = 8, MOST_EXPLAINED = 12 };

static bool is_bad(const json_t *pair) {
    return text_has_word("slower broken missing", field_text(pair, "verdict"));
}

static bool varies(const json_t *pairs, const char *key) {
    FOR_EACH_ITEM (pair, pairs)
        if (!field_is(pair, key, field_text(json_array_get(pairs, 0), key)))
            return true;
    return false;
}

static void add_verdicts(struct page *page, const json_t *pairs) {
    const bool hosts = varies(pairs, "host"), devices = varies(pairs, "device");
    struct table table = table_start("~What|~Host|~Device|>A|>B|>Speed-up|>95% interval|Verdict");
    FOR_EACH_ITEM (pair, pairs) {
        const json_t *interval = json_object_get(pair, "interval");
        table_row(&table,
                  is_bad(pair)                          ? STYLE_BAD
                  : *field_text(pair, "outlier")        ? STYLE_WARN
                  : field_is(pair, "verdict", "faster") ? STYLE_GOOD
                                                        : STYLE_PLAIN,
                  -1);
        table_cell(&table, "%s", report_what_of(pair).text);
        table_cell(&table, "%s", hosts ? field_text(pair, "host") : "");
        table_cell(&table, "%s", devices ? field_text(pair, "device") : "");
        table_cell(&table, "%s", units_ms(field_real(pair, "a_ms")).text);
        table_cell(&table, "%s", units_ms(field_real(pair, "b_ms")).text);
        table_cell(&table, "%s",
                   json_is_array(interval) ? label_of("%.3fx", field_real(pair, "speedup")).text
                                           : "-");
        table_cell(&table, "%s",
                   json_is_array(interval)
                       ? label_of("%.2f to %.2f", json_number_value(json_array_get(interval, 0)),
                                  json_number_value(json_array_get(interval, 1)))
                             .text
                       : "-");
        table_cell(&table, "%s%s", field_text(pair, "verdict"),
                   *field_text(pair, "outlier") ? " !" : "");
    }
    table_end(&table, page);
}

static void add_remarks(struct page *page, const json_t *pairs) {
    bool unclear = false, unlike = false;
    size_t failing = 0, left_out = 0;
    page_gap(page);
    FOR_EACH_ITEM (pair, pairs) {
        unclear |= field_is(pair, "verdict", "unclear") && field_is(pair, "kind", "run");
        unlike |= field_flag(pair, "methods_differ");
        FOR_EACH_ITEM (difference, json_object_get(pair, "differences"))
            if (field_is(difference, "name", "workload"))
                page_wrap(
                    page, STYLE_WARN, "! ",
                    "A and B are different workloads, so the verdict is only of their times.");
        failing += field_flag(pair, "fails");
        left_out += field_size(pair, "left_out");
        if (*field_text(pair, "outlier"))
            page_wrap(page, STYLE_WARN, "! ", "Outlier: %s, %s: %s.", field_text(pair, "host"),
                      report_what_of(pair).text, field_text(pair, "outlier"));
    }
    if (unlike)
        page_wrap(page, STYLE_WARN, "! ",
                  "A and B were timed by different methods, which alone can change a time.");
    if (left_out)
        page_wrap(page, STYLE_WARN, "! ",
                  "Older runs with another driver, parameters or source are left out: %zu.",
                  left_out);
    if (unclear)
        page_wrap(page, STYLE_DIM, "",
                  "More repeats, such as by --repeat 5, narrow an unclear interval.");
    if (failing)
        page_wrap(page, STYLE_BAD, "", "%zu of %zu pairs fail --fail-slower.", failing,
                  json_array_size(pairs));
}

static void add_sides(struct table *table, enum style style, const char *lead, const char *name,
                      const json_t *a, const json_t *b) {
    table_row(table, style, -1);
    table_cell(table, "%s%s", lead, text_equal(name, "source_hash") ? "kernel source" : name);
    table_cell(table, "%s", field_label(a).text);
    table_cell(table, "%s", field_label(b).text);
}

// The winners of tunings stand side by side in full, so their parameters are left out here.
static void add_differences(struct page *page, const json_t *pair) {
    const json_t *tuning = json_object_get(pair, "tuning");
    const json_t *a = json_object_get(json_object_get(tuning, "a"), "params"),
                 *b = json_object_get(json_object_get(tuning, "b"), "params");
    struct table table =
        table_start(tuning ? "~  Winners (* differs)|~A|~B" : "~  What differs|~A|~B");
    FOR_EACH_ITEM (difference, json_object_get(pair, "differences"))
        if (!tuning || strncmp(field_text(difference, "name"), "params.", 7) != 0)
            add_sides(&table, STYLE_PLAIN, tuning ? "* " : "  ", field_text(difference, "name"),
                      json_object_get(difference, "a"), json_object_get(difference, "b"));
    json_t *names = json_object();
    json_object_update(names, (json_t *)a);
    json_object_update(names, (json_t *)b);
    FOR_EACH_KEY (name, names) {
        const bool same = json_equal(json_object_get(a, name), json_object_get(b, name));
        add_sides(&table, same ? STYLE_DIM : STYLE_PLAIN, same ? "  " : "* ", name,
                  json_object_get(a, name), json_object_get(b, name));
    }
    json_decref(names);
    table_end(&table, page);
}

// The rows of `a_ms` and `b_ms` with the lowest keys; a row whose key is NaN is left out.
static void add_times(struct page *page, const char *title, const json_t *rows,
                      const json_t *winner, double (*key_of)(const json_t *row)) {
    const size_t count = json_array_size(rows);
    double *keys = mem_alloc(count, sizeof *keys);
    size_t *order = mem_alloc(count, sizeof *order);
    FOR_EACH_ITEM (row, rows)
        keys[row_at] = fmin(key_of(row), INFINITY);
    stats_order(keys, count, order);
    struct table table = table_start(label_of("~  %s|>A|>B|>Speed-up", title).text);
    for (size_t i = 0; i < MIN(count, MOST_ROWS) && isfinite(keys[order[i]]); i++) {
        const json_t *row = json_array_get(rows, order[i]);
        const double a = field_real(row, "a_ms"), b = field_real(row, "b_ms");
        table_row(&table, STYLE_PLAIN, -1);
        table_cell(&table, "  %s",
                   field_text_or(row, "name",
                                 report_changes(winner, json_object_get(row, "params")).text));
        table_cell(&table, "%s", isnan(a) ? field_text_or(row, "a_status", "-") : units_ms(a).text);
        table_cell(&table, "%s", isnan(b) ? field_text_or(row, "b_status", "-") : units_ms(b).text);
        table_cell(&table, "%s", isfinite(a / b) ? label_of("%.2fx", a / b).text : "");
    }
    page_gap(page);
    table_end(&table, page);
    free(keys);
    free(order);
}

static double largest_move(const json_t *row) {
    return field_flag(row, "moved")
               ? -fabs(fmax(field_real(row, "a_ms"), 0) - fmax(field_real(row, "b_ms"), 0))
               : NAN;
}

static double fastest(const json_t *row) {
    return fmin(field_real(row, "a_ms"), field_real(row, "b_ms"));
}

static void add_tuning(struct page *page, const json_t *pair) {
    const json_t *tuning = json_object_get(pair, "tuning"),
                 *common = json_object_get(tuning, "common");
    struct series series[] = {{.mark = MARK_A, .joined = JOIN_STEPS},
                              {.mark = MARK_B, .joined = JOIN_STEPS}};
    struct label names[2];
    for (size_t i = 0; i < 2; i++) {
        const json_t *side = json_object_get(tuning, i ? "b" : "a");
        names[i] = label_of("%c: run %lld, %zu trials", i ? 'B' : 'A',
                            (long long)field_int(side, "id"), (size_t)field_size(side, "trials"));
        series[i].name = names[i].text;
        report_best_so_far(&series[i], json_object_get(side, "convergence"),
                           field_size(side, "trials"));
    }
    struct axis y = AXIS_LOG_TIME;
    y.title = "best so far";
    chart_draw(page, AXIS_TRIALS, y, series, COUNT_OF(series),
               MAX(CHART_USUAL_ROWS, page->height / 2));
    page_gap(page);
    add_differences(page, pair);
    page_gap(page);
    page_wrap(page, STYLE_PLAIN, "", "Both tried %zu configuration%s%s.", json_array_size(common),
              json_array_size(common) == 1 ? "" : "s",
              isnan(field_real(tuning, "common_speedup"))
                  ? ""
                  : label_of("; on those, B's median speed-up is %.3fx",
                             field_real(tuning, "common_speedup"))
                        .text);
    add_times(page, "The fastest, against B's winner", common,
              json_object_get(json_object_get(tuning, "b"), "params"), fastest);
}

static bool is_worth_explaining(const json_t *pair, size_t pairs) {
    const bool changed =
        text_has_word("faster slower", field_text(pair, "verdict")) || *field_text(pair, "outlier");
    const bool differs =
        json_array_size(json_object_get(pair, "differences")) || json_object_get(pair, "tuning");
    return (differs || (changed && json_object_get(pair, "kernels"))) &&
           (changed || is_bad(pair) || pairs <= MOST_EXPLAINED);
}

void report_compare(struct page *page, const json_t *result) {
    const json_t *pairs = json_object_get(result, "pairs");
    const bool hosts = varies(pairs, "host");
    add_verdicts(page, pairs);
    add_remarks(page, pairs);
    size_t explained = 0;
    FOR_EACH_ITEM (pair, pairs) {
        if (!is_worth_explaining(pair, json_array_size(pairs)) || ++explained > MOST_EXPLAINED)
            continue;
        page_gap(page);
        if (json_array_size(pairs) > 1)
            page_line(page, STYLE_HEADING, "%s%s%s", report_what_of(pair).text, hosts ? " on " : "",
                      hosts ? field_text(pair, "host") : "");
        if (json_object_get(pair, "tuning"))
            add_tuning(page, pair);
        else
            add_differences(page, pair);
        if (text_has_word("faster slower", field_text(pair, "verdict"))) {
            add_times(page, "Kernels that moved", json_object_get(pair, "kernels"), NULL,
                      largest_move);
            add_times(page, "Layers that moved", json_object_get(pair, "layers"), NULL,
                      largest_move);
        }
    }
    page_gap(page);
    if (explained > MOST_EXPLAINED)
        page_line(page, STYLE_DIM, "--json has what differs in %zu more pairs.",
                  explained - MOST_EXPLAINED);
}
