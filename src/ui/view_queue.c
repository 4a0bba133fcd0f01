// The commands that wait, run and have ended, newest first, each with its results as they come.
#include "base/mem.h"
#include "ui/view.h"

// A line's key is a run's id, or this and the place of an entry.
static const int64_t ENTRY_KEYS = INT64_C(1) << 62;

static const char *state_of(const struct errand *entry, enum style *style) {
    const int status = entry->relay.status;
    const bool cancelled = errand_was_cancelled(entry);
    *style = cancelled ? STYLE_WARN : status ? STYLE_BAD : entry->done ? STYLE_GOOD : STYLE_HEADING;
    return cancelled        ? "Cancelled"
           : status         ? "Failed"
           : entry->done    ? "Done"
           : entry->started ? "Running"
                            : "Waiting";
}

static void add_entry(struct page *page, const struct errand *entry, int64_t key) {
    enum style style;
    const char *state = state_of(entry, &style);
    char *spelled = errand_spell(entry->words);
    page_gap(page);
    const size_t first = page->count;
    page_wrap(page, style, label_of("%s: ", state).text, "%s", spelled);
    page->lines[first].key = key;
    free(spelled);
    if (!entry->started)
        return;
    if (entry->done)
        errand_is_ready(entry, page);
    else
        report_meter(page, &entry->relay.progress);
    if (entry->relay.live)
        page_line(page, STYLE_DIM, "Press 4 to watch the tuning.");
    if (entry->kind == &JOB_DOCTOR)
        report_tally(page, json_object_get(entry->relay.result, "checks"));
    else
        report_results(page, entry->relay.result);
}

static void render(struct ui *ui, struct page *page) {
    // What runs comes first, since that is what one watches.
    for (size_t i = 0; i < ui->queue_length; i++)
        if (!ui->queue[i]->done)
            add_entry(page, ui->queue[i], ENTRY_KEYS + (int64_t)i);
    for (size_t i = ui->queue_length; i-- > 0;)
        if (ui->queue[i]->done)
            add_entry(page, ui->queue[i], ENTRY_KEYS + (int64_t)i);
    if (!page->count)
        page_wrap(page, STYLE_PLAIN, "",
                  "Nothing has been started. Press Left for the form, and r there to start.");
}

static void open_entry(struct ui *ui, const struct errand *entry) {
    const json_t *runs = json_object_get(entry->relay.result, "runs");
    if (entry->kind == &JOB_DOCTOR) {
        ui_jump(ui, &VIEW_DOCTOR);
    } else if (entry->relay.live) {
        ui->follows_tuning = true;
        ui_jump(ui, &VIEW_PROGRESS);
    } else if (json_array_size(runs)) {
        stored_open(ui, json_array_get(runs, json_array_size(runs) - 1));
    }
}

static bool act(struct ui *ui, enum action action, int64_t chosen) {
    struct errand *entry = chosen >= ENTRY_KEYS && (size_t)(chosen - ENTRY_KEYS) < ui->queue_length
                               ? ui->queue[chosen - ENTRY_KEYS]
                               : NULL;
    if (action == ACTION_CANCEL && entry && !entry->done) {
        queue_cancel(ui, entry);
        return true;
    }
    if (action == ACTION_OPEN && entry)
        open_entry(ui, entry);
    for (size_t i = 0; action == ACTION_OPEN && i < ui->queue_length; i++)
        FOR_EACH_ITEM (run, json_object_get(ui->queue[i]->relay.result, "runs"))
            if (field_int(run, "id") == chosen)
                stored_open(ui, run);
    return action == ACTION_OPEN;
}

const struct view VIEW_QUEUE = {.tab = TAB_RUN,
                                .name = "Queue",
                                .actions = ACTIONS(ACTION_OPEN),
                                .render = render,
                                .act = act,
                                .ticks = true};
