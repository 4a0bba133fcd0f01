// What `run`, `tune` and `show` print.
#include "base/mem.h"
#include "base/units.h"
#include "report/report.h"
#include "workload/peak.h"

#include <math.h>

void report_show(struct page *page, const json_t *result) {
    FOR_EACH_ITEM (object, json_object_get(result, "runs")) {
        struct run run;
        run_from_json(&run, object);
        (text_equal(run.kind, "tune") ? report_tuning : report_run)(page, &run, true);
        run_release(&run);
    }
}

static void add_result(struct table *table, const struct run *run) {
    const json_t *ceiling = json_object_get(run->more, "ceiling");
    const double gain = field_real(run->more, "gain");
    table_row(table, report_status_style(run->status), run->id ? run->id : -1);
    table_cell(table, "%s", report_id(run).text);
    table_cell(table, "%s%s", text_equal(run->kind, "tune") ? "tune " : "", report_what(run).text);
    table_cell(table, "%s", units_ms(run->median_ms).text);
    table_cell(table, "%s", report_speed(run).text);
    table_cell(table, "%s",
               !ceiling ? ""
                        : label_of("%.0f%% %s", 100 * field_real(ceiling, "share"),
                                   field_flag(run->more, "in_cache") &&
                                           field_is(ceiling, "figure", "working_set")
                                       ? "cache"
                                       : field_text(ceiling, "figure"))
                              .text);
    table_cell(table, "%s",
               !isnan(gain)                        ? label_of("%.2fx gain", gain).text
               : text_equal(run->workload, "peak") ? ""
                                                   : run->params_from);
}

// The figures of `peak` as a few lines of text, where a table of them would push the rest away.
static void add_ceiling(struct text *lines, const struct run *run) {
    const char *figure = field_text(run->problem, "figure");
    const enum peak_kind line = peak_kind_of(figure);
    const struct label name = line == PEAK_CACHES ? units_bytes(field_real(run->problem, "bytes"))
                                                  : label_of("%s", figure);
    if (run->status != STATUS_SKIPPED)
        text_join(&lines[line], ", ",
                  label_of("%s %s", name.text,
                           text_equal(figure, "latency") && run->status == STATUS_OK
                               ? units_ms(run->median_ms).text
                               : report_speed(run).text)
                      .text);
}

static void add_device_results(struct page *page, const struct run *runs, size_t count) {
    static const char *const LINES[PEAK_KINDS] = {"Arithmetic", "Memory", "Read from", "Host"};
    struct text ceilings[COUNT_OF(LINES)] = {{0}};
    struct table table = table_start(">Id|~What|>Time|>Speed|Ceiling|Parameters");
    const bool only_peak =
        text_equal(runs[0].workload, "peak") && text_equal(runs[count - 1].workload, "peak");
    for (size_t i = 0; i < count; i++)
        if (text_equal(runs[i].workload, "peak") && !only_peak)
            add_ceiling(ceilings, &runs[i]);
        else
            add_result(&table, &runs[i]);
    page_gap(page);
    page_line(page, STYLE_HEADING, "%s (%s)", runs->device.name, runs->device.platform);
    for (size_t i = 0; i < COUNT_OF(LINES); i++) {
        if (ceilings[i].length)
            page_fact(page, LINES[i], "%s", ceilings[i].data);
        text_free(&ceilings[i]);
    }
    page_gap(page);
    table_end(&table, page);
    const char *clock_note = "";
    for (const struct run *run = runs; run < runs + count; run++) {
        clock_note = field_text_or(run->more, "clock_note", clock_note);
        if (*run->message &&
            (only_peak || run->status != STATUS_SKIPPED || !text_equal(run->workload, "peak")))
            page_wrap(page, report_status_style(run->status), "  ", "%s: %s", report_what(run).text,
                      run->message);
    }
    if (*clock_note)
        page_wrap(page, STYLE_WARN, "  ", "Times are from the host's clock: %s.", clock_note);
}

void report_results(struct page *page, const json_t *result) {
    if (json_object_get(result, "configurations"))
        page_line(page, STYLE_PLAIN, "%s%.0f configurations",
                  field_flag(result, "exact") ? "" : "about ",
                  field_real(result, "configurations"));
    const json_t *objects = json_object_get(result, "runs");
    const size_t count = json_array_size(objects);
    struct run *runs = mem_alloc(count, sizeof *runs);
    for (size_t i = 0; i < count; i++)
        run_from_json(&runs[i], json_array_get(objects, i));
    // A tuning and the run on its winner are still one thing.
    const bool single = count == 1 || (count == 2 && !text_equal(runs[0].kind, runs[1].kind));
    for (size_t first = 0, next = 1; first < count; first = next++) {
        while (!single && next < count && text_equal(runs[next].device.id, runs[first].device.id))
            next++;
        if (single)
            (text_equal(runs[first].kind, "tune") ? report_tuning : report_run)(page, &runs[first],
                                                                                false);
        else
            add_device_results(page, runs + first, next - first);
    }
    for (size_t i = 0; i < count; i++)
        run_release(&runs[i]);
    free(runs);
}
