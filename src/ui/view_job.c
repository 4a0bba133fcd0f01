// The job in hand: its progress, and its results as they come.
#include "base/mem.h"
#include "ui/view.h"

#include <math.h>

bool ui_may_start(struct ui *ui) {
    if (ui_is_working(ui))
        ui->message = label_of("A job is running. Wait for it, or press c to cancel it.");
    return !ui_is_working(ui);
}

void view_job_start(struct ui *ui, const struct job_kind *kind) {
    json_array_clear(ui->notes);
    errand_start(ui, ERRAND_WORK, kind);
    ui_show_tab(ui, TAB_JOB);
    ui->places[TAB_JOB][0] = (struct place){.view = &VIEW_JOB, .chosen = -1};
}

static void add_progress(struct page *page, const struct progress *progress) {
    enum { COLUMNS = 40 };
    const double share = ((double)progress->done + (progress->tuning ? progress->share : 0)) /
                         (double)MAX(progress->total, 1);
    const struct label bar = page_bar(page, share, COLUMNS);
    page_line(page, STYLE_HEADING, "%s", report_progress(progress).text);
    page_line(page, STYLE_PLAIN, "[%s%*s] %.0f%%", bar.text,
              (int)(COLUMNS - page_columns(bar.text)), "", 100 * share);
}

static void render(struct ui *ui, struct page *page) {
    const struct errand *errand = &ui->errands[ERRAND_WORK];
    const struct job *job = errand->job;
    if (!job) {
        page_wrap(
            page, STYLE_DIM, "",
            "No job yet. Press 1 for the devices, then r to run, t to tune or d for the doctor.");
        return;
    }
    if (!errand->done)
        add_progress(page, &job->progress);
    else if (job->cancelled)
        page_line(page, STYLE_WARN, "Cancelled. Finished work is stored.");
    else
        page_line(page, job_exit_status(job) ? STYLE_BAD : STYLE_GOOD,
                  job_exit_status(job) ? "Done, with failures." : "Done.");
    if (errand->done)
        errand_result(ui, ERRAND_WORK, page);
    FOR_EACH_ITEM (note, ui->notes)
        page_wrap(page, STYLE_WARN, "Note: ", "%s", json_string_value(note));
    (job->kind == &JOB_DOCTOR ? report_doctor : report_results)(page, job->result);
}

static void act(struct ui *ui, enum action action, int64_t chosen) {
    if (action == ACTION_OPEN && chosen >= 0)
        view_run_open(ui, chosen);
}

const struct view VIEW_JOB = {"Job", NULL, render, act};
