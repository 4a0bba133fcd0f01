#include "ui/view.h"

void errand_release(struct errand *errand) {
    job_free(errand->job);
    json_decref(errand->request.arguments);
    *errand = (struct errand){0};
}

struct request *errand_prepare(struct ui *ui, size_t index, const char *device,
                               const char *argument) {
    struct errand *errand = &ui->errands[index];
    errand_release(errand);
    errand->request = *ui->base;
    errand->request.arguments =
        argument ? json_pack("[o]", field_new_text(argument)) : json_array();
    if (device) {
        TEXT_COPY(errand->device.text, device);
        errand->request.device = errand->device.text;
    }
    return &errand->request;
}

void errand_start(struct ui *ui, size_t index, const struct job_kind *kind) {
    ui->errands[index].job = job_start(kind, &ui->errands[index].request);
}

const json_t *errand_result(const struct ui *ui, size_t index, struct page *page) {
    const struct errand *errand = &ui->errands[index];
    if (!errand->done) {
        page_line(page, STYLE_DIM, "%s...", errand->job ? errand->job->progress.title.text : "");
        return NULL;
    }
    if (errand->job->error.kind) {
        page_wrap(page, STYLE_BAD, "", "%s.", errand->job->error.message);
        page_gap(page);
    }
    return errand->job->result;
}

bool ui_is_working(const struct ui *ui) {
    return ui->errands[ERRAND_WORK].job && !ui->errands[ERRAND_WORK].done;
}
