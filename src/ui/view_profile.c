// The pages of one stored run, but for its timeline.
#include "base/mem.h"
#include "ui/view.h"

void profile_enter(struct ui *ui) {
    if (!stored_record(ui, false) && !errand_is_busy(&ui->errands[ERRAND_PROFILE]))
        stored_load(ui, false, 0);
}

static void add_parts(const struct ui *ui, struct page *page, const struct run *run,
                      const char *key) {
    if (*key == 'l')
        report_slowest_layer(page, run);
    report_parts(page, run, key, ui->slowest_first);
    if (!json_array_size(json_object_get(run->more, key)))
        page_wrap(page, STYLE_PLAIN, "", "This run has no %s.%s", key,
                  *key == 'l' ? " Only a run of net has layers." : "");
}

static void add_build(struct page *page, const struct run *run) {
    report_status(page, run);
    report_log(page, "Build log", field_text(run->more, "log"));
    page_params(page, "Problem", run->problem);
    page_fact(page, "Parameters", "%s %s", run->params_from, field_text(run->more, "params_note"));
    FOR_EACH_KEY (name, run->params)
        page_fact(page, "", "%s = %s", name, field_label(json_object_get(run->params, name)).text);
    report_log(page, "Build options", field_text(run->more, "build_options"));
}

static void render(struct ui *ui, struct page *page) {
    struct run run;
    if (!stored_get(ui, false, page, &run))
        return;
    if (ui->view == &VIEW_SUMMARY) {
        report_run_facts(page, &run, true);
        report_parts(page, &run, "kernels", true);
    } else {
        report_title(page, &run);
    }
    const size_t rows = MAX(page->height, 2) - 1;
    const bool has_errors =
        ui->view == &VIEW_LAYERS && json_array_size(json_object_get(run.more, "layers"));
    if (run.status != STATUS_OK && ui->view != &VIEW_SUMMARY && ui->view != &VIEW_BUILD &&
        !has_errors) {
        page_wrap(page, STYLE_PLAIN, "",
                  "Only a good run has a profile; Summary says what went wrong.");
    } else if (ui->view == &VIEW_KERNELS || ui->view == &VIEW_LAYERS) {
        add_parts(ui, page, &run, ui->view == &VIEW_KERNELS ? "kernels" : "layers");
    } else if (ui->view == &VIEW_SAMPLES) {
        report_sampling(page, &run);
        report_histogram(page, &run, MAX(rows, page->count) - page->count);
    } else if (ui->view == &VIEW_ROOFLINE) {
        report_roofline(page, &run, rows);
    } else if (ui->view == &VIEW_BUILD) {
        add_build(page, &run);
    } else if (page->height > page->count + 12) { // the summary fills a tall screen with the rest
        report_histogram(page, &run, MIN(page->height - page->count - 1, 16));
    }
    run_release(&run);
}

static bool act(struct ui *ui, enum action action, int64_t chosen) {
    (void)chosen;
    if (action == ACTION_SORT) {
        ui->slowest_first = !ui->slowest_first;
        ui->message = label_of(ui->slowest_first ? "Slowest first." : "In the order of the pass.");
    } else if (action == ACTION_EXPORT) {
        history_ask_export(ui, field_int(stored_record(ui, false), "id"));
    }
    return action > ACTION_QUIT;
}

#define PAGE(title, ...)                                                                           \
    {                                                                                              \
        .tab = TAB_PROFILE, .name = (title), .actions = ACTIONS(__VA_ARGS__), .render = render,    \
        .act = act, .enter = profile_enter                                                         \
    }

const struct view VIEW_SUMMARY = PAGE("Summary", ACTION_EXPORT);
const struct view VIEW_KERNELS = PAGE("Kernels", ACTION_SORT, ACTION_EXPORT);
const struct view VIEW_LAYERS = PAGE("Layers", ACTION_SORT, ACTION_EXPORT);
const struct view VIEW_SAMPLES = PAGE("Samples", ACTION_EXPORT);
const struct view VIEW_ROOFLINE = PAGE("Roofline", ACTION_EXPORT);
const struct view VIEW_BUILD = PAGE("Build", ACTION_EXPORT);
