#include "report/chart.h"

#include "base/mem.h"
#include "base/units.h"

#include <math.h>

enum { MOST_TICKS = 24, MOST_ROWS = 32, LABEL_COLUMNS = 13, OTHER_ROWS = 3 };

static struct label whole_number(double value) {
    return label_of("%.0f", value);
}

const struct axis AXIS_TRIALS = {"trial", false, true, whole_number},
                  AXIS_LOG_TIME = {"time (log)", true, false, units_ms};

struct scale {
    struct axis axis;
    double low, high;
    size_t cells;
};

void series_add(struct series *series, double x, double y) {
    if (fabs(x) < 1e100 && fabs(y) < 1e100)
        *MEM_PUSH(series->points, series->count) = (struct chart_point){x, y};
}

static double warp(const struct scale *scale, double value) {
    return scale->axis.log ? log(value) : value;
}

// Between 0 and cells - 1 for a value in the range; NaN for one that a log scale cannot show.
static double place_of(const struct scale *scale, double value) {
    const double share = (warp(scale, value) - warp(scale, scale->low)) /
                         (warp(scale, scale->high) - warp(scale, scale->low));
    return isfinite(share) ? share * (double)(scale->cells - 1) : NAN;
}

static void include(struct scale *scale, double value) {
    if (scale->axis.log && !(value > 1e-100))
        return;
    scale->low = fmin(scale->low, value);
    scale->high = fmax(scale->high, value);
}

// A range of almost nothing would make noise look like a cliff.
static void widen(struct scale *scale) {
    const double middle = (scale->low + scale->high) / 2,
                 reach = scale->axis.whole ? 1 : fmax(fabs(middle) * 0.05, 1e-100);
    if (scale->high - scale->low >= reach * 2)
        return;
    scale->low = scale->axis.whole ? scale->low : middle - reach;
    scale->high = scale->axis.whole ? scale->low + 2 : middle + reach;
}

// Round values in the range: about `wanted` of them.
static size_t ticks_of(const struct scale *scale, size_t wanted, double *ticks) {
    static const double ROUND[] = {1, 2, 5, 10};
    size_t count = 0;
    wanted = MIN(MAX(wanted, 2), MOST_TICKS / 2);
    if (scale->axis.log && scale->high > 6 * scale->low) {
        const double decades = log10(scale->high / scale->low);
        const int stride = (int)ceil(decades / (double)wanted);
        for (int power = (int)floor(log10(scale->low)); pow(10, power) <= scale->high;
             power += stride)
            for (size_t i = 0; i < (decades * 1.5 <= (double)wanted ? 3 : 1) && count < MOST_TICKS;
                 i++)
                if (ROUND[i] * pow(10, power) >= scale->low &&
                    ROUND[i] * pow(10, power) <= scale->high)
                    ticks[count++] = ROUND[i] * pow(10, power);
        return count;
    }
    const double rough = (scale->high - scale->low) / (double)wanted / 1.4,
                 decade = pow(10, floor(log10(rough)));
    size_t size = 0;
    while (size < 3 && ROUND[size] * decade < rough)
        size++;
    const double step = fmax(ROUND[size] * decade, scale->axis.whole),
                 first = ceil(scale->low / step);
    for (; count < MOST_TICKS && (first + (double)count) * step <= scale->high; count++)
        ticks[count] = (first + (double)count) * step + 0.0;
    return count;
}

static size_t cell_of(const struct scale *scale, double place) {
    return (size_t)lround(fmin(fmax(place, 0), (double)(scale->cells - 1)));
}

void chart_x_axis(struct page *page, struct axis axis, double low, double high, size_t indent,
                  size_t columns) {
    const struct scale scale = {axis, low, high, columns};
    double ticks[MOST_TICKS];
    const size_t count = ticks_of(&scale, columns / 16, ticks);

    struct text rule = {0}, labels = {0};
    for (size_t cell = 0, tick = 0; cell < columns; cell++) {
        bool ticked = false;
        for (; tick < count && cell_of(&scale, place_of(&scale, ticks[tick])) <= cell; tick++) {
            const struct label label = axis.format(ticks[tick]);
            const size_t length = strlen(label.text),
                         start = indent + cell - MIN(length / 2, indent + cell);
            if (start > labels.length && start + length <= indent + columns + 1)
                text_addf(&labels, "%*s%s", (int)(start - labels.length), "", label.text);
            ticked = true;
        }
        text_add(&rule, ticked ? page->glyphs->x_tick : page->glyphs->rule);
    }
    page_line(page, STYLE_PLAIN, "%*s %s%s", (int)indent - 2, axis.title, page->glyphs->corner,
              rule.data);
    page_line(page, STYLE_PLAIN, "%s", text_get(&labels));
    text_free(&rule);
    text_free(&labels);
}

