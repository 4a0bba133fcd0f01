// The UI's state, and what a view is: a page to scroll, and what its keys do.
#pragma once

#include "jobs/job.h"
#include "report/report.h"
#include "ui/keys.h"

// A job together with the request that it borrows.
struct errand {
    struct request request;
    struct label device;
    struct job *job; // NULL until it has been started
    bool done;
};

enum { ERRAND_DEVICES, ERRAND_INFO, ERRAND_WORK, ERRAND_HISTORY, ERRAND_RUN, ERRAND_COUNT };

struct place {
    const struct view *view;
    size_t top;     // the first line shown
    int64_t chosen; // a line's key, or -1
};

enum { TAB_DEVICES, TAB_JOB, TAB_HISTORY, TAB_COUNT, MOST_DEPTH = 4 };

struct ui {
    const struct request *base;
    struct errand errands[ERRAND_COUNT];
    json_t *notes; // of the work errand

    struct place places[TAB_COUNT][MOST_DEPTH];
    size_t tab, depths[TAB_COUNT];

    struct label device, device_name; // the id and the name of the one that was chosen
    bool tunes;                       // what the list of workloads is for
    struct label filter, message;
    bool typing, asked_to_quit, quitting;
};

struct view {
    const char *title;
    const enum action *actions; // its own, for the footer; ends with ACTION_NONE
    void (*render)(struct ui *ui, struct page *page);
    void (*act)(struct ui *ui, enum action action, int64_t chosen); // optional
};

extern const struct view VIEW_DEVICES, VIEW_INFO, VIEW_LAUNCH, VIEW_JOB, VIEW_HISTORY, VIEW_RUN,
    VIEW_HELP;

void ui_push(struct ui *ui, const struct view *view);
void ui_show_tab(struct ui *ui, size_t tab);
bool ui_is_working(const struct ui *ui);

// Ends what the errand was doing, and gives its fresh request, with `argument` if that is not NULL.
struct request *errand_prepare(struct ui *ui, size_t index, const char *device,
                               const char *argument);
void errand_start(struct ui *ui, size_t index, const struct job_kind *kind);
void errand_release(struct errand *errand);
// Its result, once it is done. Until then, and on an error, it says so on the page.
const json_t *errand_result(const struct ui *ui, size_t index, struct page *page);

// Only one job works at a time; this says so where another cannot start.
bool ui_may_start(struct ui *ui);
// Starts the work errand, and shows it.
void view_job_start(struct ui *ui, const struct job_kind *kind);
void view_run_open(struct ui *ui, int64_t id);

// Draws the frame. `action` first moves the choice or scrolls.
void frame_draw(struct ui *ui, enum action action);
