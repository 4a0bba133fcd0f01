// Chooses what to run or tune. Choice 0 is everything; the others follow the workload table.
#include "ui/view.h"
#include "workload/workload.h"

enum { TUNING_SECONDS = 10 };

static void add_choice(const struct ui *ui, struct table *table, int64_t key, const char *name,
                       const char *summary) {
    table_row(table, STYLE_PLAIN, key);
    table_cell(table, "%s", key ? name : "all");
    table_cell(table, "%s", summary);
    table_cell(table, "clscope %s%s%s -d %s%s", ui->tunes ? "tune" : "run", key ? " " : "", name,
               ui->device.text, ui->tunes ? label_of(" --budget %ds", TUNING_SECONDS).text : "");
}

static void render(struct ui *ui, struct page *page) {
    page_line(page, STYLE_HEADING, "%s on %s", ui->tunes ? "Tune" : "Run", ui->device_name.text);
    page_gap(page);
    struct table table = table_start("Workload|~What it is|The same as a command");
    add_choice(ui, &table, 0, "", "each of these in turn");
    for (int64_t i = 0; WORKLOADS[i]; i++)
        if (WORKLOADS[i]->tunable || !ui->tunes)
            add_choice(ui, &table, i + 1, WORKLOADS[i]->name, WORKLOADS[i]->summary);
    table_end(&table, page);
}

static void act(struct ui *ui, enum action action, int64_t chosen) {
    if (action != ACTION_OPEN || chosen < 0 || !ui_may_start(ui))
        return;
    struct request *request = errand_prepare(ui, ERRAND_WORK, ui->device.text,
                                             chosen ? WORKLOADS[chosen - 1]->name : NULL);
    request->budget = ui->tunes ? TUNING_SECONDS : 0;
    view_job_start(ui, ui->tunes ? &JOB_TUNE : &JOB_RUN);
}

const struct view VIEW_LAUNCH = {"Workloads", NULL, render, act};
