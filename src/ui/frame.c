// What stands around every view: the tabs, its pages, the pane beside or below, and the footer.
#include "base/mem.h"
#include "ui/terminal.h"
#include "ui/view.h"

enum { MARGIN = 2, WIDE_COLUMNS = 140, ROWS_FOR_A_PANE = 14 };

static size_t body_rows(void) {
    return MAX(terminal_rows(), FRAME_HEADER_ROWS + 2) - FRAME_HEADER_ROWS - 1;
}

static size_t columns_beside(const struct view *view) {
    return view->aside && terminal_columns() >= WIDE_COLUMNS ? terminal_columns() * 3 / 8 : 0;
}

// With the rule above it.
static size_t rows_below(const struct view *view) {
    return view->aside_rows && !columns_beside(view) && body_rows() >= ROWS_FOR_A_PANE
               ? MAX(view->aside_rows, body_rows() / 5) + 1
               : 0;
}

void frame_lay_out(struct ui *ui) {
    ui->page_rows = ui->page.height = body_rows() - rows_below(ui->view);
    ui->page.width = MAX(terminal_columns() - columns_beside(ui->view), MARGIN + 2) - MARGIN - 1;
    ui->page.glyphs = glyphs_choose(true);
}

static size_t put(size_t row, size_t column, const char *text, enum style style, bool reversed) {
    return terminal_put(row, column, SIZE_MAX, text, style, reversed);
}

static void put_right(size_t row, size_t taken, const char *text, enum style style) {
    if (taken + page_columns(text) + 1 < terminal_columns())
        put(row, terminal_columns() - page_columns(text) - 1, text, style, false);
}

static void add_hotspot(struct ui *ui, struct hotspot hotspot) {
    if (ui->hotspot_count < HOTSPOTS_MOST)
        ui->hotspots[ui->hotspot_count++] = hotspot;
}

static void draw_rule(const struct ui *ui, size_t row) {
    for (size_t column = 0; column < terminal_columns(); column++)
        put(row, column, ui->page.glyphs->rule, STYLE_DIM, false);
}

static void draw_tabs(struct ui *ui) {
    size_t column = put(0, 0, " clscope ", STYLE_HEADING, false);
    for (size_t i = 0; i + 1 < VIEW_COUNT; i++) {
        const enum tab tab = VIEWS[i]->tab;
        if (i && VIEWS[i - 1]->tab == tab)
            continue;
        const size_t from = column;
        column = put(
            0, column,
            label_of(tab == ui->view->tab ? "[%u %s]" : " %u %s ", tab + 1, TAB_NAMES[tab]).text,
            STYLE_PLAIN, tab == ui->view->tab);
        add_hotspot(ui, (struct hotspot){0, from, column,
                                         ui->last_of_tab[tab] ? ui->last_of_tab[tab] : VIEWS[i],
                                         ACTION_NONE});
    }
    const struct errand *work = queue_current(ui);
    if (work && work->started)
        put_right(0, column,
                  label_of("working: %.0f%%", 100 * report_share(&work->relay.progress)).text,
                  STYLE_GOOD);
}

static void draw_pages(struct ui *ui) {
    const struct place *place = ui_place(ui, ui->view);
    size_t column = 1;
    draw_rule(ui, 1);
    for (size_t i = 0; i < VIEW_COUNT; i++) {
        if (VIEWS[i]->tab != ui->view->tab)
            continue;
        const size_t from = column;
        const bool shown = VIEWS[i] == ui->view;
        column = put(1, column, label_of(shown ? "[%s]" : " %s ", VIEWS[i]->name).text,
                     shown ? STYLE_HEADING : STYLE_PLAIN, false);
        add_hotspot(ui, (struct hotspot){1, from, column, VIEWS[i], ACTION_NONE});
    }
    if (ui->page.count > ui->page_rows && ui->view->position)
        put_right(1, column, label_of(" %s ", ui->view->position(ui).text).text, STYLE_DIM);
    else if (ui->page.count > ui->page_rows)
        put_right(1, column,
                  label_of(" %zu%% ",
                           100 * MIN(place->top + ui->page_rows, ui->page.count) / ui->page.count)
                      .text,
                  STYLE_DIM);
}

// The heading of the table that the line is in, or the line itself.
static const struct line *heading_of(const struct page *page, const struct line *line) {
    const struct line *at = line;
    while (at > page->lines && !at->sticks && *at->text)
        at--;
    return at->sticks && line + 1 < page->lines + page->count && *line[1].text ? at : line;
}

static void draw_page(struct ui *ui) {
    const struct place *place = ui_place(ui, ui->view);
    const struct page *page = &ui->page;
    for (size_t row = 0; row < ui->page_rows && place->top + row < page->count; row++) {
        const struct line *line = &page->lines[place->top + row];
        line = row || ui->page_rows < 2 ? line : heading_of(page, line);
        const bool chosen = line->key >= 0 && line->key == place->chosen;
        put(FRAME_HEADER_ROWS + row, 0, chosen ? page->glyphs->cursor : "", STYLE_HEADING, false);
        size_t column = terminal_put(FRAME_HEADER_ROWS + row, MARGIN, MARGIN + page->width + 1,
                                     line->text, line->style, chosen);
        while (chosen && column < MARGIN + page->width)
            column = put(FRAME_HEADER_ROWS + row, column, " ", STYLE_PLAIN, true);
    }
}

