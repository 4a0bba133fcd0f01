// Lines of text for people, laid out for a width. The command line prints a page, and the UI
// scrolls it. Whatever goes in comes out printable.
#pragma once

#include "model/field.h"
#include "report/glyphs.h"

enum style { STYLE_PLAIN, STYLE_HEADING, STYLE_DIM, STYLE_GOOD, STYLE_WARN, STYLE_BAD };

struct line {
    char *text;
    enum style style;
    bool sticks; // a table's heading, which stays in view while its rows scroll
    int64_t key; // what the line stands for, where it can be chosen; otherwise -1
};

struct page {
    size_t width;
    size_t height; // of the screen that it will be on, or 0
    const struct glyphs *glyphs;
    struct line *lines;
    size_t count;
};

void page_release(struct page *page);
void page_line(struct page *page, enum style style, const char *format, ...) PRINTF_LIKE(3, 4);
void page_gap(struct page *page); // one blank line, except at the top
// `lead`, then the text, wrapped under its own start.
void page_wrap(struct page *page, enum style style, const char *lead, const char *format, ...)
    PRINTF_LIKE(4, 5);
void page_fact(struct page *page, const char *name, const char *format, ...) PRINTF_LIKE(3, 4);
void page_params(struct page *page, const char *name, const json_t *params);

struct bar {
    char text[4 * 100];
};
struct bar page_bar(const struct page *page, double share, size_t columns);
size_t page_bar_room(const struct page *page, size_t taken); // for a bar beside so many columns
size_t page_character(const char *text, size_t *columns); // the bytes and the columns of the first
size_t page_columns(const char *text);
size_t page_fit(const char *text, size_t columns); // how many bytes of it fit

enum { TABLE_MOST_COLUMNS = 12 };

struct table {
    char *layout;
    size_t columns;
    char **cells;
    size_t cell_count;
    struct line *rows; // without text
    size_t row_count;
};

// `layout` is the headings between "|". One that starts with ">" aligns right, and one that starts
// with "~" may be cut to make the table fit.
struct table table_start(const char *layout);
void table_row(struct table *table, enum style style, int64_t key);
void table_cell(struct table *table, const char *format, ...) PRINTF_LIKE(2, 3);
void table_end(struct table *table, struct page *page);
