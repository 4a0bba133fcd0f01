// The pages that list runs: results, history and comparisons.
#include "base/mem.h"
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

static struct label what_of(const char *workload, const json_t *problem) {
    const struct label described = workload_describe(workload, problem);
    return text_equal(workload, WORKLOAD_CUSTOM.name) ? described
                                                      : label_of("%s %s", workload, described.text);
}

struct label report_what(const struct run *run) {
    return text_equal(run->source, "replay") ? label_of("replay of %s", run->workload)
                                             : what_of(run->workload, run->problem);
}

struct label report_speed(const struct run *run) {
    const double positions = field_real(run->more, "positions_per_s");
    if (run->status != STATUS_OK)
        return label_of("%s", status_name(run->status));
    return isnan(positions) ? run_rate(run) : label_of("%s pos/s", units_number(positions).text);
}

struct label report_progress(const struct progress *progress) {
    const struct label count = progress->total > 1
                                   ? label_of("[%zu/%zu] ", progress->done + 1, progress->total)
                                   : (struct label){""};
    const char *phase =
        text_equal(progress->phase, "wait") ? "waiting for the device" : progress->phase;
    if (!progress->tuning)
        return label_of("%s%s: %s", count.text, progress->title.text, phase);
    return label_of("%s%s: %zu trials, best %s, %s s left (%s)", count.text, progress->title.text,
                    progress->trials, units_ms(progress->best_ms).text,
                    units_number(round(progress->seconds_left)).text, phase);
}

static struct label id_of(const struct run *run) {
    return run->id ? label_of("%lld", (long long)run->id) : (struct label){""};
}

void report_history(struct page *page, const json_t *result) {
    const json_t *runs = json_object_get(result, "runs");
    // The host and the device are shown where they tell runs apart.
    bool hosts = false, devices = false;
    FOR_EACH_ITEM (run, runs) {
        const json_t *first = json_array_get(runs, 0);
        hosts |= !field_is(run, "host", field_text(first, "host"));
        devices |= !field_is(json_object_get(run, "device"), "name",
                             field_text(json_object_get(first, "device"), "name"));
    }
    struct table table = table_start(">Id|Started UTC|Kind|~What|~Host|~Device|>Time|>Speed|~Tags");
    FOR_EACH_ITEM (object, runs) {
        struct run run;
        run_from_json(&run, object);
        table_row(&table, report_status_style(run.status), run.id);
        table_cell(&table, "%s", id_of(&run).text);
        const size_t skipped = page->width < 100 && strlen(run.started) > 5 ? 5 : 0;
        table_cell(&table, "%.*s %.5s", (int)(10 - skipped), run.started + skipped,
                   strlen(run.started) > 11 ? run.started + 11 : "");
        table_cell(&table, "%s", run.kind);
        table_cell(&table, "%s", report_what(&run).text);
        table_cell(&table, "%s", hosts ? run.host : "");
        table_cell(&table, "%s", devices ? run.device.model : "");
        table_cell(&table, "%s", units_ms(run.median_ms).text);
        table_cell(&table, "%s", report_speed(&run).text);
        table_cell(&table, "%s", field_label(run.tags).text);
        run_release(&run);
    }
    table_end(&table, page);
    if (!json_array_size(runs))
        page_line(page, STYLE_DIM, "No stored run matches. `clscope run` makes some.");
}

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
    table_cell(table, "%s", id_of(run).text);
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
    const size_t line = text_has_word("fp32 fp64 fp16 i32 tensor tensor_fp64", figure) ? 0
                        : text_has_word("read write copy local", figure)               ? 1
                        : text_equal(figure, "working_set")                            ? 2
                                                                                       : 3;
    const struct label name =
        line == 2 ? units_bytes(field_real(run->problem, "bytes")) : label_of("%s", figure);
    if (run->status != STATUS_SKIPPED)
        text_join(&lines[line], ", ",
                  label_of("%s %s", name.text,
                           text_equal(figure, "latency") && run->status == STATUS_OK
                               ? units_ms(run->median_ms).text
                               : report_speed(run).text)
                      .text);
}

static void add_device_results(struct page *page, const struct run *runs, size_t count) {
    static const char *const LINES[] = {"Arithmetic", "Memory", "Read from", "Host"};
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

void report_compare(struct page *page, const json_t *result) {
    const json_t *pairs = json_object_get(result, "pairs");
    struct table table = table_start("~What|>A|>B|>Speed-up|>95% interval|Verdict");
    bool lone = false;
    FOR_EACH_ITEM (pair, pairs) {
        const json_t *interval = json_object_get(pair, "interval");
        const char *verdict = field_text(pair, "verdict");
        table_row(&table,
                  text_equal(verdict, "faster")                     ? STYLE_GOOD
                  : text_has_word("slower broken missing", verdict) ? STYLE_BAD
                                                                    : STYLE_PLAIN,
                  -1);
        table_cell(&table, "%s%s", field_is(pair, "kind", "tune") ? "tune " : "",
                   what_of(field_text(pair, "workload"), json_object_get(pair, "problem")).text);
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
        table_cell(&table, "%s", verdict);
        lone |= text_equal(verdict, "unclear");
    }
    table_end(&table, page);
    FOR_EACH_ITEM (pair, pairs) {
        const json_t *differences = json_object_get(pair, "differences");
        if (!json_array_size(differences))
            continue;
        page_gap(page);
        page_line(page, STYLE_HEADING, "What differs in %s",
                  what_of(field_text(pair, "workload"), json_object_get(pair, "problem")).text);
        table = table_start("|~A|~B");
        FOR_EACH_ITEM (difference, differences) {
            table_row(&table, STYLE_PLAIN, -1);
            table_cell(&table, "  %s", field_text(difference, "name"));
            table_cell(&table, "%s", field_label(json_object_get(difference, "a")).text);
            table_cell(&table, "%s", field_label(json_object_get(difference, "b")).text);
        }
        table_end(&table, page);
    }
    if (lone) {
        page_gap(page);
        page_line(page, STYLE_DIM, "Runs made with --repeat 5 narrow an unclear interval.");
    }
}
