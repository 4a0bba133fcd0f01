#include "ui/view.h"

static void add_keys(struct page *page, const char *title, const bool *wanted) {
    page_gap(page);
    page_line(page, STYLE_HEADING, "%s", title);
    for (enum action action = ACTION_UP; action < ACTION_COUNT; action++)
        if (wanted[action])
            page_wrap(page, STYLE_PLAIN, label_of("  %-14s", BINDINGS[action].shown).text, "%s",
                      BINDINGS[action].help);
}

static void add_tab(struct page *page, enum tab tab) {
    bool wanted[ACTION_COUNT] = {false};
    for (size_t i = 0; i < VIEW_COUNT; i++)
        for (const enum action *action = VIEWS[i]->actions;
             VIEWS[i]->tab == tab && action && *action; action++)
            wanted[*action] = true;
    add_keys(page, label_of("In %s", TAB_NAMES[tab]).text, wanted);
}

// The tab that the user came from is first.
static void render(struct ui *ui, struct page *page) {
    const enum tab own = ui->trail_length ? ui->trail[ui->trail_length - 1]->tab : TAB_DEVICES;
    bool everywhere[ACTION_COUNT] = {false};
    for (enum action action = ACTION_UP; action <= ACTION_QUIT; action++)
        everywhere[action] = true;
    add_tab(page, own);
    add_keys(page, "Everywhere", everywhere);
    for (enum tab tab = 0; tab < TAB_COUNT; tab++)
        if (tab != own)
            add_tab(page, tab);
}

const struct view VIEW_HELP = {.tab = TAB_COUNT, .name = "Keys", .render = render};
