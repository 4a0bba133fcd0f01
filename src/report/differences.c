// What differs between the two sides of one pair: their records, their searches, and their parts.
#include "report/differences.h"

#include "base/stats.h"
#include "base/units.h"
#include "report/chart.h"
#include "report/report.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_ROWS = 8 };

static void add_sides(struct table *table, enum style style, const char *lead, const char *name,
                      struct value a, struct value b) {
    table_row(table, style, NO_KEY);
    table_cell(table, "%s%s", lead, text_equal(name, "source_hash") ? "source or options" : name);
    table_cell(table, "%s", value_label(a).text);
    table_cell(table, "%s", value_label(b).text);
}

static void add_records(struct page *page, const struct differences *differences) {
    struct table table = table_start("~  What differs|~A|~B");
    FOR_EACH (difference, *differences)
        add_sides(&table, STYLE_PLAIN, "  ", text_get(&difference->name), difference->a,
                  difference->b);
    table_end(&table, page);
}

static void add_parameter(struct table *table, const char *name, struct value a, struct value b) {
    if (value_identical(a, b))
        add_sides(table, STYLE_DIM, "  ", name, a, b);
    else
        add_sides(table, STYLE_PLAIN, "* ", name, a, b);
}

// The winners stand side by side in full, so the differences of their parameters are not repeated.
static void add_winners(struct page *page, const struct pair *pair) {
    static const char PARAMETER[] = "params.";
    struct table table = table_start("~  Winners (* differs)|~A|~B");
    FOR_EACH (difference, pair->differences) {
        const char *name = text_get(&difference->name);
        if (strncmp(name, PARAMETER, strlen(PARAMETER)) != 0)
            add_sides(&table, STYLE_PLAIN, "* ", name, difference->a, difference->b);
    }
    const struct settings *a = &pair->tuning.a.params;
    const struct settings *b = &pair->tuning.b.params;
    FOR_EACH (setting, *a)
        add_parameter(&table, setting->name, setting->value, settings_value(b, setting->name));
    FOR_EACH (setting, *b)
        if (!settings_has(a, setting->name))
            add_parameter(&table, setting->name, value_none(), setting->value);
    table_end(&table, page);
}

// The places of the rows that a table of times shows.
struct top_rows {
    size_t places[MOST_ROWS];
    size_t count;
};

// Takes the keys. A row whose key is infinite is left out.
static struct top_rows lowest_keys(struct reals *keys) {
    size_t *order = mem_alloc(keys->count, sizeof *order);
    stats_order(keys->items, keys->count, order);
    struct top_rows top = {0};
    for (size_t i = 0; i < keys->count && top.count < MOST_ROWS; i++)
        if (isfinite(keys->items[order[i]]))
            top.places[top.count++] = order[i];
    free(order);
    reals_release(keys);
    return top;
}

static struct table start_times(const char *title) {
    return table_start(label_of("~  %s|>A|>B|>Speed-up", title).text);
}

static void add_times(struct table *table, const char *name, struct label a, struct label b,
                      double speedup) {
    table_row(table, STYLE_PLAIN, NO_KEY);
    table_cell(table, "  %s", name);
    table_cell(table, "%s", a.text);
    table_cell(table, "%s", b.text);
    table_cell(table, "%s", isfinite(speedup) ? label_of("%.2fx", speedup).text : "");
}

// A part that one side lacks took no time there.
static double time_or_zero(double ms) {
    return ms > 0 ? ms : 0;
}

static void add_moved_parts(struct page *page, const char *title,
                            const struct part_changes *parts) {
    struct reals keys = {0};
    FOR_EACH (part, *parts) {
        const double move = fabs(time_or_zero(part->a_ms) - time_or_zero(part->b_ms));
        reals_add(&keys, part->moved && isfinite(move) ? -move : INFINITY);
    }
    const struct top_rows top = lowest_keys(&keys);
    struct table table = start_times(title);
    for (size_t i = 0; i < top.count; i++) {
        const struct part_change *part = &parts->items[top.places[i]];
        add_times(&table, part->name, units_ms(part->a_ms), units_ms(part->b_ms),
                  part->a_ms / part->b_ms);
    }
    page_gap(page);
    table_end(&table, page);
}

static struct label calls_of(const struct part_change *kernel) {
    if (kernel->a_calls == kernel->b_calls)
        return label_of("%.0f", kernel->a_calls);
    return label_of("%.0f to %.0f", kernel->a_calls, kernel->b_calls);
}

static const char *outcome_of(const struct part_change *kernel) {
    if (kernel->verdict != VERDICT_MISSING)
        return verdict_name(kernel->verdict);
    return kernel->a_calls > 0 ? "gone" : "new";
}

// Also a small kernel is worth a row if it came, went or is launched more or less often.
static bool is_notable(const struct part_change *kernel) {
    const bool is_sure = kernel->verdict == VERDICT_FASTER || kernel->verdict == VERDICT_SLOWER;
    return kernel->a_calls != kernel->b_calls || (is_sure && kernel->moved);
}

static void add_traced_kernel(struct table *table, const struct part_change *kernel) {
    const double speedup = kernel->a_ms / kernel->b_ms;
    enum style style = kernel->a_calls != kernel->b_calls ? STYLE_WARN : STYLE_PLAIN;
    if (kernel->verdict == VERDICT_SLOWER)
        style = STYLE_BAD;
    else if (kernel->verdict == VERDICT_FASTER)
        style = STYLE_GOOD;
    table_row(table, style, NO_KEY);
    table_cell(table, "  %s", kernel->name);
    table_cell(table, "%s", calls_of(kernel).text);
    table_cell(table, "%s", units_ms(kernel->a_ms).text);
    table_cell(table, "%s", units_ms(kernel->b_ms).text);
    table_cell(table, "%s", isfinite(speedup) ? label_of("%.2fx", speedup).text : "-");
    table_cell(table, "%s", outcome_of(kernel));
}

