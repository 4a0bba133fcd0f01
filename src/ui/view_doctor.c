#include "ui/view.h"

const struct errand *doctor_errand(const struct ui *ui) {
    for (size_t i = ui->queue_length; i-- > 0;)
        if (ui->queue[i]->kind == &JOB_DOCTOR && (ui->queue[i]->started || !ui->queue[i]->done))
            return ui->queue[i];
    return NULL;
}

void doctor_start(struct ui *ui) {
    const struct errand *latest = doctor_errand(ui);
    if ((latest && !latest->done) || queue_add(ui, errand_words(ui, "doctor")))
        ui_jump(ui, &VIEW_DOCTOR);
}

static void render(struct ui *ui, struct page *page) {
    const struct errand *errand = doctor_errand(ui);
    if (!errand)
        page_wrap(
            page, STYLE_PLAIN, "",
            "Press d to check the installation and every device. Each finding comes with its fix.");
    else if (!errand->started)
        page_line(page, STYLE_DIM, "Waiting for its turn in the queue.");
    else if (errand_is_ready(errand, page))
        report_tally(page, json_object_get(errand->relay.result, "checks"));
    if (errand && errand->started)
        report_checks(page, errand->relay.result);
}

static bool act(struct ui *ui, enum action action, int64_t chosen) {
    (void)chosen;
    if (action == ACTION_DOCTOR)
        doctor_start(ui);
    return action == ACTION_DOCTOR;
}

const struct view VIEW_DOCTOR = {.tab = TAB_DEVICES,
                                 .name = "Doctor",
                                 .actions = ACTIONS(ACTION_DOCTOR),
                                 .render = render,
                                 .act = act,
                                 .ticks = true};
