#include "ui/view.h"

static void render(struct ui *ui, struct page *page) {
    report_devices(page, errand_result(ui, ERRAND_DEVICES, page));
}

static bool choose_device(struct ui *ui, int64_t index) {
    const struct errand *errand = &ui->errands[ERRAND_DEVICES];
    FOR_EACH_ITEM (device, errand->done ? json_object_get(errand->job->result, "devices") : NULL)
        if (field_int(device, "index") == index) {
            TEXT_COPY(ui->device.text, field_text(device, "id"));
            TEXT_COPY(ui->device_name.text, field_text(device, "name"));
            return true;
        }
    return false;
}

static void act(struct ui *ui, enum action action, int64_t chosen) {
    if (action == ACTION_DOCTOR && ui_may_start(ui)) {
        errand_prepare(ui, ERRAND_WORK, NULL, NULL);
        view_job_start(ui, &JOB_DOCTOR);
    } else if (action == ACTION_OPEN && choose_device(ui, chosen)) {
        *ui->filter.text = '\0';
        errand_prepare(ui, ERRAND_INFO, ui->device.text, NULL);
        errand_start(ui, ERRAND_INFO, &JOB_INFO);
        ui_push(ui, &VIEW_INFO);
    } else if ((action == ACTION_RUN || action == ACTION_TUNE) && choose_device(ui, chosen)) {
        ui->tunes = action == ACTION_TUNE;
        ui_push(ui, &VIEW_LAUNCH);
    }
}

const struct view VIEW_DEVICES = {
    "Platforms and devices",
    (const enum action[]){ACTION_RUN, ACTION_TUNE, ACTION_DOCTOR, ACTION_NONE}, render, act};
