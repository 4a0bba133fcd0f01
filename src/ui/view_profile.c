// The pages of one stored run, but for its timeline.
#include "ui/view_profile.h"

#include "ui/changes.h"
#include "ui/navigation.h"
#include "ui/queue.h"
#include "ui/run_again.h"
#include "ui/stored_run.h"

enum { SUMMARY_FEWEST_CHART_ROWS = 12, SUMMARY_MOST_CHART_ROWS = 16 };

struct profile_tab {
    struct stored_run stored;
    int64_t fresh_run; // made while the tab showed another, or 0
    bool slowest_first;
};

static struct profile_tab *tab_of(const struct ui *ui) {
    return ui_state(ui, VIEW_SUMMARY.state);
}

void profile_open(struct ui *ui, int64_t id) {
    stored_run_load(ui, &tab_of(ui)->stored, id);
    ui_jump(ui, &VIEW_SUMMARY);
}

void profile_enter(struct ui *ui) {
    stored_run_fill(ui, &tab_of(ui)->stored);
}

const struct run *profile_run(const struct ui *ui) {
    return stored_run_get(&tab_of(ui)->stored);
}

const struct run *profile_start_page(const struct ui *ui, struct page *page) {
    const struct run *run = profile_run(ui);
    if (run)
        report_title(page, run);
    else
        stored_run_explain(&tab_of(ui)->stored, page);
    return run;
}

// False, with the reason on the page, for a run that was not measured.
static bool check_good(struct page *page, const struct run *run) {
    if (run->status != STATUS_OK)
        page_wrap(page, STYLE_PLAIN, "",
                  "Only a good run has a profile; Summary says what went wrong.");
    return run->status == STATUS_OK;
}

static size_t rows_below_title(const struct page *page) {
    return MAX(page->height, 2) - 1;
}

static void render_summary(struct ui *ui, struct page *page) {
    const struct run *run = profile_run(ui);
    if (!run) {
        stored_run_explain(&tab_of(ui)->stored, page);
        return;
    }
    if (run->kind == RUN_KIND_RUN && run->status == STATUS_OK &&
        report_has_room_for_dashboard(page)) {
        report_run_dashboard(page, run);
        return;
    }
    report_facts(page, run);
    report_parts(page, run, PARTS_KERNELS, true);
    // The samples fill the rest of a tall screen.
    if (page->height > page->count + SUMMARY_FEWEST_CHART_ROWS)
        report_histogram(page, run, MIN(page->height - page->count - 1, SUMMARY_MOST_CHART_ROWS));
}

static void render_kernels(struct ui *ui, struct page *page) {
    const struct run *run = profile_start_page(ui, page);
    if (!run || !check_good(page, run))
        return;
    if (!run->profile.kernels.count) {
        page_wrap(page, STYLE_PLAIN, "", "This run has no kernels.");
    } else if (report_has_room_for_dashboard(page)) {
        report_large_kernels(page, run, tab_of(ui)->slowest_first);
    } else {
        report_parts(page, run, PARTS_KERNELS, tab_of(ui)->slowest_first);
        report_resources(page, run);
    }
}

static void render_layers(struct ui *ui, struct page *page) {
    const struct run *run = profile_start_page(ui, page);
    if (!run)
        return;
    // The layers of a wrong run are shown too, since their errors tell where it went wrong.
    if (run->profile.layers.count) {
        report_slowest_layer(page, run);
        report_parts(page, run, PARTS_LAYERS, tab_of(ui)->slowest_first);
    } else if (check_good(page, run)) {
        page_wrap(page, STYLE_PLAIN, "", "This run has no layers. Only a run of net has layers.");
    }
}

static void render_samples(struct ui *ui, struct page *page) {
    const struct run *run = profile_start_page(ui, page);
    if (!run || !check_good(page, run))
        return;
    report_sampling(page, run);
    report_histogram(page, run, MAX(rows_below_title(page), page->count) - page->count);
}

static void render_roofline(struct ui *ui, struct page *page) {
    const struct run *run = profile_start_page(ui, page);
    if (run && check_good(page, run))
        report_roofline(page, run, rows_below_title(page));
}

