// Which view is shown, and the actions that every view has.
#include "base/mem.h"
#include "ui/view.h"

const struct view *const VIEWS[VIEW_COUNT] = {
    &VIEW_DEVICES, &VIEW_PROPERTIES, &VIEW_TWO_DEVICES, &VIEW_DOCTOR,   &VIEW_FORM,
    &VIEW_QUEUE,   &VIEW_SUMMARY,    &VIEW_KERNELS,     &VIEW_LAYERS,   &VIEW_TIMELINE,
    &VIEW_SAMPLES, &VIEW_ROOFLINE,   &VIEW_BUILD,       &VIEW_PROGRESS, &VIEW_TRIALS,
    &VIEW_EFFECTS, &VIEW_FAILURES,   &VIEW_RUNS,        &VIEW_TREND,    &VIEW_COMPARISON,
    &VIEW_HELP};
const char *const TAB_NAMES[TAB_COUNT] = {"Devices", "Run", "Profile", "Tuning", "History"};

static size_t index_of(const struct view *view) {
    size_t index = 0;
    while (index + 1 < VIEW_COUNT && VIEWS[index] != view)
        index++;
    return index;
}

struct place *ui_place(struct ui *ui, const struct view *view) {
    return &ui->places[index_of(view)];
}

void ui_show(struct ui *ui, const struct view *view) {

    ui->view = view;
    ui->stale = true;
    if (view->tab < TAB_COUNT)
        ui->last_of_tab[view->tab] = view;
    if (view->enter)
        view->enter(ui);
}

void ui_jump(struct ui *ui, const struct view *view) {
    if (ui->trail_length == TRAIL_MOST)
        memmove(ui->trail, ui->trail + 1, --ui->trail_length * sizeof(struct view *));
    if (view != ui->view && ui->view != &VIEW_HELP)
        ui->trail[ui->trail_length++] = ui->view;
    ui_show(ui, view);
}

static const struct view *first_of(enum tab tab) {
    size_t index = 0;
    while (index + 1 < VIEW_COUNT && VIEWS[index]->tab != tab)
        index++;
    return VIEWS[index];
}

// Asking for the tab that is shown goes to its first page.
void ui_show_tab(struct ui *ui, enum tab tab) {
    ui->trail_length = 0;
    if (tab == TAB_PROFILE && ui->fresh_run)
        stored_load(ui, false, ui->fresh_run);
    if (tab == TAB_TUNING && queue_current(ui) && queue_current(ui)->relay.live)
        ui->follows_tuning = true;
    ui_show(ui,
            ui->last_of_tab[tab] && ui->view->tab != tab ? ui->last_of_tab[tab] : first_of(tab));
}

void ui_rewind(struct ui *ui, enum tab tab) {
    for (size_t i = 0; i < VIEW_COUNT; i++)
        if (VIEWS[i]->tab == tab)
            ui->places[i] = (struct place){.chosen = -1};
    ui->stale = true;
}

static void turn_page(struct ui *ui, bool forward) {
    size_t index = index_of(ui->view);
    do
        index = (index + (forward ? 1 : VIEW_COUNT - 1)) % VIEW_COUNT;
    while (VIEWS[index]->tab != ui->view->tab);
    ui_show(ui, VIEWS[index]);
}

static void go_back(struct ui *ui) {
    if (ui->trail_length)
        ui_show(ui, ui->trail[--ui->trail_length]);
    else
        ui_show(ui, first_of(ui->view->tab % TAB_COUNT));
}

static void quit(struct ui *ui, const char *answer) {
    (void)answer;
    ui->quitting = true;
}

void ui_act(struct ui *ui, enum action action) {
    scroll_prepare(ui);
    const bool in_help = ui->view == &VIEW_HELP && ui->trail_length;
    const enum tab tab = (in_help ? ui->trail[ui->trail_length - 1] : ui->view)->tab;
    if (ui->view->act && ui->view->act(ui, action, ui_place(ui, ui->view)->chosen)) {
        ui->stale = true;
    } else if (action >= ACTION_UP && action <= ACTION_BOTTOM) {
        scroll_move(ui, action);
    } else if (action == ACTION_LEFT || action == ACTION_RIGHT) {
        turn_page(ui, action == ACTION_RIGHT);
    } else if (action == ACTION_NEXT_TAB || action == ACTION_PREVIOUS_TAB) {
        ui_show_tab(ui, (tab + (action == ACTION_NEXT_TAB ? 1 : TAB_COUNT - 1)) % TAB_COUNT);
    } else if (action == ACTION_BACK || (action == ACTION_HELP && ui->view == &VIEW_HELP)) {
        go_back(ui);
    } else if (action == ACTION_HELP) {
        ui_place(ui, &VIEW_HELP)->top = 0;
        ui_jump(ui, &VIEW_HELP);
    } else if (action == ACTION_CANCEL) {
        queue_cancel(ui, queue_current(ui));
    } else if (action == ACTION_REFRESH) {
        json_array_clear(ui->bad_platforms);
        devices_load(ui);
        history_load(ui);
    } else if (action == ACTION_QUIT && queue_current(ui)) {
        prompt_open(ui,
                    (struct prompt){.question = {"A job is running. Cancel it and quit?"},
                                    .kind = PROMPT_YES_OR_NO,
                                    .accept = quit},
                    "");
    } else if (action == ACTION_QUIT) {
        ui->quitting = true;
    }
}

// A third mark takes the place of the second.
void ui_toggle_mark(int64_t marked[2], int64_t key) {
    if (key < 0)
        return;
    if (marked[0] == key) {
        marked[0] = marked[1];
        marked[1] = -1;
    } else {
        marked[marked[0] >= 0] = marked[1] == key ? -1 : key;
    }
}

bool ui_complete_marks(struct ui *ui, int64_t marked[2], int64_t chosen, const char *nouns) {
    if (marked[0] >= 0 && marked[1] < 0 && chosen != marked[0])
        marked[1] = chosen;
    if (marked[1] < 0)
        ui->message = label_of("Mark two %s with m first.", nouns);
    return marked[1] >= 0;
}
