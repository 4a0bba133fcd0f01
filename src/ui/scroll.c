// The choice and the window on a page.
#include "base/mem.h"
#include "ui/view.h"

// The page's count of lines if none has the key.
static size_t line_of(const struct page *page, int64_t key) {
    size_t line = 0;
    while (line < page->count && (key < 0 || page->lines[line].key != key))
        line++;
    return line;
}

// The choosable line at or beyond `target` in the direction of travel, else the last before it.
static size_t nearest_choice(const struct page *page, size_t from, size_t target, bool down) {
    size_t found = from;
    for (size_t line = from; line < page->count; line = down ? line + 1 : line - 1) {
        found = page->lines[line].key >= 0 ? line : found;
        if (found == line && page->lines[line].key >= 0 && (down ? line >= target : line <= target))
            break;
    }
    return found;
}

// One line above the choice stays in view too, since a table's heading may cover the top one.
static void bring_into_view(struct ui *ui, struct place *place, size_t line) {
    const size_t rows = ui->page_rows;
    place->top = MAX(MIN(place->top, line - (line && rows > 1)), MAX(line + 1, rows) - rows);
}

static void keep_on_page(struct ui *ui, struct place *place) {
    place->top = MIN(place->top, MAX(ui->page.count, ui->page_rows) - ui->page_rows);
}

void scroll_prepare(struct ui *ui) {
    struct place *place = ui_place(ui, ui->view);
    struct page *page = &ui->page;
    frame_lay_out(ui);
    if (ui->stale) {
        page_release(page);
        ui->view->render(ui, page);
        ui->stale = false;
    }
    // A page without choices may be one that is loading, so the old choice is kept for when it is
    // back.
    const size_t first = nearest_choice(page, 0, 0, true);
    if (line_of(page, place->chosen) == page->count && first < page->count &&
        page->lines[first].key >= 0)
        place->chosen = page->lines[first].key;
    if (place->follows && line_of(page, place->chosen) < page->count)
        bring_into_view(ui, place, line_of(page, place->chosen));
    if (page->count > 1)
        keep_on_page(ui, place);
}

bool scroll_goes_down(enum action action) {
    return action == ACTION_DOWN || action == ACTION_PAGE_DOWN || action == ACTION_BOTTOM;
}

size_t scroll_step(const struct ui *ui, enum action action, size_t lines) {
    return action == ACTION_UP || action == ACTION_DOWN             ? 1
           : action == ACTION_PAGE_UP || action == ACTION_PAGE_DOWN ? MAX(ui->page_rows, 2) - 1
                                                                    : lines;
}

void scroll_move(struct ui *ui, enum action action) {
    struct place *place = ui_place(ui, ui->view);
    const struct page *page = &ui->page;
    const bool down = scroll_goes_down(action);
    const size_t step = scroll_step(ui, action, page->count);
    const size_t line = line_of(page, place->chosen);
    const size_t next =
        line < page->count
            ? nearest_choice(page, line, down ? line + step : line - MIN(line, step), down)
            : line;
    // Past the last choice the page itself scrolls, so that what follows can be read.
    if (next == line || step > 1)
        place->top = down ? place->top + step : place->top - MIN(place->top, step);
    place->follows = next != line;
    if (next != line)
        place->chosen = page->lines[next].key;
    keep_on_page(ui, place);
}
