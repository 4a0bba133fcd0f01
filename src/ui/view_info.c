#include "ui/view.h"

static void render(struct ui *ui, struct page *page) {
    const json_t *result = errand_result(ui, ERRAND_INFO, page);
    if (*ui->filter.text)
        page_line(page, STYLE_DIM, "Matching '%s'", ui->filter.text);
    FOR_EACH_ITEM (note, result ? ui->errands[ERRAND_INFO].job->notes : NULL)
        page_wrap(page, STYLE_WARN, "", "%s", json_string_value(note));
    report_properties(page, result, ui->filter.text);
}

static void act(struct ui *ui, enum action action, int64_t chosen) {
    (void)chosen;
    ui->typing = action == ACTION_FILTER;
}

const struct view VIEW_INFO = {"Properties", (const enum action[]){ACTION_FILTER, ACTION_NONE},
                               render, act};
