// What stands around every view: the tabs, the scrolled page and the footer.
#include "base/mem.h"
#include "ui/terminal.h"
#include "ui/view.h"

enum { HEADER_ROWS = 2, FOOTER_ROWS = 1, MARGIN = 2 };

static size_t line_of(const struct page *page, int64_t key) {
    size_t line = 0;
    while (line < page->count && (key < 0 || page->lines[line].key != key))
        line++;
    return line;
}

// The choosable line at or beyond `target` in the direction of travel, else the last before it.
static size_t nearest_choice(const struct page *page, size_t from, size_t target, bool down) {
    size_t found = from;
    for (size_t line = from; down ? line < page->count : line != SIZE_MAX;
         line = down ? line + 1 : line - 1) {
        found = page->lines[line].key >= 0 ? line : found;
        if (found == line && (down ? line >= target : line <= target))
            break;
    }
    return found;
}

static void move(struct place *place, const struct page *page, enum action action, size_t rows) {
    const bool down =
        action == ACTION_DOWN || action == ACTION_PAGE_DOWN || action == ACTION_BOTTOM;
    const size_t step = action == ACTION_UP || action == ACTION_DOWN             ? 1
                        : action == ACTION_PAGE_UP || action == ACTION_PAGE_DOWN ? rows
                        : action == ACTION_TOP || action == ACTION_BOTTOM        ? page->count
                                                                                 : 0;
    size_t line = line_of(page, place->chosen);
    for (size_t i = page->count; line == page->count && i-- > 0;)
        place->chosen = page->lines[i].key >= 0 ? page->lines[i].key : place->chosen;
    line = line_of(page, place->chosen);
    const size_t next =
        line < page->count && step
            ? nearest_choice(page, line, down ? line + step : line - MIN(line, step), down)
            : line;
    // Past the last choice the page itself scrolls, so that what follows can be read.
    if (next == line || step > 1)
        place->top = down ? place->top + step : place->top - MIN(place->top, step);
    place->chosen = next < page->count ? page->lines[next].key : -1;
    if (next != line)
        place->top = MAX(MIN(place->top, next), MAX(next + 1, rows) - rows);
    place->top = MIN(place->top, MAX(page->count, rows) - rows);
}

static void draw_header(const struct ui *ui, const struct place *place, const struct page *page,
                        size_t rows) {
    static const char *const TABS[] = {"Devices", "Job", "History"};
    size_t column = terminal_put(0, 0, " clscope  ", STYLE_HEADING, false);
    for (size_t tab = 0; tab < TAB_COUNT; tab++)
        column =
            terminal_put(0, column + 1,
                         label_of(tab == ui->tab ? "[%zu %s%s]" : " %zu %s%s ", tab + 1, TABS[tab],
                                  tab == TAB_JOB && ui_is_working(ui) ? ": running" : "")
                             .text,
                         STYLE_PLAIN, tab == ui->tab);
    for (column = 0; column < terminal_columns(); column++)
        terminal_put(1, column, terminal_glyphs()->rule, STYLE_DIM, false);
    terminal_put(1, 1, label_of(" %s ", place->view->title).text, STYLE_HEADING, false);
    const struct label position = label_of(" %zu-%zu of %zu ", place->top + 1,
                                           MIN(place->top + rows, page->count), page->count);
    if (page->count > rows && terminal_columns() > 50)
        terminal_put(1, terminal_columns() - strlen(position.text) - 1, position.text, STYLE_DIM,
                     false);
}

static size_t draw_hint(size_t row, size_t column, enum action action) {
    column = terminal_put(row, column, BINDINGS[action].shown, STYLE_HEADING, false);
    return terminal_put(row, column + 1, BINDINGS[action].word, STYLE_PLAIN, false) + 2;
}

static void draw_footer(const struct ui *ui, const struct place *place) {
    const size_t row = terminal_rows() - 1;
    if (ui->typing || *ui->message.text) {
        struct page prompt = {0};
        page_line(&prompt, STYLE_PLAIN, ui->typing ? "Filter: %s_" : "%s",
                  ui->typing ? ui->filter.text : ui->message.text);
        terminal_put(row, 1, prompt.lines[0].text, STYLE_HEADING, false);
        page_release(&prompt);
        return;
    }
    size_t column = place->chosen >= 0 ? draw_hint(row, 1, ACTION_OPEN) : 1;
    for (const enum action *action = place->view->actions; action && *action; action++)
        column = draw_hint(row, column, *action);
    if (ui_is_working(ui))
        column = draw_hint(row, column, ACTION_CANCEL);
    if (ui->depths[ui->tab])
        column = draw_hint(row, column, ACTION_BACK);
    draw_hint(row, draw_hint(row, column, ACTION_HELP), ACTION_QUIT);
}

void frame_draw(struct ui *ui, enum action action) {
    struct place *place = &ui->places[ui->tab][ui->depths[ui->tab]];
    struct page page = {.width = MAX(terminal_columns(), MARGIN + 1) - MARGIN,
                        .bar = terminal_glyphs()->bar};
    const size_t rows =
        MAX(terminal_rows(), HEADER_ROWS + FOOTER_ROWS + 1) - HEADER_ROWS - FOOTER_ROWS;
    place->view->render(ui, &page);
    move(place, &page, action, rows);

    terminal_begin_frame(action == ACTION_REDRAW);
    draw_header(ui, place, &page, rows);
    for (size_t row = 0; row < rows && place->top + row < page.count; row++) {
        const struct line *line = &page.lines[place->top + row];
        const bool chosen = line->key >= 0 && line->key == place->chosen;
        terminal_put(HEADER_ROWS + row, 0, chosen ? terminal_glyphs()->cursor : "", STYLE_HEADING,
                     false);
        terminal_put(HEADER_ROWS + row, MARGIN, line->text, line->style, chosen);
    }
    draw_footer(ui, place);
    terminal_end_frame();
    page_release(&page);
}
