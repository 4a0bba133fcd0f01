#include "ui/keys.h"

#include <curses.h>

#define CONTROL(letter) ((letter) - 'A' + 1)

const struct binding BINDINGS[ACTION_COUNT] = {
    [ACTION_UP] = {{KEY_UP, 'k'}, "Up, k", NULL, "Move up"},
    [ACTION_DOWN] = {{KEY_DOWN, 'j'}, "Down, j", NULL, "Move down"},
    [ACTION_PAGE_UP] = {{KEY_PPAGE}, "PgUp", NULL, "Move up a screen"},
    [ACTION_PAGE_DOWN] = {{KEY_NPAGE, ' '}, "PgDn, Space", NULL, "Move down a screen"},
    [ACTION_TOP] = {{KEY_HOME, 'g'}, "Home, g", NULL, "Go to the top"},
    [ACTION_BOTTOM] = {{KEY_END, 'G'}, "End, G", NULL, "Go to the end"},
    [ACTION_OPEN] = {{'\n', '\r', KEY_ENTER}, "Enter", "open", "Open or start what is chosen"},
    [ACTION_BACK] = {{CONTROL('['), KEY_LEFT}, "Esc", "back", "Go back"},
    [ACTION_NEXT_TAB] = {{'\t'}, "Tab", NULL, "Go to the next view"},
    [ACTION_TAB_DEVICES] = {{'1'}, "1", NULL, "Go to the devices"},
    [ACTION_TAB_JOB] = {{'2'}, "2", NULL, "Go to the job in hand, or the last one"},
    [ACTION_TAB_HISTORY] = {{'3'}, "3", NULL, "Go to the history"},
    [ACTION_RUN] = {{'r'}, "r", "run", "Run workloads on the chosen device"},
    [ACTION_TUNE] = {{'t'}, "t", "tune", "Tune workloads on the chosen device"},
    [ACTION_DOCTOR] = {{'d'}, "d", "doctor", "Check the installation and the devices"},
    [ACTION_CANCEL] = {{'c', CONTROL('C')}, "c", "cancel", "Cancel the job; finished work is kept"},
    [ACTION_FILTER] = {{'/'}, "/", "filter", "Show only the properties that match"},
    [ACTION_REDRAW] = {{CONTROL('L')}, "Ctrl-L", NULL, "Draw the screen again"},
    [ACTION_HELP] = {{'?', KEY_F(1)}, "?", "help", "Show this help"},
    [ACTION_QUIT] = {{'q'}, "q", "quit", "Quit; during a job, press it twice"},
};

enum action keys_action(int key) {
    for (enum action action = ACTION_UP; key && action < ACTION_COUNT; action++)
        for (size_t i = 0; i < 3; i++)
            if (BINDINGS[action].keys[i] == key)
                return action;
    return ACTION_NONE;
}

bool keys_is_erase(int key) {
    return key == KEY_BACKSPACE || key == 127 || key == '\b';
}
