// The loop: waits for keys and for the jobs' descriptors, and draws when either has news.
#include "ui/ui.h"

#include "base/clock.h"
#include "base/mem.h"
#include "ui/terminal.h"
#include "ui/view.h"

enum { WHEEL_LINES = 3, PARTING_SECONDS = 10 }; // for a cancelled job to store what it has
static const double TICK_SECONDS = 0.2;         // between frames that only show progress

// True if one of them has just ended.
static bool step_errands(struct ui *ui) {
    bool ended = queue_step(ui);
    for (size_t i = 0; i < ERRAND_COUNT; i++)
        ended |= errand_step(ui, &ui->errands[i]);
    return ended;
}

// A click chooses a line, and opens one that was chosen already.
static void click(struct ui *ui, struct input input) {
    for (const struct hotspot *spot = ui->hotspots; spot < ui->hotspots + ui->hotspot_count;
         spot++) {
        if (input.row != spot->row || input.column < spot->from || input.column >= spot->to)
            continue;
        if (spot->view)
            ui_show(ui, spot->view);
        else
            ui_act(ui, spot->action);
        return;
    }
    scroll_prepare(ui);
    struct place *place = ui_place(ui, ui->view);
    const size_t row = input.row - FRAME_HEADER_ROWS;
    const bool on_page = row < ui->page_rows && place->top + row < ui->page.count &&
                         input.column <= ui->page.width + 2;
    const int64_t key = on_page ? ui->page.lines[place->top + row].key : -1;
    if (key >= 0 && key == place->chosen)
        ui_act(ui, keys_action('\n', ui->view->actions));
    else if (key >= 0)
        place->chosen = key;
}

// True if the whole screen must be drawn anew.
static bool take(struct ui *ui, struct input input) {
    const enum action action = keys_action(input.key, ui->view->actions);
    ui->stale |= input.kind == INPUT_RESIZE;
    if (input.kind == INPUT_RESIZE)
        return true;
    *ui->message.text = '\0';
    if (*ui->prompt.question.text) {
        if (input.kind == INPUT_KEY)
            prompt_press(ui, input.key);
        ui->stale = true;
    } else if (input.kind == INPUT_CLICK) {
        click(ui, input);
    } else if (input.kind != INPUT_KEY) {
        for (size_t i = 0; i < WHEEL_LINES; i++)
            ui_act(ui, input.kind == INPUT_WHEEL_UP ? ACTION_UP : ACTION_DOWN);
    } else if (action == ACTION_TAB) {
        ui_show_tab(ui, (enum tab)(input.key - '1'));
    } else {
        ui_act(ui, input.key == '\003' && !queue_current(ui) ? ACTION_QUIT : action);
    }
    ui->stale |= ui->view->shows_choice;
    return action == ACTION_REFRESH;
}

// Without a job there is no time limit, so an idle UI uses no CPU.
static bool wait_for_news(const struct ui *ui) {
    struct pollfd fds[1 + ERRAND_COUNT + 1];
    size_t count = 1;
    int wait_ms = -1;
    for (size_t i = 0; i <= ERRAND_COUNT; i++) {
        const struct errand *errand = i < ERRAND_COUNT ? &ui->errands[i] : queue_current(ui);
        if (!errand || !errand->words || errand->done)
            continue;
        if (errand->started)
            fds[count++] = (struct pollfd){.fd = errand->relay.fd, .events = POLLIN};
        wait_ms = errand->eager || !errand->started || !wait_ms ? 0 : (int)(TICK_SECONDS * 1e3);
    }
    return terminal_wait(fds, count, wait_ms);
}

static void loop(struct ui *ui) {
    double drawn = 0;
    do {
        for (struct input input; !ui->quitting && (input = terminal_input()).kind;)
            frame_draw(ui, take(ui, input));
        const bool ended = step_errands(ui);
        if (ended || clock_now() > drawn + TICK_SECONDS) {
            ui->stale |= ended || (ui->view->ticks && (queue_current(ui) || !ui->devices));
            frame_draw(ui, false);
            drawn = clock_now();
        }
        relay_reap(0);
    } while (!ui->quitting && wait_for_news(ui));
}

bool ui_run(const struct request *base, struct error *err) {
    if (!terminal_open(err))
        return false;
    struct ui *ui = mem_alloc(1, sizeof *ui);
    *ui = (struct ui){.base = base,
                      .bad_platforms = json_array(),
                      .marked_devices = {-1, -1},
                      .marked_runs = {-1, -1},
                      .form = {.ticked = json_object(), .values = json_object()},
                      .wanted_row = -1,
                      .run_order = {"newest"},
                      .export_format = {"json"}};
    for (size_t i = 0; i < VIEW_COUNT; i++)
        ui->places[i].chosen = -1;
    devices_load(ui);
    ui_show(ui, &VIEW_DEVICES);
    frame_draw(ui, false);
    loop(ui);
    terminal_close();
    queue_release(ui);
    for (size_t i = 0; i < ERRAND_COUNT; i++)
        errand_release(&ui->errands[i]);
    relay_reap(PARTING_SECONDS);
    page_release(&ui->page);
    json_t *owned[] = {ui->devices, ui->runs, ui->bad_platforms, ui->form.ticked, ui->form.values};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        json_decref(owned[i]);
    free(ui);
    return true;
}
