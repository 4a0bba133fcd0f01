// The pages of one tuning.
#include "base/mem.h"
#include "base/stats.h"
#include "base/units.h"
#include "report/chart.h"
#include "report/report.h"
#include "tune/digest.h"

#include <math.h>

enum { BRIEF_EFFECTS = 5 };

void report_counts(struct page *page, const struct run *run) {
    const json_t *counts = json_object_get(run->more, "counts");
    struct text tally = {0};
    FOR_EACH_KEY (status, counts)
        text_join(&tally, ", ",
                  label_of("%zu %s", (size_t)field_size(counts, status), status).text);
    if (tally.length)
        page_fact(page, "Trials", "%s", tally.data);
    text_free(&tally);
}

void report_search(struct page *page, const struct run *run) {
    const json_t *search = json_object_get(run->more, "search"),
                 *fit = json_object_get(search, "fit");

    if (json_object_get(search, "configurations") && isfinite(field_real(search, "elapsed_s")))
        page_fact(page, "Search", "%s%s, in %s%.0f configurations, for %s",
                  field_text(search, "strategy"),
                  field_size(search, "shards")
                      ? label_of(" (shard %zu of %zu)", (size_t)field_size(search, "shard"),
                                 (size_t)field_size(search, "shards"))
                            .text
                      : "",
                  field_flag(search, "exact") ? "" : "about ", field_real(search, "configurations"),
                  units_ms(field_real(search, "elapsed_s") * 1e3).text);
    if (fit && isnan(field_real(fit, "validation_error")))
        page_fact(page, "Model", "%s: too few good trials to fit it", field_text(fit, "name"));
    else if (fit)
        page_fact(page, "Model",
                  "%s: median error %.1f%% on %zu held-out trials; its top %zu were measured",
                  field_text(fit, "name"), 100 * field_real(fit, "validation_error"),
                  (size_t)field_size(fit, "validated_on"), (size_t)field_size(fit, "predictions"));
    if (isfinite(field_real(search, "score")))
        page_fact(page, "Found", "%s; the recorded best is %s, a score of %.3f",
                  units_ms(run->median_ms).text,
                  units_ms(field_real(search, "recorded_best_ms")).text,
                  field_real(search, "score"));
}

void report_outcome(struct page *page, const struct run *run) {
    const json_t *winner = json_array_get(json_object_get(run->more, "finalists"), 0);
    const double gain = field_real(run->more, "gain");
    report_status(page, run);
    if (run->status == STATUS_OK && !text_equal(report_figure(run).text, "-"))
        page_fact(page, "Best", "%s%s%s", report_figure(run).text,
                  field_flag(winner, "default") ? "; nothing beat the default"
                  : isfinite(gain) ? label_of(", %.2f times as fast as the default", gain).text
                                   : "",
                  field_flag(winner, "incumbent") && !field_flag(winner, "default")
                      ? "; the stored tuning stays"
                      : "");
}

static void add_finals(struct page *page, const struct run *run, bool whole) {
    const json_t *finalists = json_object_get(run->more, "finalists");
    size_t ties = 0;
    if (json_array_size(finalists))
        report_rates(page, run);
    if (run->params)
        page_params(page, "Winner", run->params);
    FOR_EACH_ITEM (finalist, finalists) {
        ties += field_flag(finalist, "tie");
        if (whole && field_flag(finalist, "tie"))
            page_params(page, "Ties with", json_object_get(finalist, "params"));
    }
    if (ties && !whole)
        page_fact(page, "Ties with", "%zu other%s, within the noise", ties, ties == 1 ? "" : "s");
}

static void add_effects(struct page *page, const json_t *effects, bool whole) {
    struct table table = table_start("  Parameter|>Explains||~Best time by value");
    FOR_EACH_ITEM (effect, effects) {
        if (!whole && (effect_at == BRIEF_EFFECTS || field_real(effect, "share") < 0.01))
            break;
        struct text values = {0};
        FOR_EACH_ITEM (value, json_object_get(effect, "values"))
            text_join(&values, ", ",
                      label_of("%s: %s", field_label(json_object_get(value, "value")).text,
                               units_ms(field_real(value, "best_ms")).text)
                          .text);
        table_row(&table, STYLE_PLAIN, -1);
        table_cell(&table, "  %s", field_text(effect, "name"));
        table_cell(&table, "%.0f%%", 100 * field_real(effect, "share"));
        table_cell(&table, "%s", page_bar(page, field_real(effect, "share"), 8).text);
        table_cell(&table, "%s", text_get(&values));
        text_free(&values);
    }
    page_gap(page);
    table_end(&table, page);
}

static void add_trials(struct page *page, const json_t *trials) {
    page_gap(page);
    if (json_array_size(trials))
        page_line(page, STYLE_DIM, "  Trial  Status            Time  Parameters");
    FOR_EACH_ITEM (trial, trials) {
        struct text params = {0};
        field_describe(&params, json_object_get(trial, "params"));
        page_wrap(page, report_status_style(status_of(trial)),
                  label_of("  %5zu  %-12s %9s  ", trial_at + 1, field_text(trial, "status"),
                           units_ms(field_real(trial, "median_ms")).text)
                      .text,
                  "%s", text_get(&params));
        text_free(&params);
    }
}

void report_tuning_facts(struct page *page, const struct run *run, bool whole) {
    report_head(page, run, whole);
    report_search(page, run);
    report_counts(page, run);
    report_outcome(page, run);
    add_finals(page, run, whole);
}

void report_best_so_far(struct series *series, const json_t *convergence, size_t trials) {
    FOR_EACH_ITEM (step, convergence)
        series_add(series, field_real(step, "trial"), field_real(step, "median_ms"));
    if (series->count)
        series_add(series, (double)trials, series->points[series->count - 1].y);
}

