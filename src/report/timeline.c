// The commands of the profiled pass along time: a track for each kernel, and one for the gaps.
#include "base/mem.h"
#include "base/units.h"
#include "report/chart.h"
#include "report/report.h"

#include <math.h>

enum { NAME_COLUMNS = 16, MOST_TRACKS = 10 };

struct ruler {
    struct window window;
    size_t columns;
};

static double cell_at(struct ruler ruler, double ms) {
    return (ms - ruler.window.start_ms) / ruler.window.span_ms * (double)ruler.columns;
}

static void cover(struct ruler ruler, double *cells, double start_ms, double end_ms) {
    const double from = fmax(cell_at(ruler, start_ms), 0),
                 to = fmin(cell_at(ruler, end_ms), (double)ruler.columns);
    for (size_t cell = from < to ? (size_t)from : ruler.columns; (double)cell < to; cell++)
        cells[cell] += fmin(to, (double)cell + 1) - fmax(from, (double)cell);
}

// With no name, the gaps.
static void add_track(struct page *page, const json_t *timeline, struct ruler ruler,
                      const char *name) {
    double cells[CHART_MOST_COLUMNS] = {0};
    FOR_EACH_ITEM (command, timeline)
        if (!name && command_at)
            cover(ruler, cells, field_real(json_array_get(timeline, command_at - 1), "end_ms"),
                  field_real(command, "start_ms"));
        else if (name && field_is(command, "name", name))
            cover(ruler, cells, field_real(command, "start_ms"), field_real(command, "end_ms"));
    struct text line = {0};
    for (size_t i = 0; i < ruler.columns; i++)
        text_add(&line, cells[i] >= 0.5 ? page->glyphs->bar
                        : cells[i] > 0  ? page->glyphs->thin_bar
                                        : " ");
    page_line(page, STYLE_PLAIN, "%*.*s %s%s", NAME_COLUMNS, NAME_COLUMNS, name ? name : "(gaps)",
              page->glyphs->upright, line.data);
    text_free(&line);
}

static void add_neighbours(struct page *page, const json_t *timeline, size_t chosen) {
    const size_t count = json_array_size(timeline),
                 room = MAX(page->height, page->count + 5) - page->count - 2;
    const size_t first = MIN(chosen - MIN(chosen, room / 2), count - MIN(count, room));
    struct table table = table_start(">#|~Command|~Layer|>Starts at|>Takes|>Gap before|>In queue");
    for (size_t i = first; i < MIN(count, first + room); i++) {
        const json_t *command = json_array_get(timeline, i);
        const double start = field_real(command, "start_ms");
        table_row(&table, STYLE_PLAIN, (int64_t)i);
        table_cell(&table, "%zu", i + 1);
        table_cell(&table, "%s", field_text(command, "name"));
        table_cell(&table, "%s", field_text(command, "layer"));
        table_cell(&table, "%s", units_ms(start).text);
        table_cell(&table, "%s", units_ms(field_real(command, "end_ms") - start).text);
        table_cell(&table, "%s",
                   units_ms(start - field_real(json_array_get(timeline, i - 1), "end_ms")).text);
        table_cell(&table, "%s", units_ms(start - field_real(command, "queued_ms")).text);
    }
    page_gap(page);
    table_end(&table, page);
}

void report_timeline(struct page *page, const json_t *timeline, struct window window) {
    const struct ruler ruler = {
        window, MIN(MAX(page->width, NAME_COLUMNS + 13) - NAME_COLUMNS - 3, CHART_MOST_COLUMNS)};
    page_line(page, STYLE_PLAIN, "%s shown; a column is %s.  %s most of it  %s a part",
              units_ms(window.span_ms).text, units_ms(window.span_ms / (double)ruler.columns).text,
              page->glyphs->bar, page->glyphs->thin_bar);
    json_t *names = json_object();
    FOR_EACH_ITEM (command, timeline)
        if (json_object_size(names) < MOST_TRACKS)
            json_object_set(names, field_text(command, "name"), json_null());
    FOR_EACH_KEY (name, names)
        add_track(page, timeline, ruler, name);
    json_decref(names);
    add_track(page, timeline, ruler, NULL);
    const json_t *chosen = json_array_get(timeline, window.chosen);
    const double from = fmax(cell_at(ruler, field_real(chosen, "start_ms")), 0);
    const bool shown =
        from < (double)ruler.columns && cell_at(ruler, field_real(chosen, "end_ms")) >= 0;
    page_line(page, STYLE_PLAIN, "%*s %s%*s%s", NAME_COLUMNS,
              label_of("#%zu", window.chosen + 1).text, page->glyphs->upright,
              shown ? (int)from : 0, "", shown ? page->glyphs->pointer : "");
    chart_x_axis(page, (struct axis){.title = "time", .format = units_ms}, window.start_ms,
                 window.start_ms + window.span_ms, NAME_COLUMNS + 2, ruler.columns);
    add_neighbours(page, timeline, window.chosen);
}
