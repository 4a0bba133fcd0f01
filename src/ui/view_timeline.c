// The profiled pass along time. The choice is a command, and the window follows it.
#include "base/mem.h"
#include "ui/view.h"

#include <math.h>

static const double SHORTEST_MS = 1e-3;

static const json_t *timeline_of(const struct ui *ui) {
    return json_object_get(stored_record(ui, false), "timeline");
}

static double time_of(const struct ui *ui, size_t command, const char *key) {
    return fmax(field_real(json_array_get(timeline_of(ui), command), key), 0);
}

// Keeps the window within the pass; an empty one shows all of it.
static void settle(struct ui *ui) {
    struct window *window = &ui->window;
    const size_t last = MAX(json_array_size(timeline_of(ui)), 1) - 1;
    const double begin = time_of(ui, 0, "start_ms"),
                 whole = fmax(time_of(ui, last, "end_ms") - begin, SHORTEST_MS);
    window->span_ms = window->span_ms > 0 ? fmin(fmax(window->span_ms, SHORTEST_MS), whole) : whole;
    window->start_ms = fmax(fmin(window->start_ms, begin + whole - window->span_ms), begin);
    window->chosen = MIN((size_t)MAX(ui_place(ui, &VIEW_TIMELINE)->chosen, 0), last);
}

static void render(struct ui *ui, struct page *page) {
    struct run run;
    if (!stored_get(ui, false, page, &run))
        return;
    report_title(page, &run);
    settle(ui);
    if (json_array_size(timeline_of(ui)))
        report_timeline(page, timeline_of(ui), ui->window);
    else
        page_wrap(page, STYLE_PLAIN, "",
                  "Only a good run has a timeline; Summary says what went wrong.");
    run_release(&run);
}

static void pan(struct ui *ui, bool later) {
    const size_t count = json_array_size(timeline_of(ui));
    ui->window.start_ms += (later ? 0.5 : -0.5) * ui->window.span_ms;
    settle(ui);
    size_t middle = 0;
    while (middle + 1 < count &&
           time_of(ui, middle, "end_ms") < ui->window.start_ms + ui->window.span_ms / 2)
        middle++;
    ui_place(ui, &VIEW_TIMELINE)->chosen = (int64_t)middle;
}

static bool act(struct ui *ui, enum action action, int64_t chosen) {
    static const int64_t STEPS[] = {
        [ACTION_UP] = -1,        [ACTION_DOWN] = 1,         [ACTION_PAGE_UP] = -10,
        [ACTION_PAGE_DOWN] = 10, [ACTION_TOP] = -INT32_MAX, [ACTION_BOTTOM] = INT32_MAX};
    struct window *window = &ui->window;
    struct place *place = ui_place(ui, &VIEW_TIMELINE);
    const bool moves = action >= ACTION_UP && action <= ACTION_BOTTOM,
               zooms = action == ACTION_ZOOM_IN || action == ACTION_ZOOM_OUT;
    if (action == ACTION_EARLIER || action == ACTION_LATER)
        pan(ui, action == ACTION_LATER);
    if (!moves && !zooms)
        return action > ACTION_QUIT;
    place->chosen = moves ? MAX(chosen + STEPS[action], 0) : chosen;
    window->span_ms *= moves ? 1 : action == ACTION_ZOOM_IN ? 0.5 : 2;
    settle(ui);
    *place = (struct place){.chosen = (int64_t)window->chosen, .follows = true};
    const double start = time_of(ui, window->chosen, "start_ms"),
                 end = time_of(ui, window->chosen, "end_ms");
    if (zooms || start < window->start_ms || end > window->start_ms + window->span_ms)
        window->start_ms = fmin((start + end - window->span_ms) / 2, start);
    return true;
}

const struct view VIEW_TIMELINE = {
    .tab = TAB_PROFILE,
    .name = "Timeline",
    .actions = ACTIONS(ACTION_ZOOM_IN, ACTION_ZOOM_OUT, ACTION_EARLIER, ACTION_LATER),
    .render = render,
    .act = act,
    .enter = profile_enter,
    .shows_choice = true};
