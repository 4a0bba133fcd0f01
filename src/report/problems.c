// The history by problem, with a sparkline of each, and by device.
#include "base/units.h"
#include "report/gauges.h"
#include "report/report.h"

enum { FEWEST_SPARKS = 12, MOST_SPARKS = 40, COLUMNS_BESIDE_SPARKS = 100 };

// NULL in a result that lacks it.
static const struct run *latest_run(const struct result *result, const struct trend *trend) {
    if (!trend->points.count)
        return NULL;
    FOR_EACH (run, result->runs)
        if (run->id == trend->points.items[trend->points.count - 1].id)
            return run;
    return NULL;
}

static void add_course(struct table *table, const struct page *page, const struct trend *trend) {
    const size_t room = MAX(page->width, COLUMNS_BESIDE_SPARKS + FEWEST_SPARKS);
    struct reals speeds = {0};
    FOR_EACH (point, trend->points)
        reals_add(&speeds, 1 / point->cost);
    char *sparks = gauge_sparkline(page, &speeds, MIN(room - COLUMNS_BESIDE_SPARKS, MOST_SPARKS));
    table_cell(table, "%s", units_ms_like(trend->latest_ms, trend->best_ms).text);
    table_cell(table, "%s", units_ms(trend->best_ms).text);
    table_cell(table, "%s", sparks);
    table_tint(table, STYLE_SERIES);
    free(sparks);
    reals_release(&speeds);
}

static bool is_named_after_kernel(const char *file, const struct run *run) {
    return text_equal(file, label_of("%s.cl", settings_text(&run->problem, "kernel")).text);
}

// A kernel's name holds its variables, but neither its file nor a launch size that was a number.
static struct label title_of(const struct trend *trend, const struct run *latest) {
    struct label title = report_subject(&trend->subject);
    if (!*trend->file)
        return title;
    const struct launch_sizes *launches = &latest->facts.launches;
    if (!latest->variables.count && launches->count)
        title = label_of("%s %s", title.text, launch_sides(&launches->items->global, "x").text);
    if (is_named_after_kernel(trend->file, latest))
        return title;
    return label_of("%s (%s)", title.text, trend->file);
}

void report_problems(struct page *page, const struct result *result) {
    const bool hosts_vary = report_hosts_vary(&result->runs);
    const bool devices_vary = report_devices_vary(&result->runs);
    struct table table = table_start("~What|~Host|~Device|>Runs|>Latest|>Best|Speed by run|Params");
    FOR_EACH (trend, result->trends) {
        const struct run *latest = latest_run(result, trend);
        if (!latest)
            continue;
        table_row(&table, report_status_style(latest->status), latest->id);
        table_cell(&table, "%s", title_of(trend, latest).text);
        table_cell(&table, "%s", hosts_vary ? trend->subject.host : "");
        table_cell(&table, "%s", devices_vary ? trend->subject.device : "");
        table_cell(&table, "%zu", trend->points.count);
        add_course(&table, page, trend);
        table_cell(&table, "%s", report_params_origin(latest));
    }
    table_end(&table, page);
    if (!result->runs.count)
        report_no_runs(page);
}

void report_stored_devices(struct page *page, const struct result *result) {
    struct table table = table_start("~Device|~Driver|~Host|Latest run UTC");
    FOR_EACH (run, result->runs) {
        table_row(&table, STYLE_PLAIN, run->id);
        table_cell(&table, "%s", *run->device.name ? run->device.name : "(unnamed)");
        table_cell(&table, "%s", run->device.driver);
        table_cell(&table, "%s", run->host);
        table_cell(&table, "%s", report_when(run->started, page->width >= 100).text);
    }
    table_end(&table, page);
    if (!result->runs.count)
        report_no_runs(page);
}

void report_stored_device(struct page *page, const struct run *run) {
    const struct device *device = &run->device;
    page_wrap(page, STYLE_HEADING, "", "%s", *device->name ? device->name : "An unnamed device");
    const struct {
        const char *name;
        struct label text;
    } facts[] = {
        {"Id", label_of("%s", device->id)},
        {"Type", label_of("%s", device->type)},
        {"Platform", label_of("%s", device->platform)},
        {"Driver", label_of("%s", device->driver)},
        {"Host", label_of("%s", run->host)},
        {"Known from", label_of("%s, by %s", report_what_of(run).text, run->source)},
    };
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        if (*facts[i].text.text)
            page_fact(page, facts[i].name, "%s", facts[i].text.text);
    report_device_limits(page, device);
}