static void render_build(struct ui *ui, struct page *page) {
    const struct run *run = profile_start_page(ui, page);
    if (!run)
        return;
    report_status(page, run);
    if (report_has_room_for_dashboard(page)) {
        report_large_build(page, run);
        return;
    }
    report_log(page, "Build log", text_get(&run->build.log));
    report_build_setting(page, run);
    report_log(page, "Build options", text_get(&run->build.options));
}

static bool act(struct ui *ui, enum action action, int64_t chosen) {
    (void)chosen;
    struct profile_tab *tab = tab_of(ui);
    if (action == ACTION_SORT) {
        tab->slowest_first = !tab->slowest_first;
        ui->message = label_of(tab->slowest_first ? "Slowest first." : "In the order of the pass.");
    } else if (action == ACTION_EXPORT && profile_run(ui)) {
        changes_ask_export(ui, profile_run(ui));
    } else if (action == ACTION_AGAIN && profile_run(ui)) {
        run_again(ui, profile_run(ui));
    }
    return action_is_own(action);
}

static void create(struct ui *ui, void *state) {
    (void)ui;
    struct profile_tab *tab = state;
    tab->stored = (struct stored_run){.tab = TAB_PROFILE, .kind = RUN_KIND_RUN};
}

static void release(void *state) {
    struct profile_tab *tab = state;
    stored_run_release(&tab->stored);
}

static size_t list_children(void *state, struct child_command **children) {
    struct profile_tab *tab = state;
    children[0] = &tab->stored.command;
    return 1;
}

// The tab moves on to what a job made, but not while the user is reading another run there.
static void follow_job(struct ui *ui, const struct child_command *job) {
    struct profile_tab *tab = tab_of(ui);
    if (job->stage != CHILD_DONE)
        return;
    const int64_t id = queue_entry_newest(job, RUN_KIND_RUN);
    if (!id)
        return;
    if (ui->view->tab == TAB_PROFILE && profile_run(ui))
        tab->fresh_run = id;
    else
        stored_run_load(ui, &tab->stored, id);
}

static void notice(struct ui *ui, const struct event *event) {
    struct profile_tab *tab = tab_of(ui);
    switch (event->kind) {
    case EVENT_JOB_STEPPED:
        follow_job(ui, event->job);
        break;
    case EVENT_TAB_ASKED:
        if (event->tab == TAB_PROFILE && tab->fresh_run)
            stored_run_load(ui, &tab->stored, tab->fresh_run);
        break;
    case EVENT_TAB_REWOUND:
        if (event->tab == TAB_PROFILE)
            tab->fresh_run = 0;
        break;
    case EVENT_RUN_DELETED:
        if (tab->fresh_run == event->run)
            tab->fresh_run = 0;
        stored_run_drop_deleted(ui, &tab->stored, event->run);
        break;
    default:
        break;
    }
}

static const struct state_ops STATE = {.size = sizeof(struct profile_tab),
                                       .create = create,
                                       .release = release,
                                       .children = list_children,
                                       .notice = notice};

#define PROFILE_PAGE .tab = TAB_PROFILE, .state = &STATE, .act = act, .enter = profile_enter

const struct view VIEW_SUMMARY = {PROFILE_PAGE, .name = "Summary",
                                  .actions = ACTIONS(ACTION_AGAIN, ACTION_EXPORT),
                                  .render = render_summary};
const struct view VIEW_KERNELS = {PROFILE_PAGE, .name = "Kernels",
                                  .actions = ACTIONS(ACTION_SORT, ACTION_EXPORT),
                                  .render = render_kernels};
const struct view VIEW_LAYERS = {PROFILE_PAGE, .name = "Layers",
                                 .actions = ACTIONS(ACTION_SORT, ACTION_EXPORT),
                                 .render = render_layers};
const struct view VIEW_SAMPLES = {PROFILE_PAGE, .name = "Samples",
                                  .actions = ACTIONS(ACTION_EXPORT), .render = render_samples};
const struct view VIEW_ROOFLINE = {PROFILE_PAGE, .name = "Roofline",
                                   .actions = ACTIONS(ACTION_EXPORT), .render = render_roofline};
const struct view VIEW_BUILD = {PROFILE_PAGE, .name = "Build", .actions = ACTIONS(ACTION_EXPORT),
                                .render = render_build};
