// The page of one run, or of one tuning.
#include "base/mem.h"
#include "base/stats.h"
#include "base/units.h"
#include "report/report.h"
#include "workload/board.h"

#include <math.h>

enum { BAR_COLUMNS = 16, TOP_MOVES = 5, BRIEF_EFFECTS = 5 };

static void add_head(struct page *page, const struct run *run, const char *noun, bool whole) {
    page_gap(page);
    page_line(page, STYLE_HEADING, "%s%s: %s", noun,
              run->id ? label_of(" %lld", (long long)run->id).text : "", report_what(run).text);
    if (*run->device.platform)
        page_fact(page, "Device", "%s (%s, driver %s)", run->device.name, run->device.platform,
                  run->device.driver);
    if (whole)
        page_fact(page, "Made", "%s on %s by %s %s, seed %zu, kernel source %s", run->started,
                  run->host, run->source, run->version, (size_t)run->seed,
                  *run->source_hash ? run->source_hash : "unknown");
    if (json_array_size(run->tags))
        page_params(page, "Tags", run->tags);
    if (run->status != STATUS_OK)
        page_wrap(page, report_status_style(run->status), "  Status      ", "%s: %s",
                  status_name(run->status), run->message);
}

static void add_speed(struct page *page, const struct run *run) {
    const json_t *ceiling = json_object_get(run->more, "ceiling");
    struct text speed = {0};
    text_add(&speed, units_ms(run->median_ms).text);
    if (isfinite(field_real(run->more, "positions_per_s")))
        text_addf(&speed, ", %s with transfers", report_speed(run).text);
    if (*field_text(run->more, "rate_unit"))
        text_join(&speed, ", ", run_rate(run).text);
    if (isfinite(field_real(run->more, "gbps_touched")))
        text_addf(&speed, " (%s touched), %s",
                  units_rate(field_real(run->more, "gbps_touched"), "B/s").text,
                  units_rate(run->gflops, "FLOP/s").text);
    if (ceiling)
        text_addf(&speed, "; %.0f%% of the %s ceiling", 100 * field_real(ceiling, "share"),
                  field_text(ceiling, "figure"));
    page_fact(page, "Speed", "%s%s", speed.data,
              field_flag(run->more, "in_cache") ? "; the data fits in cache" : "");
    text_free(&speed);
    if (text_equal(run->verified, "none"))
        page_fact(page, "Verified", "no: there is nothing to hold it against");
    else
        page_fact(page, "Verified", "against the %s; error %.2g, tolerance %.2g", run->verified,
                  run->max_error, run->tolerance);
}

static void add_output(struct page *page, const struct run *run) {
    const json_t *output = json_object_get(run->more, "output");
    size_t count;
    double *policy = field_reals(json_object_get(output, "policy"), &count);
    const size_t side = (size_t)sqrt((double)count);
    if (count && side <= NET_MAX_SIDE) {
        size_t *order = mem_alloc(count, sizeof *order);
        stats_order(policy, count, order);
        struct text moves = {0};
        for (size_t i = 1; i <= MIN(count, TOP_MOVES); i++)
            text_join(&moves, ", ",
                      label_of("%s %.1f%%", board_point_name(side, order[count - i]).text,
                               100 * policy[order[count - i]])
                          .text);
        page_fact(page, "Winrate", "%.6f for %s, to move", field_real(output, "winrate"),
                  field_text(output, "to_move"));
        page_fact(page, "Top moves", "%s", moves.data);
        text_free(&moves);
        free(order);
    }
    free(policy);
}

static void add_profile_row(struct table *table, const struct page *page, const char *name,
                            const json_t *row, double ms, double total) {
    const double flops = field_real(row, "flops"), bytes = field_real(row, "bytes");
    table_row(table, row ? STYLE_PLAIN : STYLE_DIM, -1);
    table_cell(table, "  %s", name);
    table_cell(table, "%s", row ? field_label(json_object_get(row, "calls")).text : "");
    table_cell(table, "%s", units_ms(ms).text);
    table_cell(table, "%s",
               flops > bytes ? units_rate(flops / ms * 1e-6, "FLOP/s").text
               : bytes > 0   ? units_rate(bytes / ms * 1e-6, "B/s").text
                             : "");
    table_cell(table, "%.1f%%", 100 * ms / total);
    table_cell(table, "%s", page_bar(page, ms / total, BAR_COLUMNS).text);
}

static void add_profile(struct page *page, const struct run *run, const char *key,
                        const char *layout) {
    const json_t *rows = json_object_get(run->more, key);
    const double total = field_real(run->more, "profiled_ms");
    if (!json_array_size(rows))
        return;
    struct table table = table_start(layout);
    FOR_EACH_ITEM (row, rows)
        add_profile_row(&table, page, field_text(row, "name"), row, field_real(row, "total_ms"),
                        total);
    if (field_real(run->more, "transfers_ms") > 0)
        add_profile_row(&table, page, "(transfers)", NULL, field_real(run->more, "transfers_ms"),
                        total);
    if (field_real(run->more, "gaps_ms") > 0)
        add_profile_row(&table, page, "(gaps)", NULL, field_real(run->more, "gaps_ms"), total);
    page_gap(page);
    table_end(&table, page);
}

