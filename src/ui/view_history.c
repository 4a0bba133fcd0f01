// The stored runs. Only a window of them is in memory; the database filters and sorts.
#include "base/mem.h"
#include "ui/view.h"

enum { WINDOW_RUNS = 100 };

static const json_t *runs_of(const struct ui *ui) {
    return json_object_get(ui->runs, "runs");
}

const json_t *history_chosen(struct ui *ui) {
    FOR_EACH_ITEM (run, runs_of(ui))
        if (field_int(run, "id") == ui_place(ui, &VIEW_RUNS)->chosen)
            return run;
    return json_array_get(runs_of(ui), 0);
}

static void keep_runs(struct ui *ui, struct errand *errand) {
    json_decref(ui->runs);
    ui->runs = errand->relay.error.kind ? NULL : json_incref(errand->relay.result);
    const size_t count = json_array_size(runs_of(ui));
    struct place *place = ui_place(ui, &VIEW_RUNS);
    if (ui->wanted_row >= 0 && count)
        *place = (struct place){
            .chosen = field_int(json_array_get(runs_of(ui), MIN((size_t)ui->wanted_row, count - 1)),
                                "id"),
            .follows = true};
    if (!count && ui->run_offset) { // its last runs were deleted
        ui->run_offset = 0;
        history_load(ui);
    }
    ui->wanted_row = -1;
    if (ui->view == &VIEW_TREND) // which follows the chosen run
        ui_show(ui, &VIEW_TREND);
}

void history_load(struct ui *ui) {
    json_t *words = errand_words(ui, "history");
    errand_add(words, "--count", "--sort", ui->run_order.text, "--limit",
               label_of("%d", WINDOW_RUNS).text, "--offset",
               label_of("%zu", (size_t)ui->run_offset).text,
               *ui->run_filter.text ? "--match" : NULL, ui->run_filter.text, NULL);
    errand_send(ui, &ui->errands[ERRAND_RUNS], words, keep_runs);
}

static void go_to(struct ui *ui, uint64_t row) {
    ui->run_offset = row / WINDOW_RUNS * WINDOW_RUNS;
    ui->wanted_row = (int64_t)(row % WINDOW_RUNS);
    history_load(ui);
}

static void set_filter(struct ui *ui, const char *text) {
    TEXT_COPY(ui->run_filter.text, text);
    go_to(ui, 0);
}

static void render(struct ui *ui, struct page *page) {
    const size_t count = json_array_size(runs_of(ui)), total = field_size(ui->runs, "total");
    const struct label matching = *ui->run_filter.text
                                      ? label_of(" matching '%.100s'", ui->run_filter.text)
                                      : (struct label){""};
    if (!ui->runs) {
        errand_is_ready(&ui->errands[ERRAND_RUNS], page);
    } else if (!count && *matching.text) {
        page_wrap(page, STYLE_PLAIN, "", "There is no run%s. Esc shows all.", matching.text);
    } else if (!count) {
        page_wrap(page, STYLE_PLAIN, "",
                  "Nothing is stored yet. Press 2 to run something, or bring results in with "
                  "`clscope import FILE`.");
    } else {
        page_line(page, STYLE_DIM,
                  errand_is_busy(&ui->errands[ERRAND_RUNS]) ? "Reading..." : "%s%zu run%s%s, by %s",
                  total > count ? label_of("%zu to %zu of ", (size_t)ui->run_offset + 1,
                                           (size_t)ui->run_offset + count)
                                      .text
                                : "",
                  total, total == 1 ? "" : "s", matching.text, ui->run_order.text);
        report_runs(page, runs_of(ui), ui->marked_runs);
    }
}

static void aside(struct ui *ui, struct page *page, int64_t chosen) {
    (void)chosen;
    struct run run;
    if (!history_chosen(ui))
        return;
    run_from_json(&run, history_chosen(ui));
    (text_equal(run.kind, "tune") ? report_tuning_facts : report_run_facts)(page, &run, true);
    run_release(&run);
}

static struct label position(struct ui *ui) {
    const json_t *chosen = history_chosen(ui);
    FOR_EACH_ITEM (run, runs_of(ui))
        if (run == chosen)
            return label_of("%zu of %zu", (size_t)ui->run_offset + run_at + 1,
                            (size_t)field_size(ui->runs, "total"));
    return (struct label){""};
}

// A move that leaves the window loads another.
static bool move_far(struct ui *ui, enum action action, int64_t chosen) {
    const uint64_t total = field_size(ui->runs, "total"), count = json_array_size(runs_of(ui));
    const uint64_t step = scroll_step(ui, action, total);
    const bool loading = ui->wanted_row >= 0;
    uint64_t row = ui->run_offset + (loading ? (uint64_t)ui->wanted_row : 0);
    FOR_EACH_ITEM (run, loading ? NULL : runs_of(ui))
        row += field_int(run, "id") == chosen ? run_at : 0;
    row = scroll_goes_down(action) ? MIN(row + step, MAX(total, 1) - 1) : row - MIN(row, step);
    if (!count || (!loading && row >= ui->run_offset && row < ui->run_offset + count))
        return false;
    go_to(ui, row);
    return true;
}

static bool act(struct ui *ui, enum action action, int64_t chosen) {
    const json_t *run = history_chosen(ui);
    if (action >= ACTION_UP && action <= ACTION_BOTTOM)
        return move_far(ui, action, chosen);
    if (action == ACTION_BACK && *ui->run_filter.text) {
        set_filter(ui, "");
        return true;
    }
    if (action == ACTION_FILTER) {
        prompt_open(
            ui, (struct prompt){.question = {"Filter:"}, .accept = set_filter, .as_typed = true},
            ui->run_filter.text);
    } else if (action == ACTION_SORT) {
        const struct label next = prompt_next_word(STORE_ORDERS, ui->run_order.text);
        ui->run_order = *next.text ? next : prompt_next_word(STORE_ORDERS, "");
        go_to(ui, 0);
    } else if (run && action == ACTION_OPEN) {
        stored_open(ui, run);
    } else if (run && action == ACTION_MARK) {
        ui_toggle_mark(ui->marked_runs, chosen);
    } else if (run && action == ACTION_COMPARE &&
               ui_complete_marks(ui, ui->marked_runs, chosen, "runs")) {
        ui_jump(ui, &VIEW_COMPARISON);
    } else if (run && action == ACTION_TAG) {
        history_ask_tag(ui, chosen);
    } else if (run && action == ACTION_DELETE) {
        history_ask_delete(ui, run);
    } else if (run && action == ACTION_EXPORT) {
        history_ask_export(ui, chosen);
    }
    return action > ACTION_QUIT;
}

const struct view VIEW_RUNS = {.tab = TAB_HISTORY,
                               .name = "Runs",
                               .actions =
                                   ACTIONS(ACTION_OPEN, ACTION_FILTER, ACTION_MARK, ACTION_COMPARE,
                                           ACTION_SORT, ACTION_TAG, ACTION_DELETE, ACTION_EXPORT),
                               .position = position,
                               .render = render,
                               .aside = aside,
                               .act = act,
                               .enter = history_load};