void report_convergence(struct page *page, const struct run *run, size_t rows) {
    const json_t *trials = json_object_get(run->more, "trials");
    struct series series[] = {{.name = "trial", .mark = MARK_DOT},
                              {.name = "best so far", .mark = MARK_A, .joined = JOIN_STEPS}};
    FOR_EACH_ITEM (trial, trials)
        series_add(&series[0], (double)trial_at + 1, field_real(trial, "median_ms"));
    json_t *convergence = digest_convergence(trials);
    report_best_so_far(&series[1], convergence, json_array_size(trials));
    json_decref(convergence);
    chart_draw(page, AXIS_TRIALS, AXIS_LOG_TIME, series, COUNT_OF(series), rows);
}

struct label report_changes(const json_t *winner, const json_t *params) {
    struct text text = {0};
    FOR_EACH_KEY (name, params)
        if (!json_equal(json_object_get(params, name), json_object_get(winner, name)))
            text_join(
                &text, " ",
                label_of("%s=%s", name, field_label(json_object_get(params, name)).text).text);
    struct label label;
    TEXT_COPY(label.text, text.length ? text.data : "(the winner)");
    text_free(&text);
    return label;
}

const char *const TRIAL_ORDERS[TRIAL_ORDER_COUNT] = {"fastest", "slowest", "as tried", "by status"};

void report_trials(struct page *page, const struct run *run, enum trial_order order) {
    const json_t *trials = json_object_get(run->more, "trials");
    const size_t count = json_array_size(trials);
    double *keys = mem_alloc(count, sizeof *keys);
    size_t *sorted = mem_alloc(count, sizeof *sorted);
    double best = NAN;
    FOR_EACH_ITEM (trial, trials) {
        const double ms = run_cost(trial);
        best = fmin(best, ms);
        keys[trial_at] = order == TRIALS_AS_TRIED ? 0
                         : order == TRIALS_BY_STATUS
                             ? -(double)status_of(trial)
                             : fmin(order == TRIALS_FASTEST ? ms : -ms, INFINITY);
    }
    stats_order(keys, count, sorted);
    struct table table =
        table_start(">Trial|Status|>Time|>Of best|~Where it differs from the winner");
    for (size_t i = 0; i < MIN(count, REPORT_MOST_TRIALS); i++) {
        const json_t *trial = json_array_get(trials, sorted[i]);
        const double ms = field_real(trial, "median_ms");
        table_row(&table, report_status_style(status_of(trial)), (int64_t)sorted[i]);
        table_cell(&table, "%zu", sorted[i] + 1);
        table_cell(&table, "%s", field_text(trial, "status"));
        table_cell(&table, "%s", units_ms(ms).text);
        table_cell(&table, "%s", isfinite(ms / best) ? label_of("%.2fx", ms / best).text : "");
        table_cell(&table, "%s",
                   report_changes(run->params, json_object_get(trial, "params")).text);
    }
    table_end(&table, page);
    if (count > REPORT_MOST_TRIALS)
        page_line(page, STYLE_DIM, "%zu more; another order shows others, and `clscope show` all.",
                  count - REPORT_MOST_TRIALS);
    free(keys);
    free(sorted);
}

void report_effects(struct page *page, const struct run *run) {
    const json_t *effects = json_object_get(run->more, "effects");
    double slowest = 0;
    FOR_EACH_ITEM (effect, effects)
        FOR_EACH_ITEM (value, json_object_get(effect, "values"))
            slowest = fmax(slowest, field_real(value, "best_ms"));
    FOR_EACH_ITEM (effect, effects) {
        const json_t *values = json_object_get(effect, "values");
        page_gap(page);
        page_line(page, STYLE_HEADING, "%s explains %.0f%% of the spread in time",
                  field_text(effect, "name"), 100 * field_real(effect, "share"));
        struct table table = table_start(">        Value|>Trials|>Best time|");
        FOR_EACH_ITEM (value, values) {
            const bool won = json_equal(json_object_get(value, "value"),
                                        json_object_get(run->params, field_text(effect, "name")));
            table_row(&table, STYLE_PLAIN, -1);
            table_cell(&table, "%s", field_label(json_object_get(value, "value")).text);
            table_cell(&table, "%zu", (size_t)field_size(value, "trials"));
            table_cell(&table, "%s", units_ms(field_real(value, "best_ms")).text);
            table_cell(
                &table, "%s%s",
                page_bar(page, field_real(value, "best_ms") / slowest, page_bar_room(page, 44))
                    .text,
                won ? " winner" : "");
        }
        table_end(&table, page);
    }
}

void report_failures(struct page *page, const struct run *run, size_t logs) {
    const json_t *trials = json_object_get(run->more, "trials");
    page_gap(page);
    FOR_EACH_ITEM (failure, json_object_get(run->more, "failures")) {
        const size_t first = field_size(failure, "first_trial");
        page_wrap(page, STYLE_WARN, "  ", "%zu %s, as trial %zu%s%s",
                  (size_t)field_size(failure, "count"), field_text(failure, "status"), first,
                  *field_text(failure, "message") ? ": " : "", field_text(failure, "message"));
        if (failure_at < logs)
            report_log(page, label_of("Build log of trial %zu", first).text,
                       field_text(json_array_get(trials, first - 1), "log"));
    }
}

void report_tuning(struct page *page, const struct run *run, bool whole) {
    report_tuning_facts(page, run, whole);
    add_effects(page, json_object_get(run->more, "effects"), whole);
    report_failures(page, run, whole ? SIZE_MAX : run->status == STATUS_FAILED);
    if (whole)
        add_trials(page, json_object_get(run->more, "trials"));
}
