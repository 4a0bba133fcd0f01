// Keys name actions. The footer and the help are made from the same table.
#pragma once

#include <stdbool.h>

enum action {
    ACTION_NONE,
    ACTION_UP,
    ACTION_DOWN,
    ACTION_PAGE_UP,
    ACTION_PAGE_DOWN,
    ACTION_TOP,
    ACTION_BOTTOM,
    ACTION_OPEN,
    ACTION_BACK,
    ACTION_NEXT_TAB,
    ACTION_TAB_DEVICES,
    ACTION_TAB_JOB,
    ACTION_TAB_HISTORY,
    ACTION_RUN,
    ACTION_TUNE,
    ACTION_DOCTOR,
    ACTION_CANCEL,
    ACTION_FILTER,
    ACTION_REDRAW,
    ACTION_HELP,
    ACTION_QUIT,
    ACTION_COUNT,
};

struct binding {
    int keys[3];
    const char *shown, *word, *help; // `word` is for the footer
};

extern const struct binding BINDINGS[ACTION_COUNT];

enum action keys_action(int key);
bool keys_is_erase(int key);
