#include "report/page.h"

#include "base/mem.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <wchar.h>

enum { FACT_COLUMNS = 12 };

static char *printable(const char *format, va_list args, bool keep_newlines) {
    char *raw = NULL;
    struct text text = {0};
    if (vasprintf(&raw, format, args) >= 0) {
        text_add_printable(&text, raw, keep_newlines);
        free(raw);
    }
    return text_take(&text);
}

size_t page_character(const char *text, size_t *columns) {
    size_t bytes = 1;
    while (((uint8_t)text[bytes] & 0xc0) == 0x80)
        bytes++;
    wchar_t wide = 0;
    const int width = bytes > 1 && mbtowc(&wide, text, bytes) > 0 ? wcwidth(wide) : 1;
    *columns = width < 0 ? 1 : (size_t)width;
    return bytes;
}

size_t page_columns(const char *text) {
    size_t total = 0;
    for (size_t columns; *text; total += columns)
        text += page_character(text, &columns);
    return total;
}

size_t page_fit(const char *text, size_t columns) {
    size_t bytes = 0;
    for (size_t width; text[bytes]; columns -= width) {
        const size_t next = page_character(text + bytes, &width);
        if (width > columns)
            break;
        bytes += next;
    }
    return bytes;
}

static struct line *add(struct page *page, char *text, enum style style) {
    for (size_t length = strlen(text); length && text[length - 1] == ' ';)
        text[--length] = '\0';
    struct line *line = MEM_PUSH(page->lines, page->count);
    *line = (struct line){.text = text, .style = style, .key = -1};
    return line;
}

void page_release(struct page *page) {
    for (size_t i = 0; i < page->count; i++)
        free(page->lines[i].text);
    free(page->lines);
    page->lines = NULL;
    page->count = 0;
}

void page_line(struct page *page, enum style style, const char *format, ...) {
    va_list args;
    va_start(args, format);
    add(page, printable(format, args, false), style);
    va_end(args);
}

void page_gap(struct page *page) {
    if (page->count && *page->lines[page->count - 1].text)
        add(page, mem_strdup(""), STYLE_PLAIN);
}

// Takes `text`. A word that is longer than a line stays whole, so that it can be copied.
static void wrap(struct page *page, enum style style, const char *lead, char *text) {
    const size_t indent = page_columns(lead), room = MAX(page->width, indent + 16) - indent;
    const char *at = text;
    do {
        size_t length = MIN(page_fit(at, room), strcspn(at, "\n"));
        if (at[length] && at[length] != '\n' && at[length] != ' ') {
            const char *blank = memrchr(at, ' ', length);
            length =
                blank && blank > at ? (size_t)(blank - at) : length + strcspn(at + length, " \n");
        }
        struct text line = {0};
        text_addf(&line, "%*s", at == text ? 0 : (int)indent, "");
        text_add_printable(&line, at == text ? lead : "", false);
        text_add_bytes(&line, at, length);
        add(page, text_take(&line), style);
        at += length + (at[length] != '\0');
    } while (*at);
    free(text);
}

void page_wrap(struct page *page, enum style style, const char *lead, const char *format, ...) {
    va_list args;
    va_start(args, format);
    wrap(page, style, lead, printable(format, args, true));
    va_end(args);
}

void page_fact(struct page *page, const char *name, const char *format, ...) {
    va_list args;
    va_start(args, format);
    wrap(page, STYLE_PLAIN, label_of("  %-*s", FACT_COLUMNS, name).text,
         printable(format, args, false));
    va_end(args);
}

void page_params(struct page *page, const char *name, const json_t *params) {
    struct text text = {0};
    field_describe(&text, params);
    page_fact(page, name, "%s", text_get(&text));
    text_free(&text);
}

struct bar page_bar(const struct page *page, double share, size_t columns) {
    const double length = fmin(fmax(share, 0), 1) * (double)columns;
    struct text text = {0};
    for (size_t i = 0; i < (size_t)lround(length); i++)
        text_add(&text, page->glyphs->bar);
    struct bar bar;
    TEXT_COPY(bar.text, text.length ? text.data : length > 0 ? page->glyphs->thin_bar : "");
    text_free(&text);
    return bar;
}

