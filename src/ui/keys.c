#include "ui/keys.h"

#include <curses.h>

#define CONTROL(letter) ((letter) - 'A' + 1)
#define ENTER '\n', '\r', KEY_ENTER
#define ESCAPE CONTROL('[')

const struct binding BINDINGS[ACTION_COUNT] = {
    [ACTION_UP] = {{KEY_UP, 'k'}, "Up, k", NULL, "Move up; so does the wheel"},
    [ACTION_DOWN] = {{KEY_DOWN, 'j'}, "Down, j", NULL, "Move down"},
    [ACTION_PAGE_UP] = {{KEY_PPAGE}, "PgUp", NULL, "Move up a screen"},
    [ACTION_PAGE_DOWN] = {{KEY_NPAGE}, "PgDn", NULL, "Move down a screen"},
    [ACTION_TOP] = {{KEY_HOME, 'g'}, "Home, g", NULL, "Go to the top"},
    [ACTION_BOTTOM] = {{KEY_END, 'G'}, "End, G", NULL, "Go to the end"},
    [ACTION_LEFT] = {{KEY_LEFT, 'h'}, "Left, h", NULL, "Go to the page before, in this view"},
    [ACTION_RIGHT] = {{KEY_RIGHT, 'l'},
                      "Right, l",
                      "next page",
                      "Go to the next page of this view"},
    [ACTION_NEXT_TAB] = {{'\t'}, "Tab", NULL, "Go to the next view"},
    [ACTION_PREVIOUS_TAB] = {{KEY_BTAB}, "Shift-Tab", NULL, "Go to the view before"},
    [ACTION_TAB] = {{'1', '2', '3', '4', '5'}, "1 to 5", NULL, "Go to that view; a click does too"},
    [ACTION_BACK] = {{ESCAPE}, "Esc", "back", "Clear the filter, or go back"},
    [ACTION_CANCEL] = {{'x', CONTROL('C')},
                       "x, Ctrl-C",
                       "cancel",
                       "Cancel the job; finished work is kept"},
    [ACTION_REFRESH] = {{CONTROL('L')},
                        "Ctrl-L",
                        NULL,
                        "Read the devices and the history again, and redraw"},
    [ACTION_SUSPEND] = {{0},
                        "Ctrl-Z",
                        NULL,
                        "Suspend; `fg` returns"}, // the terminal sends it as a signal
    [ACTION_HELP] = {{'?', KEY_F(1)}, "?, F1", "help", "Show this help"},
    [ACTION_QUIT] = {{'q'}, "q", "quit", "Quit; asks first during a job"},
    [ACTION_OPEN] = {{ENTER}, "Enter", "open", "Open what is chosen; so does a second click"},
    [ACTION_FILTER] = {{'/'}, "/", "filter", "Show only what matches"},
    [ACTION_MARK] = {{'m', ' '}, "m, Space", "mark", "Mark as A or B, to compare"},
    [ACTION_COMPARE] = {{'c'},
                        "c",
                        "compare",
                        "Compare the marked two, or the marked one with the chosen"},
    [ACTION_SORT] = {{'s'}, "s", "sort", "Change the order"},
    [ACTION_RUN] = {{'r'}, "r", "run", "Run workloads on the chosen device"},
    [ACTION_TUNE] = {{'t'}, "t", "tune", "Tune workloads on the chosen device"},
    [ACTION_DOCTOR] = {{'d'}, "d", "doctor", "Check the installation and the devices"},
    [ACTION_DIFFERENCES] = {{'o'}, "o", "only differences", "Hide or show what is the same"},
    [ACTION_CHANGE] = {{ENTER, ' '},
                       "Enter, Space",
                       "change",
                       "Tick, change or type; Tab completes a path"},
    [ACTION_CLEAR] = {{KEY_DC, KEY_BACKSPACE, 127},
                      "Del",
                      "clear",
                      "Put an option back to its default"},
    [ACTION_START] = {{'r'}, "r", "start", "Add the command to the queue"},
    [ACTION_ZOOM_IN] = {{'+', '='}, "+", "zoom in", "Zoom in on the chosen command"},
    [ACTION_ZOOM_OUT] = {{'-'}, "-", "out", "Zoom out"},
    [ACTION_EARLIER] = {{'<', ','}, "<", "earlier", "Pan to earlier"},
    [ACTION_LATER] = {{'>', '.'}, ">", "later", "Pan to later"},
    [ACTION_RESUME] = {{'r'}, "r", "resume", "Go on with this tuning"},
    [ACTION_TAG] = {{'t'}, "t", "tag", "Name the chosen run"},
    [ACTION_DELETE] = {{'d', KEY_DC}, "d, Del", "delete", "Delete the chosen run, after asking"},
    [ACTION_EXPORT] = {{'e'}, "e", "export", "Write the run to a file"},
};

static bool is_bound(enum action action, int key) {
    for (size_t i = 0; key && i < KEYS_PER_ACTION; i++)
        if (BINDINGS[action].keys[i] == key)
            return true;
    return false;
}

enum action keys_action(int key, const enum action *own) {
    for (; own && *own; own++)
        if (is_bound(*own, key))
            return *own;
    for (enum action action = ACTION_UP; action <= ACTION_QUIT; action++)
        if (is_bound(action, key))
            return action;
    return ACTION_NONE;
}

enum edit keys_edit(int key) {
    if (is_bound(ACTION_OPEN, key))
        return EDIT_ACCEPT;
    switch (key) {
    case KEY_BACKSPACE:
    case '\b':
    case 127:
        return EDIT_ERASE;
    case CONTROL('W'):
        return EDIT_ERASE_WORD;
    case CONTROL('U'):
        return EDIT_ERASE_ALL;
    case '\t':
        return EDIT_COMPLETE;
    case ESCAPE:
    case CONTROL('C'):
        return EDIT_ABANDON;
    default:
        return key >= ' ' && key <= 0xff ? EDIT_TYPE : EDIT_NONE;
    }
}
