// The loop: waits for keys and for the jobs' descriptors, and draws when either has news.
#include "ui/ui.h"

#include "base/clock.h"
#include "base/mem.h"
#include "ui/terminal.h"
#include "ui/view.h"

#include <unistd.h>

enum { HISTORY_LIMIT = 1000, MOST_NOTES = 20 };

void ui_push(struct ui *ui, const struct view *view) {
    if (ui->depths[ui->tab] + 1 < MOST_DEPTH)
        ui->places[ui->tab][++ui->depths[ui->tab]] = (struct place){.view = view, .chosen = -1};
}

static void load_history(struct ui *ui) {
    errand_prepare(ui, ERRAND_HISTORY, NULL, NULL)->limit = HISTORY_LIMIT;
    errand_start(ui, ERRAND_HISTORY, &JOB_HISTORY);
}

static void load_devices(struct ui *ui) {
    errand_prepare(ui, ERRAND_DEVICES, NULL, NULL);
    errand_start(ui, ERRAND_DEVICES, &JOB_DEVICES);
}

void ui_show_tab(struct ui *ui, size_t tab) {
    ui->depths[ui->tab] = 0;
    ui->tab = tab;
    if (tab == TAB_HISTORY)
        load_history(ui);
}

static void type(struct ui *ui, int key) {
    char *text = ui->filter.text;
    const size_t length = strlen(text);
    const enum action action = keys_action(key);
    if (key >= ' ' && key <= '~' && length + 1 < sizeof ui->filter.text)
        text_format(text + length, 2, "%c", key);
    else if (keys_is_erase(key) && length)
        text[length - 1] = '\0';
    else if (action == ACTION_BACK)
        *text = '\0';
    ui->typing = action != ACTION_BACK && action != ACTION_OPEN;
}

static void quit(struct ui *ui, bool confirmed) {
    ui->quitting = confirmed || !ui_is_working(ui);
    ui->asked_to_quit = true;
    ui->message = label_of("A job is running. Press q again to cancel it and quit.");
}

static void press(struct ui *ui, int key) {
    const struct place *place = &ui->places[ui->tab][ui->depths[ui->tab]];
    const enum action action = ui->typing ? ACTION_NONE : keys_action(key);
    const bool asked = ui->asked_to_quit;
    ui->asked_to_quit = false;
    *ui->message.text = '\0';
    if (ui->typing)
        type(ui, key);
    else if (action == ACTION_QUIT || (key == '\003' && !ui_is_working(ui)))
        quit(ui, asked);
    else if (action == ACTION_CANCEL && ui_is_working(ui))
        job_cancel(ui->errands[ERRAND_WORK].job);
    else if (action == ACTION_BACK)
        ui->depths[ui->tab] -= ui->depths[ui->tab] > 0;
    else if (action >= ACTION_NEXT_TAB && action <= ACTION_TAB_HISTORY)
        ui_show_tab(ui, action == ACTION_NEXT_TAB ? (ui->tab + 1) % TAB_COUNT
                                                  : action - ACTION_TAB_DEVICES);
    else if (action == ACTION_HELP && place->view != &VIEW_HELP)
        ui_push(ui, &VIEW_HELP);
    else if (place->view->act)
        place->view->act(ui, action, place->chosen);
    frame_draw(ui, action);
}

// True if one of them has just ended.
static bool step_errands(struct ui *ui) {
    bool ended = false;
    for (struct errand *errand = ui->errands; errand < ui->errands + ERRAND_COUNT; errand++) {
        if (!errand->job || errand->done)
            continue;
        errand->done = job_step(errand->job);
        ended |= errand->done;
        if (errand != &ui->errands[ERRAND_WORK])
            continue;
        if (json_array_size(ui->notes) < MOST_NOTES)
            json_array_extend(ui->notes, errand->job->notes);
        json_array_clear(errand->job->notes);
        if (errand->done) { // both may now have more to show
            load_history(ui);
            load_devices(ui);
        }
    }
    return ended;
}

// Without a job there is no time limit, so an idle UI uses no CPU. False if the terminal is gone.
static bool wait_for_news(const struct ui *ui) {
    struct pollfd fds[1 + ERRAND_COUNT * CREW_MOST_FDS] = {{.fd = STDIN_FILENO, .events = POLLIN}};
    size_t count = 1;
    int wait_ms = -1;
    for (const struct errand *errand = ui->errands; errand < ui->errands + ERRAND_COUNT; errand++)
        if (errand->job && !errand->done) {
            const int own = job_wait_ms(errand->job);
            count += job_fds(errand->job, fds + count);
            wait_ms = wait_ms < 0 ? own : MIN(wait_ms, own);
        }
    poll(fds, count, wait_ms);
    return !(fds[0].revents & (POLLHUP | POLLERR | POLLNVAL));
}

bool ui_run(const struct request *base, struct error *err) {
    if (!terminal_open(err))
        return false;
    struct ui ui = {
        .base = base,
        .notes = json_array(),
        .places = {{{&VIEW_DEVICES, 0, -1}}, {{&VIEW_JOB, 0, -1}}, {{&VIEW_HISTORY, 0, -1}}}};
    load_devices(&ui);
    double drawn = 0;
    do {
        for (int key; !ui.quitting && (key = terminal_key()) != TERMINAL_NO_KEY;)
            press(&ui, key);
        if (step_errands(&ui) || clock_now() > drawn + 0.1) {
            frame_draw(&ui, ACTION_NONE);
            drawn = clock_now();
        }
    } while (!ui.quitting && !terminal_must_end() && wait_for_news(&ui));
    terminal_close();
    for (size_t i = 0; i < ERRAND_COUNT; i++)
        errand_release(&ui.errands[i]);
    json_decref(ui.notes);
    return true;
}
