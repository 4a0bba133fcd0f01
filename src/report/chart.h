// Plots in character cells, with axes, units and a legend.
#pragma once

#include "report/page.h"

struct axis {
    const char *title;
    bool log, whole; // whole: ticks only at whole numbers
    struct label (*format)(double value);
};

extern const struct axis AXIS_TRIALS, AXIS_LOG_TIME;

struct series {
    const char *name; // for the legend; optional
    enum mark mark;
    bool numbered; // its first nine points are drawn as 1 to 9
    enum {
        JOIN_NONE,
        JOIN_STEPS,
        JOIN_LINES,
        JOIN_UPRIGHT
    } joined; // upright: a line across the chart at each x
    struct chart_point {
        double x, y;
    } * points;
    size_t count;
};

void series_add(struct series *series, double x, double y); // unless one of them is unknown
// Takes the points. Later series are drawn over earlier ones. `rows` counts the axes and the
// legend.
void chart_draw(struct page *page, struct axis x, struct axis y, struct series *series,
                size_t count, size_t rows);

// The rule and the labels under `columns` cells that start after `indent` and run from `low` to
// `high`.
void chart_x_axis(struct page *page, struct axis axis, double low, double high, size_t indent,
                  size_t columns);
enum { CHART_MOST_COLUMNS = 200, CHART_USUAL_ROWS = 14 };
