// A question in the footer: a line to type, or yes or no.
#pragma once

#include "base/text.h"

struct ui;

struct prompt {
    struct label question; // "" while nothing is asked
    char text[1024];
    enum { PROMPT_TEXT, PROMPT_PATH, PROMPT_YES_OR_NO } kind;
    const char *choices; // words for Tab to go through; optional
    void (*accept)(struct ui *ui, const char *text);
    bool as_typed;       // accept after every change, and with "" if it is abandoned
    struct label offers; // what Tab found
};

void prompt_open(struct ui *ui, struct prompt prompt, const char *text);
void prompt_press(struct ui *ui, int key);
// The word after `word` in a list separated by spaces: the first after an unknown one, "" after the
// last.
struct label prompt_next_word(const char *words, const char *word);
