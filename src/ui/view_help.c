#include "ui/view.h"

static void render(struct ui *ui, struct page *page) {
    (void)ui;
    struct table table = table_start("Key|~Does");
    for (enum action action = ACTION_UP; action < ACTION_COUNT; action++) {
        table_row(&table, STYLE_PLAIN, -1);
        table_cell(&table, "%s", BINDINGS[action].shown);
        table_cell(&table, "%s", BINDINGS[action].help);
    }
    table_end(&table, page);
}

const struct view VIEW_HELP = {"Keys", NULL, render, NULL};