size_t page_bar_room(const struct page *page, size_t taken) {
    enum { FEWEST = 8, USUAL = 16, MOST = 80 };
    return MIN(MAX(page->width, taken + FEWEST) - taken, page->height ? MOST : USUAL);
}

struct table table_start(const char *layout) {
    struct table table = {.layout = mem_alloc(TABLE_MOST_COLUMNS, 1)};
    table_row(&table, STYLE_DIM, -1);
    for (const char *at = layout;; at += strcspn(at, "|") + 1) {
        table.layout[table.columns++] = *at;
        at += *at == '>' || *at == '~';
        table_cell(&table, "%.*s", (int)strcspn(at, "|"), at);
        if (!strchr(at, '|'))
            return table;
    }
}

void table_row(struct table *table, enum style style, int64_t key) {
    while (table->cell_count < table->row_count * table->columns)
        *MEM_PUSH(table->cells, table->cell_count) = mem_strdup("");
    *MEM_PUSH(table->rows, table->row_count) = (struct line){.style = style, .key = key};
}

void table_cell(struct table *table, const char *format, ...) {
    va_list args;
    va_start(args, format);
    char *cell = printable(format, args, false);
    va_end(args);
    *MEM_PUSH(table->cells, table->cell_count) = cell;
}

// A column without any content takes no room; then the widest that may be cut give way.
static void measure(const struct table *table, size_t room, size_t *widths) {
    size_t total = 0;
    for (size_t column = 0; column < table->columns; column++) {
        for (size_t i = table->columns + column; i < table->cell_count; i += table->columns)
            widths[column] = MAX(widths[column], page_columns(table->cells[i]));
        widths[column] =
            widths[column] ? MAX(widths[column], page_columns(table->cells[column])) : 0;
        total += widths[column] ? widths[column] + 2 : 0;
    }
    for (; total > room + 2; total--) {
        size_t *widest = NULL;
        for (size_t column = 0; column < table->columns; column++)
            if (table->layout[column] == '~' && widths[column] > 6 &&
                (!widest || widths[column] > *widest))
                widest = &widths[column];
        if (!widest)
            return;
        --*widest;
    }
}

// Names tend to differ in their ends, so a cell that is too wide loses a part of its middle.
static void add_cut(struct text *line, const char *cell, size_t width, const char *sign) {
    const size_t own = page_columns(cell), tail = width / 3;
    text_add_bytes(line, cell, page_fit(cell, own > width ? width - 1 - tail : width));
    if (own <= width)
        return;
    const char *end = cell + page_fit(cell, own - tail);
    size_t columns;
    while (page_columns(end) > tail)
        end += page_character(end, &columns);
    text_addf(line, "%s%s", sign, end);
}

void table_end(struct table *table, struct page *page) {
    size_t widths[TABLE_MOST_COLUMNS] = {0};
    measure(table, page->width, widths);
    for (size_t row = 0; table->row_count > 1 && row < table->row_count; row++) {
        struct text line = {0};
        for (size_t column = 0;
             column < table->columns && row * table->columns + column < table->cell_count;
             column++) {
            const char *cell = table->cells[row * table->columns + column];
            const size_t width = widths[column], own = page_columns(cell),
                         before = page_columns(text_get(&line));
            if (!width)
                continue;
            text_addf(&line, "%*s", table->layout[column] == '>' ? (int)(width - own) : 0, "");
            add_cut(&line, cell, width, page->glyphs->cut);
            text_addf(&line, "%*s", (int)(before + width + 2 - page_columns(line.data)), "");
        }
        struct line *added = add(page, text_take(&line), table->rows[row].style);
        added->key = table->rows[row].key;
        added->sticks = row == 0;
    }
    for (size_t i = 0; i < table->cell_count; i++)
        free(table->cells[i]);
    free(table->cells);
    free(table->rows);
    free(table->layout);
}
