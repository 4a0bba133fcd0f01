// Did it change? The trend of the chosen run's problem, and the two marked runs compared.
#include "base/mem.h"
#include "ui/view.h"

static void enter_trend(struct ui *ui) {
    const json_t *run = history_chosen(ui);
    errand_release(&ui->errands[ERRAND_TREND]);
    if (!run)
        return;
    json_t *words = errand_words(ui, "history");
    errand_add(words, label_of("%lld", (long long)field_int(run, "id")).text, "--trend", "--limit",
               "200", "--kind", field_text(run, "kind"), "-d",
               field_text_or(json_object_get(run, "device"), "id", "all"),
               *field_text(run, "host") ? "--host" : NULL, field_text(run, "host"), NULL);
    errand_send(ui, &ui->errands[ERRAND_TREND], words, NULL);
}

static void render_trend(struct ui *ui, struct page *page) {
    const struct errand *errand = &ui->errands[ERRAND_TREND];
    if (!errand->words)
        page_wrap(page, STYLE_PLAIN, "",
                  "This page follows the problem of the run that is chosen under Runs, and there "
                  "is none.");
    else if (errand_is_ready(errand, page))
        FOR_EACH_ITEM (trend, errand_member(errand, "trends"))
            report_trend(page, trend, MAX(page->height, 7) - 7);
    if (json_array_size(errand_member(errand, "runs")) == 1) {
        page_gap(page);
        page_wrap(page, STYLE_PLAIN, "",
                  "This problem has one run here. A second one starts its chart.");
    }
}

static void enter_comparison(struct ui *ui) {
    errand_release(&ui->errands[ERRAND_COMPARISON]);
    ui_place(ui, &VIEW_COMPARISON)->top = 0;
    if (ui->marked_runs[1] < 0)
        return;
    json_t *words = errand_words(ui, "compare");
    errand_add(words, label_of("%lld", (long long)ui->marked_runs[0]).text,
               label_of("%lld", (long long)ui->marked_runs[1]).text, NULL);
    errand_send(ui, &ui->errands[ERRAND_COMPARISON], words, NULL);
}

static void render_comparison(struct ui *ui, struct page *page) {
    const struct errand *errand = &ui->errands[ERRAND_COMPARISON];
    if (!errand->words) {
        page_wrap(page, STYLE_PLAIN, "",
                  "Under Runs, mark two runs or two tunings with m. They are then compared here.");
    } else if (errand_is_ready(errand, page)) {
        page_line(page, STYLE_HEADING, "Run %lld (B) against run %lld (A)",
                  (long long)ui->marked_runs[1], (long long)ui->marked_runs[0]);
        report_compare(page, errand->relay.result);
    }
}

const struct view VIEW_TREND = {
    .tab = TAB_HISTORY, .name = "Trend", .render = render_trend, .enter = enter_trend};
const struct view VIEW_COMPARISON = {.tab = TAB_HISTORY,
                                     .name = "Comparison",
                                     .render = render_comparison,
                                     .enter = enter_comparison};
