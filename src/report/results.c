// What `run` and `tune` print: one run in detail, or several in brief.
#include "base/units.h"
#include "report/report.h"
#include "workload/peak.h"

#include <math.h>

void report_in_detail(struct page *page, const struct run *run, bool whole) {
    if (run->kind == RUN_KIND_TUNE)
        report_tuning(page, run, whole);
    else if (run->kind == RUN_KIND_TRACE)
        report_trace(page, run, whole);
    else if (run->kind == RUN_KIND_CHECK)
        report_kernel_check(page, run, whole);
    else
        report_run(page, run, whole);
}

void report_facts(struct page *page, const struct run *run) {
    if (run->kind == RUN_KIND_TUNE)
        report_tuning_facts(page, run, true);
    else if (run->kind == RUN_KIND_TRACE)
        report_trace_facts(page, run, true);
    else if (run->kind == RUN_KIND_CHECK)
        report_kernel_check(page, run, true);
    else
        report_run_facts(page, run, true);
}

static bool is_peak(const struct run *run) {
    return text_equal(run->workload, "peak");
}

static struct label ceiling_of(const struct rates *rates) {
    const char *figure = rates->ceiling.figure;
    if (!*figure)
        return (struct label){""};
    if (rates->in_cache && text_equal(figure, "working_set"))
        figure = "cache";
    return label_of("%s %s", units_share(rates->ceiling.share).text, figure);
}

static struct label parameters_of(const struct run *run) {
    if (isfinite(run->gain) && run->is_users_kernel) // it has few parameters, and they are the news
        return label_of("%.2fx gain: %s", run->gain, settings_label(&run->params).text);
    if (isfinite(run->gain))
        return label_of("%.2fx gain", run->gain);
    if (is_peak(run) || (run->is_users_kernel && !run->params.count))
        return (struct label){""};
    return label_of("%s", enum_name(&PARAMS_ORIGIN_NAMES, (int)run->params_from));
}

static void add_row(struct table *table, const struct run *run) {
    table_row(table, report_status_style(run->status), run->id ? run->id : NO_KEY);
    table_cell(table, "%s", report_id(run).text);
    table_cell(table, "%s%s", run->kind == RUN_KIND_TUNE ? "tune " : "", report_what(run).text);
    table_cell(table, "%s%s", report_disturbance_mark(run),
               units_ms(run->measurement.median_ms).text);
    table_cell(table, "%s", report_speed(run).text);
    table_cell(table, "%s", ceiling_of(&run->rates).text);
    table_cell(table, "%s", parameters_of(run).text);
    const bool is_good_kernel = run->is_users_kernel && run->status == STATUS_OK;
    table_cell(table, "%s", is_good_kernel ? report_evidence(&run->verification).text : "");
    table_cell(table, "%s", report_edit_in_brief(run).text);
}

static struct label peak_figure(const struct run *run) {
    const char *figure = settings_text(&run->problem, "figure");
    struct label name = label_of("%s", figure);
    if (peak_kind_of(figure) == PEAK_CACHES)
        name = units_bytes(settings_real(&run->problem, "bytes"));
    if (text_equal(figure, "latency") && run->status == STATUS_OK)
        return label_of("%s %s", name.text, units_ms(run->measurement.median_ms).text);
    return label_of("%s %s", name.text, report_speed(run).text);
}

// The figures of `peak` as a few lines of text, where a table of them would push the rest away.
static void add_peak_lines(struct page *page, const struct runs *runs) {
    static const char *const NAMES[PEAK_KINDS] = {[PEAK_ARITHMETIC] = "Arithmetic",
                                                  [PEAK_MEMORY] = "Memory",
                                                  [PEAK_CACHES] = "Read from",
                                                  [PEAK_HOST] = "Host"};
    struct text lines[PEAK_KINDS] = {{0}};
    FOR_EACH (run, *runs) {
        if (!is_peak(run) || run->status == STATUS_SKIPPED)
            continue;
        const enum peak_kind kind = peak_kind_of(settings_text(&run->problem, "figure"));
        text_join(&lines[kind], ", ", peak_figure(run).text);
    }
    for (size_t kind = 0; kind < PEAK_KINDS; kind++) {
        if (lines[kind].length)
            page_fact(page, NAMES[kind], "%s", lines[kind].data);
        text_free(&lines[kind]);
    }
}

static void add_messages(struct page *page, const struct runs *runs, bool only_peak) {
    const char *clock_note = "";
    FOR_EACH (run, *runs) {
        clock_note = text_get_or(&run->measurement.clock_note, clock_note);
        const bool is_left_out = !only_peak && is_peak(run) && run->status == STATUS_SKIPPED;
        if (*run->message && !is_left_out)
            page_wrap(page, report_status_style(run->status), "  ", "%s: %s", report_what(run).text,
                      run->message);
    }
    if (*clock_note)
        page_wrap(page, STYLE_WARN, "  ", "Times are from the host's clock: %s.", clock_note);
}