// The largest change of time is first. Past a few rows, only the notable kernels follow.
static void add_traced_kernels(struct page *page, const struct part_changes *kernels) {
    struct reals keys = {0};
    FOR_EACH (kernel, *kernels)
        reals_add(&keys, -fabs(time_or_zero(kernel->a_ms) - time_or_zero(kernel->b_ms)));
    size_t *order = mem_alloc(keys.count, sizeof *order);
    stats_order(keys.items, keys.count, order);
    struct table table = table_start("~  Kernel|>Calls|>A|>B|>Speed-up|Verdict");
    size_t left_out = 0;
    for (size_t i = 0; i < kernels->count; i++) {
        const struct part_change *kernel = &kernels->items[order[i]];
        if (i < MOST_ROWS || is_notable(kernel))
            add_traced_kernel(&table, kernel);
        else
            left_out++;
    }
    page_gap(page);
    table_end(&table, page);
    if (left_out)
        page_line(page, STYLE_DIM, "  and %zu more with no clear change; --json has all", left_out);
    free(order);
    reals_release(&keys);
}

static struct label time_or_status(double ms, enum status status) {
    return isfinite(ms) ? units_ms(ms) : label_of("%s", status_name(status));
}

static void add_fastest_common(struct page *page, const struct pair *pair) {
    const struct tuning_comparison *tuning = &pair->tuning;
    struct reals keys = {0};
    FOR_EACH (trial, tuning->common) {
        const double faster_ms = fmin(trial->a_ms, trial->b_ms);
        reals_add(&keys, isnan(faster_ms) ? INFINITY : faster_ms);
    }
    const struct top_rows top = lowest_keys(&keys);
    struct table table = start_times("The fastest, against B's winner");
    for (size_t i = 0; i < top.count; i++) {
        const struct common_trial *trial = &tuning->common.items[top.places[i]];
        add_times(&table, report_changes(&tuning->b.params, &trial->params).text,
                  time_or_status(trial->a_ms, trial->a_status),
                  time_or_status(trial->b_ms, trial->b_status),
                  pair_work_ratio(pair) * trial->a_ms / trial->b_ms);
    }
    page_gap(page);
    table_end(&table, page);
}

static void add_common(struct page *page, const struct pair *pair) {
    const struct tuning_comparison *tuning = &pair->tuning;
    const size_t count = tuning->common.count;
    struct label speedup = {""};
    if (isfinite(tuning->common_speedup))
        speedup = label_of("; on those, B's median speed-up is %.3fx%s", tuning->common_speedup,
                           pair->sizes_differ ? " by rate" : "");
    page_wrap(page, STYLE_PLAIN, "", "Both tried %zu configuration%s%s.", count,
              count == 1 ? "" : "s", speedup.text);
    add_fastest_common(page, pair);
}

static struct label side_name(char letter, const struct tuning_side *side) {
    return label_of("%c: run %" PRId64 ", %" PRIu64 " trials", letter, side->id, side->trials);
}

static void add_searches(struct page *page, const struct tuning_comparison *tuning) {
    const struct label name_a = side_name('A', &tuning->a);
    const struct label name_b = side_name('B', &tuning->b);
    struct series series[] = {
        {.name = name_a.text, .mark = MARK_A, .joined = JOIN_STEPS},
        {.name = name_b.text, .mark = MARK_B, .joined = JOIN_STEPS},
    };
    report_best_so_far(&series[0], &tuning->a.convergence, tuning->a.trials);
    report_best_so_far(&series[1], &tuning->b.convergence, tuning->b.trials);
    struct axis y = AXIS_LOG_TIME;
    y.title = "best so far";
    chart_draw(page, AXIS_TRIALS, y, series, COUNT_OF(series),
               MAX(CHART_USUAL_ROWS, page->height / 2));
}

static void add_findings(struct page *page, const char *title, const struct findings *findings) {
    if (!findings->count)
        return;
    page_gap(page);
    page_line(page, STYLE_HEADING, "%s", title);
    FOR_EACH (finding, *findings)
        report_fault(page, finding);
}

void report_differences(struct page *page, const struct pair *pair) {
    if (pair->cause.length && pair->verdict != VERDICT_SAME)
        page_wrap(page, STYLE_WARN, "  Likely cause: ", "%s.", pair->cause.data);
    if (pair->has_tunings) {
        add_searches(page, &pair->tuning);
        page_gap(page);
        add_winners(page, pair);
        page_gap(page);
        add_common(page, pair);
    } else {
        add_records(page, &pair->differences);
    }
    if (pair->has_checks) {
        add_findings(page, "Found only in B", &pair->checks.only_b);
        add_findings(page, "Found in both", &pair->checks.both);
        add_findings(page, "Found only in A", &pair->checks.only_a);
    } else if (pair->has_traces) {
        add_traced_kernels(page, &pair->kernels);
    } else if (pair->verdict == VERDICT_FASTER || pair->verdict == VERDICT_SLOWER) {
        add_moved_parts(page, "Kernels that moved", &pair->kernels);
        add_moved_parts(page, "Layers that moved", &pair->layers);
    }
}
