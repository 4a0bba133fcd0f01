// The pages of the commands that list or change the stored runs.
#include "base/key_index.h"
#include "base/units.h"
#include "report/report.h"
#include "report/varied_params.h"

#include <inttypes.h>
#include <math.h>

enum { WIDE_PAGE = 100, TREND_ROWS = 10 };
// Longer parameters would take the room of a problem's name.
enum { LONGEST_PARAMS = 16, LONGEST_PARAMS_WHEN_WIDE = 32 };

static const char *mark_of(const struct run *run, const int64_t marked[2]) {
    if (!run->id)
        return "";
    if (run->id == marked[0])
        return "A";
    return run->id == marked[1] ? "B" : "";
}

static struct label tags_of(const struct run *run) {
    char *tags = strings_join(&run->tags, " ");
    struct label label;
    TEXT_COPY(label.text, tags);
    free(tags);
    return label;
}

static double rate_of(const struct run *run) {
    return run->rate_unit == RATE_BYTES ? run->rates.gbps : run->rates.gflops;
}

// The runs of one problem take the units of the first of them that was timed.
struct unit_models {
    struct key_index problems;
    struct reals ms, rates;
};

static void add_figures(struct table *table, const struct run *run, struct unit_models *models) {
    const double ms = run->measurement.median_ms;
    const size_t problem = key_index_add(&models->problems, report_what(run).text);
    if (problem == models->ms.count) {
        reals_add(&models->ms, NAN);
        reals_add(&models->rates, NAN);
    }
    if (isnan(models->ms.items[problem])) {
        models->ms.items[problem] = ms;
        models->rates.items[problem] = rate_of(run);
    }
    struct label time = report_figure(run);
    if (!isfinite(run->measurement.score))
        time = units_ms_like(ms, models->ms.items[problem]);
    struct label speed = report_speed(run);
    if (run->rate_unit != RATE_NONE && text_equal(speed.text, run_rate(run).text))
        speed = units_rate_like(rate_of(run), models->rates.items[problem],
                                rate_unit_name(run->rate_unit));
    table_cell(table, "%s%s", report_disturbance_mark(run), time.text);
    table_cell(table, "%s", speed.text);
}

// What the user varied, or else where the parameters came from. A tuned run always says so.
static const char *params_of(const struct run *run, const struct label *varied) {
    if (*varied->text && run->params_from != PARAMS_TUNED)
        return varied->text;
    return report_params_origin(run);
}

void report_no_runs(struct page *page) {
    page_wrap(page, STYLE_DIM, "", "No stored run matches. `clscope run` makes some.");
}

bool report_hosts_vary(const struct runs *runs) {
    FOR_EACH (run, *runs)
        if (!text_equal(run->host, runs->items[0].host))
            return true;
    return false;
}

bool report_devices_vary(const struct runs *runs) {
    const char *model = NULL;
    FOR_EACH (run, *runs) {
        if (run->kind == RUN_KIND_CHECK)
            continue;
        if (model && !text_equal(run->device.model, model))
            return true;
        model = run->device.model;
    }
    return false;
}

static void add_legend(struct page *page, const struct runs *runs) {
    FOR_EACH (run, *runs)
        if (disturbance_is_there(&run->disturbance)) {
            page_wrap(page, STYLE_DIM, "", "* The run was disturbed, so its time may be too long.");
            return;
        }
}

void report_runs(struct page *page, const struct runs *runs, const int64_t marked[2]) {
    const bool hosts_vary = report_hosts_vary(runs);
    const bool devices_vary = report_devices_vary(runs);
    const bool wide = page->width >= WIDE_PAGE;
    const bool shows_devices = devices_vary && (wide || !hosts_vary);
    const bool shows_params = wide || !(hosts_vary || devices_vary);

    struct unit_models models = {0};
    struct label *varied =
        varied_params_describe(runs, wide ? LONGEST_PARAMS_WHEN_WIDE : LONGEST_PARAMS);
    struct table table =
        table_start("|>Id|Started UTC|~What|~Host|~Device|>Time|>Speed|Params|~Tags");
    FOR_EACH (run, *runs) {
        table_row(&table, report_status_style(run->status), run->id);
        table_cell(&table, "%s", mark_of(run, marked));
        table_cell(&table, "%s", report_id(run).text);
        table_cell(&table, "%s", report_when(run->started, wide).text);
        table_tint(&table, STYLE_DIM);
        table_cell(&table, "%s", report_what_of(run).text);
        table_cell(&table, "%s", hosts_vary ? run->host : "");
        table_cell(&table, "%s", shows_devices ? run->device.model : "");
        add_figures(&table, run, &models);
        table_cell(&table, "%s", shows_params ? params_of(run, &varied[run - runs->items]) : "");
        table_cell(&table, "%s", tags_of(run).text);
    }
    table_end(&table, page);
    add_legend(page, runs);
    free(varied);
    key_index_release(&models.problems);
    reals_release(&models.ms);
    reals_release(&models.rates);
}

void report_history(struct page *page, const struct result *result) {
    static const int64_t NONE_MARKED[2] = {0};
    if (result->has_trends) {
        FOR_EACH (trend, result->trends)
            report_trend(page, trend, TREND_ROWS);
    } else {
        report_runs(page, &result->runs, NONE_MARKED);
    }
    if (!result->runs.count)
        report_no_runs(page);
}

void report_import(struct page *page, const struct result *result) {
    if (result->runs.count)
        report_history(page, result);
    if (result->has_already_stored)
        page_line(page, STYLE_PLAIN, "Runs imported: %zu; already stored: %" PRIu64 ".",
                  result->runs.count, result->already_stored);
}

void report_forget(struct page *page, const struct result *result) {
    page_line(page, STYLE_PLAIN, "Runs forgotten: %zu.", result->forgotten.count);
}