static void add_samples(struct page *page, const struct run *run) {
    const char *stopped = field_text(run->more, "stopped");
    size_t count;
    double *ms = field_reals(json_object_get(run->more, "samples_ms"), &count);
    if (count)
        page_fact(page, "Samples", "%zu by the %s clock, %s to %s; %s. Building took %s", count,
                  run->clock, units_ms(stats_quantile(ms, count, 0)).text,
                  units_ms(stats_quantile(ms, count, 1)).text,
                  text_equal(stopped, "stable") ? "the median is stable"
                  : text_equal(stopped, "time") ? "time ran out"
                                                : "the count was reached",
                  units_ms(field_real(run->more, "build_ms")).text);
    if (*field_text(run->more, "clock_note"))
        page_fact(page, "Clock", "%s", field_text(run->more, "clock_note"));
    free(ms);
}

static void add_log(struct page *page, const char *title, const char *log) {
    if (!*log)
        return;
    page_gap(page);
    page_line(page, STYLE_HEADING, "%s", title);
    page_wrap(page, STYLE_PLAIN, "  ", "%s", log);
}

void report_run(struct page *page, const struct run *run, bool whole) {
    add_head(page, run, "Run", whole);
    if (run->status == STATUS_OK)
        add_speed(page, run);
    add_samples(page, run);
    add_output(page, run);
    if (run->params) {
        page_fact(page, "Parameters", "%s %s", run->params_from,
                  field_text(run->more, "params_note"));
        page_params(page, "", run->params);
    }
    add_profile(page, run, "kernels", "~  Kernel|>Calls|>Time|>Rate|>Share|");
    if (whole)
        add_profile(page, run, "layers", "~  Layer|>Calls|>Time|>Rate|>Share|");
    if (whole || run->status != STATUS_OK)
        add_log(page, "Build log", field_text(run->more, "log"));
}

static void add_search(struct page *page, const struct run *run) {
    const json_t *search = json_object_get(run->more, "search"),
                 *fit = json_object_get(search, "fit");
    const json_t *counts = json_object_get(run->more, "counts");
    if (!json_object_get(search, "configurations"))
        return;
    page_fact(page, "Search", "%s%s, in %s%.0f configurations, for %s",
              field_text(search, "strategy"),
              field_size(search, "shards")
                  ? label_of(" (shard %zu of %zu)", (size_t)field_size(search, "shard"),
                             (size_t)field_size(search, "shards"))
                        .text
                  : "",
              field_flag(search, "exact") ? "" : "about ", field_real(search, "configurations"),
              units_ms(field_real(search, "elapsed_s") * 1e3).text);
    struct text tally = {0};
    FOR_EACH_KEY (status, counts)
        text_join(&tally, ", ",
                  label_of("%zu %s", (size_t)field_size(counts, status), status).text);
    if (tally.length)
        page_fact(page, "Trials", "%s", tally.data);
    text_free(&tally);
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

static void add_finals(struct page *page, const struct run *run) {
    const json_t *finalists = json_object_get(run->more, "finalists"),
                 *winner = json_array_get(finalists, 0);
    if (winner)
        add_speed(page, run);
    if (run->params)
        page_params(page, "Winner", run->params);
    const char *kept =
        field_flag(winner, "incumbent") ? "; nothing beat the stored tuning, so it stays" : "";
    if (field_flag(winner, "default"))
        page_fact(page, "Gain", "none: nothing beat the default");
    else if (isfinite(field_real(run->more, "gain")))
        page_fact(page, "Gain", "%.2f times as fast as the default%s",
                  field_real(run->more, "gain"), kept);
    FOR_EACH_ITEM (finalist, finalists)
        if (field_flag(finalist, "tie"))
            page_params(page, "Ties with", json_object_get(finalist, "params"));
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

void report_tuning(struct page *page, const struct run *run, bool whole) {
    const json_t *trials = json_object_get(run->more, "trials"),
                 *failures = json_object_get(run->more, "failures");
    add_head(page, run, "Tuning", whole);
    add_search(page, run);
    add_finals(page, run);
    add_effects(page, json_object_get(run->more, "effects"), whole);
    page_gap(page);
    FOR_EACH_ITEM (failure, failures)
        page_wrap(page, STYLE_WARN, "  ", "%zu %s, as trial %zu%s%s",
                  (size_t)field_size(failure, "count"), field_text(failure, "status"),
                  (size_t)field_size(failure, "first_trial"),
                  *field_text(failure, "message") ? ": " : "", field_text(failure, "message"));
    if (whole)
        add_trials(page, trials);
    FOR_EACH_ITEM (failure, failures)
        if (whole || (run->status == STATUS_FAILED && failure_at == 0))
            add_log(
                page,
                label_of("Build log of trial %zu", (size_t)field_size(failure, "first_trial")).text,
                field_text(json_array_get(trials, field_size(failure, "first_trial") - 1), "log"));
}