static void add_disturbances(struct page *page, const struct runs *runs) {
    const struct run *first = NULL;
    size_t count = 0;
    FOR_EACH (run, *runs) {
        count += disturbance_is_there(&run->disturbance);
        if (count && !first)
            first = run;
    }
    if (first)
        page_wrap(page, STYLE_WARN, "  ",
                  "%zu of %zu were disturbed (*), and their times may be too long. In %s, %s.",
                  count, runs->count, report_what(first).text, first->disturbance.cause.data);
}

// The runs of a sweep tend to have the same ones, so each kind is shown once.
static void add_findings(struct page *page, const struct runs *runs) {
    struct strings shown = {0};
    FOR_EACH (run, *runs)
        FOR_EACH (finding, run->findings) {
            if (strings_have(&shown, finding->name))
                continue;
            strings_add(&shown, finding->name);
            page_wrap(page, STYLE_WARN, "  ", "%s: %s. %s", report_what(run).text,
                      text_get(&finding->detail), text_get(&finding->advice));
        }
    strings_release(&shown);
}

// There is at least one run, and all are of one device.
static void add_in_brief(struct page *page, const struct runs *runs) {
    const struct run *first = &runs->items[0];
    const struct run *last = &runs->items[runs->count - 1];
    const bool only_peak = is_peak(first) && is_peak(last);
    page_gap(page);
    page_line(page, STYLE_HEADING, "%s (%s)", first->device.name, first->device.platform);
    if (!only_peak)
        add_peak_lines(page, runs);
    page_gap(page);
    struct table table =
        table_start(">Id|~What|>Time|>Speed|Ceiling|~Parameters|Checked|~Since the change");
    FOR_EACH (run, *runs)
        if (only_peak || !is_peak(run))
            add_row(&table, run);
    table_end(&table, page);
    add_messages(page, runs, only_peak);
    add_disturbances(page, runs);
    add_findings(page, runs);
    report_sweep(page, runs);
}

// The runs from `first` on, as long as their device stays the same. They are borrowed.
static struct runs runs_of_one_device(const struct runs *runs, size_t first) {
    struct runs part = {.items = runs->items + first, .count = 1};
    while (first + part.count < runs->count &&
           text_equal(part.items[part.count].device.id, part.items[0].device.id))
        part.count++;
    return part;
}

// A tuning and the run on its winner are still one thing.
static bool is_one_thing(const struct runs *runs) {
    return runs->count == 1 || (runs->count == 2 && runs->items[0].kind != runs->items[1].kind);
}

static void add_count(struct page *page, double count, bool is_exact) {
    if (is_exact)
        page_line(page, STYLE_PLAIN, "%.0f configurations", count);
    else if (count > 0)
        page_line(page, STYLE_PLAIN, "about %.0f configurations; counting them reached its limit",
                  count);
    else
        page_line(page, STYLE_PLAIN,
                  "counting reached its limit before it found a configuration; some may exist");
}

void report_in_brief(struct page *page, const struct runs *runs) {
    size_t first = 0;
    while (first < runs->count) {
        const struct runs part = runs_of_one_device(runs, first);
        add_in_brief(page, &part);
        first += part.count;
    }
}

void report_results(struct page *page, const struct result *result) {
    if (result->size.known)
        add_count(page, result->size.configurations, result->size.exact);
    if (is_one_thing(&result->runs)) {
        FOR_EACH (run, result->runs)
            report_in_detail(page, run, false);
        return;
    }
    report_in_brief(page, &result->runs);
}

// Repeats are alike, so only the last is shown in detail.
void report_traces(struct page *page, const struct result *result) {
    const struct runs *runs = &result->runs;
    if (!runs->count)
        return;
    report_trace(page, &runs->items[runs->count - 1], false);
    struct table table = table_start(">  Id|>Wall time|>Kernels|>Exit status");
    for (size_t i = 0; runs->count > 1 && i < runs->count; i++) {
        const struct run *run = &runs->items[i];
        table_row(&table, report_status_style(run->status), run->id ? run->id : NO_KEY);
        table_cell(&table, "%s", report_id(run).text);
        table_cell(&table, "%s", units_ms(run->trace.wall_ms).text);
        table_cell(&table, "%s", units_ms(run->trace.split.kernels_ms).text);
        table_cell(&table, "%d", (int)run->trace.exit_status);
    }
    page_gap(page);
    table_end(&table, page);
}

void report_init(struct page *page, const struct result *result) {
    const char *file = text_get(&result->file);
    if (!*file && result->problem.kind == VALUE_FOREIGN)
        page_wrap(page, STYLE_PLAIN, "", "%s", result->problem.text);
    if (*file)
        page_wrap(page, STYLE_PLAIN, "", "Wrote %s. `clscope run %s` runs it.", file, file);
}
