// A run or a trace on one large screen: two columns of panels above its timeline.
#include "base/units.h"
#include "report/gauges.h"
#include "report/panels.h"
#include "report/report.h"

#include <math.h>

enum { FEWEST_COLUMNS = 136, FEWEST_ROWS = 32 };
enum { FEWEST_CHART_ROWS = 7, TIMELINE_KERNELS = 6, FEWEST_KERNELS = 5, FEWEST_CALLS = 4 };

struct dashboard {
    struct page left, right, bottom;
    size_t rows; // for the two columns
};

bool report_has_room_for_dashboard(const struct page *page) {
    return page->width >= FEWEST_COLUMNS && page->height >= FEWEST_ROWS;
}

static struct dashboard start(struct page *page, const struct run *run) {
    const struct page blank = {
        .width = page->width, .height = page->height, .glyphs = page->glyphs};
    struct dashboard board = {.left = blank, .right = blank, .bottom = blank};
    board.left.width = page->width * 9 / 16;
    board.right.width = page->width - board.left.width;
    report_title(page, run);
    struct page timeline = panel_start(&board.bottom);
    report_overview(&timeline, run, TIMELINE_KERNELS);
    if (timeline.count)
        panel_end(&board.bottom, "Timeline", &timeline, 0);
    board.rows = page->height - MIN(page->height, page->count + board.bottom.count);
    return board;
}

// The rows that the last panel of a column has for its content.
static size_t rows_left(const struct dashboard *board, const struct page *column) {
    const size_t taken = column->count + PANEL_FRAME_ROWS;
    return MAX(board->rows, taken) - taken;
}

struct last_panel {
    const char *title;
    struct page content;
};

// The last panels stretch, so that the columns end together.
static void finish(struct page *page, struct dashboard *board, struct last_panel *left,
                   struct last_panel *right) {
    size_t rows = MAX(board->rows, board->left.count + left->content.count + PANEL_FRAME_ROWS);
    rows = MAX(rows, board->right.count + right->content.count + PANEL_FRAME_ROWS);
    panel_end(&board->left, left->title, &left->content, rows);
    panel_end(&board->right, right->title, &right->content, rows);
    panels_join(page, &board->left, &board->right);
    struct page nothing = {0};
    panels_join(page, &board->bottom, &nothing);
}

static void add_sensors(struct page *column, const struct run *run) {
    struct page content = panel_start(column);
    report_sensor_gauges(&content, run);
    if (!content.count)
        page_wrap(&content, STYLE_DIM, "  ", "No sensor of this device was read.");
    panel_end(column, "Sensors", &content, 0);
}

static void add_run_result(struct page *column, const struct run *run) {
    const struct ceiling *ceiling = &run->rates.ceiling;
    const struct label time = report_figure(run);
    const struct label speed = report_speed(run);
    const bool has_speed = !text_equal(speed.text, "-");
    struct page content = panel_start(column);
    gauge_headline(&content, has_speed ? speed.text : time.text, has_speed ? time.text : "",
                   run->device.name);
    if (*ceiling->figure)
        gauge_fact(&content, "Ceiling", ceiling->share, STYLE_GOOD,
                   label_of("%s of %s", units_share(ceiling->share).text, ceiling->figure).text);
    report_run_setting(&content, run);
    panel_end(column, "Result", &content, 0);
}

static void add_run_findings(struct page *column, const struct run *run) {
    struct page content = panel_start(column);
    report_run_findings(&content, run);
    panel_end(column, "Findings", &content, 0);
}

void report_run_dashboard(struct page *page, const struct run *run) {
    struct dashboard board = start(page, run);
    add_run_result(&board.left, run);
    add_run_findings(&board.right, run);
    add_sensors(&board.right, run);

    struct last_panel left = {"Kernels", panel_start(&board.left)};
    struct last_panel right = {"Samples", panel_start(&board.right)};
    report_parts(&left.content, run, PARTS_KERNELS, true);
    const size_t below_kernels = left.content.count + PANEL_FRAME_ROWS + FEWEST_CHART_ROWS;
    if (report_has_roofline(run)) {
        right.title = "Roofline";
        report_roofline_chart(&right.content, run, rows_left(&board, &board.right));
    } else {
        report_histogram(&right.content, run, rows_left(&board, &board.right));
    }
    if (rows_left(&board, &board.left) >= below_kernels) {
        panel_end(&board.left, left.title, &left.content, 0);
        left = (struct last_panel){"Samples in order", panel_start(&board.left)};
        report_sample_course(&left.content, run, rows_left(&board, &board.left));
    }
    finish(page, &board, &left, &right);
}

static void add_part_of_wall(struct page *page, const struct run *run, const char *name, double ms,
                             enum style style) {
    const double share = ms / run->trace.wall_ms;
    gauge_fact(page, name, share, style,
               label_of("%3.0f%%  %s", 100 * share, units_ms(ms).text).text);
}

static void add_trace_result(struct page *column, const struct run *run) {
    const struct trace_split *split = &run->trace.split;
    struct page content = panel_start(column);
    gauge_headline(&content, label_of("%s of wall time", units_ms(run->trace.wall_ms).text).text,
                   label_of("%s in kernels", units_ms(split->kernels_ms).text).text,
                   run->device.name);
    add_part_of_wall(&content, run, "Kernels", split->kernels_ms, STYLE_GOOD);
    add_part_of_wall(&content, run, "Transfers", split->transfers_ms, STYLE_WARN);
    add_part_of_wall(&content, run, "Builds", split->builds_ms, STYLE_WARN);
    add_part_of_wall(&content, run, "Idle device", split->idle_ms, STYLE_WARN);
    report_trace_setting(&content, run);
    panel_end(column, "Result", &content, 0);
}

void report_trace_dashboard(struct page *page, const struct run *run) {
    enum { ROWS_AROUND_KERNELS = 2 };
    struct dashboard board = start(page, run);
    add_trace_result(&board.left, run);
    struct page findings = panel_start(&board.right);
    report_trace_findings(&findings, run, SIZE_MAX);
    panel_end(&board.right, "Findings", &findings, 0);
    add_sensors(&board.right, run);

    struct last_panel left = {"Kernels", panel_start(&board.left)};
    const size_t room = MAX(rows_left(&board, &board.left), FEWEST_KERNELS + ROWS_AROUND_KERNELS);
    report_trace_kernels(&left.content, run, room - ROWS_AROUND_KERNELS, true);
    report_program_tuning(&left.content, run);
    if (rows_left(&board, &board.left) >= left.content.count + PANEL_FRAME_ROWS + FEWEST_CALLS) {
        panel_end(&board.left, left.title, &left.content, 0);
        left = (struct last_panel){"Costliest calls", panel_start(&board.left)};
        report_trace_functions(&left.content, run, rows_left(&board, &board.left) - 1);
    }
    struct last_panel right = {"Transfers and memory", panel_start(&board.right)};
    report_trace_transfers(&right.content, run);
    const size_t chart_rows = rows_left(&board, &board.right);
    if (chart_rows > right.content.count + FEWEST_CHART_ROWS)
        report_trace_memory(&right.content, run, chart_rows - right.content.count - 1);
    finish(page, &board, &left, &right);
}
