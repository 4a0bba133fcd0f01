// Every character that is drawn and is no text. Shapes tell things apart; colour only helps.
#pragma once

#include <stdbool.h>

enum mark { MARK_DOT, MARK_A, MARK_B, MARK_BOTH, MARK_COUNT };

struct glyphs {
    const char *bar, *thin_bar, *cursor, *pointer, *cut;
    const char *rule, *upright, *corner, *x_tick, *y_tick, *branch, *marker;
    const char *marks[MARK_COUNT];
};

// Unicode if that is wanted and the locale has it; otherwise ASCII.
const struct glyphs *glyphs_choose(bool wants_unicode);
