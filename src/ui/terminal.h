// The terminal. This module owns it, and restores it on every way out.
#pragma once

#include "report/page.h"

struct glyphs {
    const char *bar, *rule, *cursor;
};

enum { TERMINAL_NO_KEY = -1 };

bool terminal_open(struct error *err);
void terminal_close(void);
const struct glyphs *terminal_glyphs(void);
bool terminal_must_end(void); // after SIGTERM or a hang-up

size_t terminal_rows(void);
size_t terminal_columns(void);
int terminal_key(void); // never waits

void terminal_begin_frame(bool from_scratch);
// Cut at the right edge. Gives the column after the text.
size_t terminal_put(size_t row, size_t column, const char *text, enum style style, bool reversed);
void terminal_end_frame(void);