static void draw_aside(struct ui *ui) {
    const size_t beside = columns_beside(ui->view), below = rows_below(ui->view);
    if (!beside && !below)
        return;
    const size_t left = beside ? terminal_columns() - beside : 0,
                 top = FRAME_HEADER_ROWS + (beside ? 0 : ui->page_rows + 1);
    struct page pane = {.width = beside ? beside - MARGIN - 1 : ui->page.width,
                        .height = beside ? body_rows() : below - 1,
                        .glyphs = ui->page.glyphs};
    ui->view->aside(ui, &pane, ui_place(ui, ui->view)->chosen);
    if (below)
        draw_rule(ui, top - 1);
    for (size_t row = 0; row < pane.height; row++) {
        put(top + row, left, beside ? pane.glyphs->upright : "", STYLE_DIM, false);
        if (row < pane.count)
            put(top + row, left + MARGIN, pane.lines[row].text, pane.lines[row].style, false);
    }
    page_release(&pane);
}

static struct label hint_key(enum action action) {
    return label_of("%.*s", (int)strcspn(BINDINGS[action].shown, ","), BINDINGS[action].shown);
}

// Unless it would pass the column `end`.
static size_t draw_hint(struct ui *ui, size_t column, size_t end, enum action action) {
    const size_t row = terminal_rows() - 1,
                 to = column + strlen(hint_key(action).text) + 1 + strlen(BINDINGS[action].word);
    if (to > end)
        return column;
    put(row, put(row, column, hint_key(action).text, STYLE_HEADING, false) + 1,
        BINDINGS[action].word, STYLE_PLAIN, false);
    add_hotspot(ui, (struct hotspot){row, column, to, NULL, action});
    return to + 2;
}

static void draw_hints(struct ui *ui) {
    const size_t columns = terminal_columns(),
                 end = columns - MIN(columns, strlen(" ? help  q quit "));
    size_t column = queue_current(ui) ? draw_hint(ui, 1, end, ACTION_CANCEL) : 1;
    for (const enum action *action = ui->view->actions; action && *action; action++)
        column = draw_hint(ui, column, end, *action);
    if (ui->view != &VIEW_HELP)
        column = draw_hint(ui, column, end, ACTION_RIGHT);
    if (ui->trail_length)
        draw_hint(ui, column, end, ACTION_BACK);
    draw_hint(ui, draw_hint(ui, end + 1, columns, ACTION_HELP), columns, ACTION_QUIT);
}

// A message may take several rows, over the bottom of the page. Gives the column after it.
static size_t draw_bottom(size_t last_row, const struct page *lines) {
    size_t column = 0;
    for (size_t i = 0; i < lines->count; i++) {
        const size_t row = last_row + 1 + i - lines->count;
        for (size_t blank = 0; blank < terminal_columns(); blank++)
            put(row, blank, " ", STYLE_PLAIN, false);
        column = put(row, 1, lines->lines[i].text, lines->lines[i].style, false);
    }
    return column;
}

static void draw_prompt(const struct prompt *prompt, struct page *lines) {
    const size_t asked = page_columns(prompt->question.text) + 4,
                 room = MAX(terminal_columns(), asked + 8) - asked;
    if (*prompt->offers.text || prompt->choices)
        page_wrap(lines, STYLE_DIM, "", "%s%s", prompt->choices ? "Tab goes through: " : "",
                  prompt->choices ? prompt->choices : prompt->offers.text);
    // The end of a long line is what is being typed. The dot keeps its last spaces, and is not
    // shown.
    const char *typed = prompt->text;
    for (size_t width; page_columns(typed) > room;)
        typed += page_character(typed, &width);
    page_line(lines, STYLE_HEADING, "%s %s.", prompt->question.text,
              prompt->kind == PROMPT_YES_OR_NO ? "(y/n) " : typed);
    *strrchr(lines->lines[lines->count - 1].text, '.') = '\0';
}

static void draw_footer(struct ui *ui) {
    struct page lines = {.width = MAX(terminal_columns(), MARGIN) - MARGIN};
    if (*ui->prompt.question.text)
        draw_prompt(&ui->prompt, &lines);
    else if (*ui->message.text)
        page_wrap(&lines, STYLE_HEADING, "", "%s", ui->message.text);
    else
        draw_hints(ui);
    const size_t column = draw_bottom(terminal_rows() - 1, &lines);
    if (*ui->prompt.question.text)
        terminal_show_cursor(terminal_rows() - 1, column);
    page_release(&lines);
}

void frame_draw(struct ui *ui, bool from_scratch) {
    scroll_prepare(ui);
    ui->hotspot_count = 0;
    terminal_begin_frame(from_scratch);
    draw_tabs(ui);
    draw_pages(ui);
    draw_page(ui);
    draw_aside(ui);
    draw_footer(ui);
    terminal_end_frame();
}