struct grid {
    const struct glyphs *glyphs;
    struct scale x, y;
    const char *cells[MOST_ROWS][CHART_MOST_COLUMNS];
};

static void plot(struct grid *grid, enum mark mark, double column, double row) {
    if (isnan(column) || isnan(row))
        return;
    const char **cell = &grid->cells[cell_of(&grid->y, row)][cell_of(&grid->x, column)];
    const bool overlaps = mark == MARK_B && (*cell == grid->glyphs->marks[MARK_A] ||
                                             *cell == grid->glyphs->marks[MARK_BOTH]);
    *cell = grid->glyphs->marks[overlaps ? MARK_BOTH : mark];
}

static void plot_series(struct grid *grid, const struct series *series) {
    double last_column = NAN, last_row = NAN;
    for (const struct chart_point *point = series->points; point < series->points + series->count;
         point++) {
        const double column = place_of(&grid->x, point->x), row = place_of(&grid->y, point->y);
        for (size_t i = 0; series->joined == JOIN_UPRIGHT && i < grid->y.cells; i++)
            grid->cells[i][cell_of(&grid->x, column)] = grid->glyphs->marker;
        if (series->joined == JOIN_UPRIGHT)
            continue;
        for (size_t i = 1; series->joined && last_column + (double)i < column; i++) {
            const double slope =
                series->joined == JOIN_LINES ? (row - last_row) / (column - last_column) : 0;
            plot(grid, series->mark, last_column + (double)i, last_row + slope * (double)i);
        }
        plot(grid, series->mark, column, row);
        static const char *const DIGITS[] = {"1", "2", "3", "4", "5", "6", "7", "8", "9"};
        const size_t index = (size_t)(point - series->points);
        if (series->numbered && index < COUNT_OF(DIGITS) && !isnan(column + row))
            grid->cells[cell_of(&grid->y, row)][cell_of(&grid->x, column)] = DIGITS[index];
        last_column = column;
        last_row = row;
    }
}

static void write_grid(struct page *page, const struct grid *grid) {
    double ticks[MOST_TICKS];
    const size_t count = ticks_of(&grid->y, (grid->y.cells + 2) / 3, ticks);
    for (size_t row = grid->y.cells; row-- > 0;) {
        struct label label = {""};
        for (size_t i = 0; i < count; i++)
            label = cell_of(&grid->y, place_of(&grid->y, ticks[i])) == row
                        ? grid->y.axis.format(ticks[i])
                        : label;
        struct text line = {0};
        text_addf(&line, "%*.*s %s", LABEL_COLUMNS - 1, LABEL_COLUMNS - 1, label.text,
                  *label.text ? page->glyphs->y_tick : page->glyphs->upright);
        for (size_t column = 0; column < grid->x.cells; column++)
            text_add(&line, grid->cells[row][column] ? grid->cells[row][column] : " ");
        page_line(page, STYLE_PLAIN, "%s", line.data);
        text_free(&line);
    }
}

static void write_legend(struct page *page, struct axis y, const struct series *series,
                         size_t count) {
    struct text legend = {0};
    for (size_t i = 0; i < count; i++)
        if (series[i].name && series[i].count)
            text_addf(&legend, "   %s %s",
                      series[i].joined == JOIN_UPRIGHT ? page->glyphs->marker
                                                       : page->glyphs->marks[series[i].mark],
                      series[i].name);
    page_line(page, STYLE_PLAIN, "%*s%s", LABEL_COLUMNS + 1, y.title, text_get(&legend));
    text_free(&legend);
}

void chart_draw(struct page *page, struct axis x, struct axis y, struct series *series,
                size_t count, size_t rows) {
    struct grid *grid = mem_alloc(1, sizeof *grid);
    const size_t width = page->width > 1000 ? 80 : page->width; // a pipe has no width
    grid->glyphs = page->glyphs;
    grid->x = (struct scale){
        x, NAN, NAN, MIN(MAX(width, LABEL_COLUMNS + 12) - LABEL_COLUMNS - 2, CHART_MOST_COLUMNS)};
    grid->y = (struct scale){y, NAN, NAN, MIN(MAX(rows, OTHER_ROWS + 4) - OTHER_ROWS, MOST_ROWS)};
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; series[i].joined != JOIN_UPRIGHT && j < series[i].count; j++) {
            include(&grid->x, series[i].points[j].x);
            include(&grid->y, series[i].points[j].y);
        }
    if (isfinite(grid->x.low) && isfinite(grid->y.low)) {
        widen(&grid->x);
        widen(&grid->y);
        for (size_t i = 0; i < count; i++)
            plot_series(grid, &series[i]);
        page_gap(page);
        write_legend(page, y, series, count);
        write_grid(page, grid);
        chart_x_axis(page, x, grid->x.low, grid->x.high, LABEL_COLUMNS + 1, grid->x.cells);
    }
    for (size_t i = 0; i < count; i++)
        free(series[i].points);
    free(grid);
}
