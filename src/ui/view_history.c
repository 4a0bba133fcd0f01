#include "ui/view.h"

static void render(struct ui *ui, struct page *page) {
    const json_t *result = errand_result(ui, ERRAND_HISTORY, page);
    if (json_array_size(json_object_get(result, "runs")))
        report_history(page, result);
    else if (result && !page->count)
        page_wrap(page, STYLE_DIM, "",
                  "Nothing is stored yet. Press 1 for the devices, then r to run something.");
}

static void act(struct ui *ui, enum action action, int64_t chosen) {
    if (action == ACTION_OPEN && chosen >= 0)
        view_run_open(ui, chosen);
}

const struct view VIEW_HISTORY = {"Stored runs, newest first", NULL, render, act};
