// The pages of the tuning that is under way, or of a stored one.
#include "base/mem.h"
#include "base/units.h"
#include "ui/view.h"

static void enter(struct ui *ui) {
    ui->follows_tuning |= !stored_record(ui, true);
    if (!stored_record(ui, true) && !errand_is_busy(&ui->errands[ERRAND_TUNING]))
        stored_load(ui, true, 0);
}

static void add_progress(struct ui *ui, struct page *page, const struct run *run) {
    if (stored_live(ui))
        report_meter(page, &queue_current(ui)->relay.progress);
    report_counts(page, run);
    report_outcome(page, run);
    const size_t below = MIN(page->height / 4, 10);
    report_convergence(page, run,
                       MAX(page->height, page->count + below + 10) - page->count - below - 2);
    page_gap(page);
    if (run->params)
        page_params(page, stored_live(ui) ? "Best so far" : "Winner", run->params);
    if (!stored_live(ui))
        report_search(page, run);
}

static void render(struct ui *ui, struct page *page) {
    struct run run;
    if (!stored_get(ui, true, page, &run))
        return;
    report_title(page, &run);
    const size_t title = page->count;
    if (ui->view == &VIEW_PROGRESS)
        add_progress(ui, page, &run);
    else if (ui->view == &VIEW_TRIALS)
        report_trials(page, &run, ui->trial_order);
    else if (ui->view == &VIEW_EFFECTS)
        report_effects(page, &run);
    else if (json_array_size(json_object_get(run.more, "failures")))
        report_failures(page, &run, SIZE_MAX);
    if (page->count == title)
        page_wrap(page, STYLE_PLAIN, "", "%s",
                  ui->view == &VIEW_FAILURES
                      ? "No trial failed."
                      : "There are too few trials to show this; r searches further.");
    run_release(&run);
}

static void aside(struct ui *ui, struct page *page, int64_t chosen) {
    const json_t *trial =
        json_array_get(json_object_get(stored_record(ui, true), "trials"), (size_t)chosen);
    if (!trial)
        return;
    page_line(page, STYLE_HEADING, "Trial %lld: %s, %s; built in %s", (long long)chosen + 1,
              field_text(trial, "status"), units_ms(field_real(trial, "median_ms")).text,
              units_ms(field_real(trial, "build_ms")).text);
    if (*field_text(trial, "message"))
        page_wrap(page, STYLE_BAD, "", "%s", field_text(trial, "message"));
    page_params(page, "Parameters", json_object_get(trial, "params"));
    report_log(page, "Build log", field_text(trial, "log"));
}

static void resume(struct ui *ui, const char *budget) {
    json_t *words = errand_words(ui, "tune");
    errand_add(words, "--resume", label_of("%lld", (long long)ui->asked_run).text,
               *budget ? "--budget" : NULL, budget, NULL);
    if (queue_add(ui, words))
        ui->follows_tuning = true;
}

static bool act(struct ui *ui, enum action action, int64_t chosen) {
    (void)chosen;
    const json_t *record = stored_record(ui, true);
    ui->asked_run = field_int(record, "id");
    if (action == ACTION_SORT) {
        ui->trial_order = (ui->trial_order + 1) % TRIAL_ORDER_COUNT;
        ui->message = label_of("Order: %s.", TRIAL_ORDERS[ui->trial_order]);
        *ui_place(ui, &VIEW_TRIALS) = (struct place){.chosen = -1};
    } else if (action > ACTION_QUIT && !record) {
        ui->message = label_of("There is no tuning here yet.");
    } else if (action > ACTION_QUIT && stored_live(ui)) {
        ui->message = label_of("This tuning is still under way.");
    } else if (action == ACTION_RESUME && !field_is(record, "source", "clscope")) {
        ui->message = label_of("Only a tuning that clscope made can go on.");
    } else if (action == ACTION_RESUME) {
        prompt_open(ui,
                    (struct prompt){.question = {"Search further for (TIME):"}, .accept = resume},
                    "30s");
    } else if (action == ACTION_EXPORT) {
        history_ask_export(ui, ui->asked_run);
    }
    return action > ACTION_QUIT;
}

#define PAGE(title, ...)                                                                           \
    .tab = TAB_TUNING, .name = (title), .actions = ACTIONS(__VA_ARGS__), .render = render,         \
    .act = act, .enter = enter, .ticks = true

const struct view VIEW_PROGRESS = {PAGE("Convergence", ACTION_RESUME, ACTION_EXPORT)};
const struct view VIEW_TRIALS = {PAGE("Trials", ACTION_SORT, ACTION_RESUME, ACTION_EXPORT),
                                 .aside = aside, .aside_rows = 4};
const struct view VIEW_EFFECTS = {PAGE("Effects", ACTION_RESUME, ACTION_EXPORT)};
const struct view VIEW_FAILURES = {PAGE("Failures", ACTION_RESUME, ACTION_EXPORT)};
