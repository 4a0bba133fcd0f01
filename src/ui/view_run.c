// One stored run with its profile, or one tuning with its trials.
#include "ui/view.h"

void view_run_open(struct ui *ui, int64_t id) {
    errand_prepare(ui, ERRAND_RUN, NULL, label_of("%lld", (long long)id).text);
    errand_start(ui, ERRAND_RUN, &JOB_SHOW);
    ui_push(ui, &VIEW_RUN);
}

static void render(struct ui *ui, struct page *page) {
    report_show(page, errand_result(ui, ERRAND_RUN, page));
}

const struct view VIEW_RUN = {"Profile", NULL, render, NULL};
