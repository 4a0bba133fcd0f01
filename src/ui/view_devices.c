// Platforms and their devices as a tree. A line's key is its device's index.
#include "ui/view_devices.h"

#include "base/units.h"
#include "ui/device_list.h"
#include "ui/navigation.h"
#include "ui/view_doctor.h"
#include "ui/view_form.h"

#include <math.h>

enum { ROWS_FOR_RATES = 7 };

struct tree {
    struct marks marks;
};

static struct tree *tree_of(const struct ui *ui) {
    return ui_state(ui, VIEW_DEVICES.state);
}

struct marks devices_marks(const struct ui *ui) {
    return tree_of(ui)->marks;
}

// Of the latest doctor, once it has ended.
static struct checks finished_checks(const struct ui *ui) {
    const struct child_command *doctor = doctor_command(ui);
    return doctor ? child_command_result(doctor)->checks : (struct checks){0};
}

struct health {
    enum style style;
    struct label label;
};

// The worse of what the doctor found and how the latest stored run went. A failure on a
// user's code need not be the device's, so it yields to the doctor.
static struct health health_of(const struct ui *ui, const struct listed_device *listed) {
    const struct checks checks = finished_checks(ui);
    size_t counts[CHECK_FAIL + 1] = {0};
    FOR_EACH (check, checks)
        if (check->device == listed->device.index)
            counts[check->status]++;
    const char *last = listed->last_status;
    const bool went_badly = text_has_word("wrong failed crashed timeout", last);
    if (counts[CHECK_FAIL])
        return (struct health){STYLE_BAD, label_of("%zu failed", counts[CHECK_FAIL])};
    if (went_badly && !listed->last_ran_users_code)
        return (struct health){STYLE_BAD, label_of("last run %s", last)};
    if (counts[CHECK_WARN])
        return (struct health){STYLE_WARN, label_of("%zu warned", counts[CHECK_WARN])};
    if (counts[CHECK_OK] && !child_command_was_cancelled(doctor_command(ui)))
        return (struct health){STYLE_PLAIN, {"healthy"}};
    if (went_badly)
        return (struct health){STYLE_PLAIN, label_of("%s on your code", last)};
    if (*last)
        return (struct health){STYLE_PLAIN, label_of("last run %s", last)};
    return (struct health){STYLE_PLAIN, {"unchecked"}};
}

static const char *mark_of(struct marks marks, int64_t index) {
    if (index == marks.a)
        return "A";
    return index == marks.b ? "B" : "";
}

static void add_rate(struct table *table, double rate, const char *unit) {
    table_cell(table, "%s", isnan(rate) ? "" : units_rate(rate, unit).text);
}

static void add_device(const struct ui *ui, struct table *table, const struct listed_device *listed,
                       const char *branch) {
    const struct device *device = &listed->device;
    const struct health health = health_of(ui, listed);
    table_row(table, health.style, device->index);
    table_cell(table, "%s", mark_of(devices_marks(ui), device->index));
    table_cell(table, "%s%s%lld %s", branch, device->is_default ? "*" : " ",
               (long long)device->index, device->model);
    table_cell(table, "%s", device->type);
    table_cell(table, "%lld", (long long)device->score.total);
    table_cell(table, "%s", health.label.text);
    add_rate(table, listed->measured.fp32_gflops, "FLOP/s");
    add_rate(table, listed->measured.read_gbps, "B/s");
}

static const char *driver_file(const struct platform *platform) {
    return basename(text_get_or(&platform->icd, text_get(&platform->origin)));
}

static void add_platform(struct table *table, const struct platform *platform) {
    enum style style = STYLE_HEADING;
    const char *health = "";
    if (platform->status != STATUS_OK) {
        style = STYLE_BAD;
        health = status_name(platform->status);
    } else if (!platform->devices.count) {
        style = STYLE_DIM;
        health = "no devices";
    }
    table_row(table, style, NO_KEY);
    table_cell(table, "%s", "");
    table_cell(table, "%s", *platform->name ? platform->name : driver_file(platform));
    table_cell(table, "%s", "");
    table_cell(table, "%s", "");
    table_cell(table, "%s", health);
}

static void add_tree(const struct ui *ui, struct page *page, const struct platforms *platforms) {
    const struct glyphs *glyphs = page->glyphs;
    struct table table = table_start("|~Platform and device|~Type|>Score|~Health|>fp32|>Memory");
    FOR_EACH (platform, *platforms) {
        add_platform(&table, platform);
        for (size_t i = 0; i < platform->devices.count; i++) {
            const struct listed_device *listed = device_list_find(ui, platform->devices.items[i]);
            const char *fork = i + 1 < platform->devices.count ? glyphs->branch : glyphs->corner;
            if (listed)
                add_device(ui, &table, listed, label_of("%s%s", fork, glyphs->rule).text);
        }
    }
    table_end(&table, page);
}

// Until every driver has answered, this shows which of them is being waited for.
static void add_drivers(struct page *page, const struct drivers *drivers) {
    FOR_EACH (driver, *drivers)
        page_wrap(page, STYLE_PLAIN, "  ", "%s: %s",
                  text_get_or(&driver->icd, text_get(&driver->origin)),
                  driver->answered ? status_name(driver->status) : "no answer yet");
    page_gap(page);
    page_line(page, STYLE_DIM, "The history, under 5, works meanwhile.");
}

static void render(struct ui *ui, struct page *page) {
    const struct child_command *command = device_list_command(ui);
    const struct result *listing = device_list_result(ui);
    if (!listing->has_platforms) {
        child_command_report(command, page);
        if (command->stage != CHILD_DONE)
            add_drivers(page, &command->relay.drivers);
        return;
    }
    add_tree(ui, page, &listing->platforms);
    page_gap(page);
    FOR_EACH (platform, listing->platforms)
        if (platform->status != STATUS_OK)
            page_wrap(page, STYLE_BAD, "", "%s: %s. Press d for a fix.", driver_file(platform),
                      text_get(&platform->message));
    if (command->stage == CHILD_DONE && !child_command_report(command, page))
        page_wrap(page, STYLE_PLAIN, "",
                  "Press d for the doctor, or 5 for the history, which needs no device.");
    if (listing->default_reason.length)
        page_wrap(page, STYLE_DIM, "", "* is the default: %s.", text_get(&listing->default_reason));
    if (page->height >= page->count + ROWS_FOR_RATES)
        report_measured(page, &listing->devices);
}

static bool has_rates(const struct measured_rates *rates) {
    return !isnan(rates->fp32_gflops) || !isnan(rates->fp64_gflops) || !isnan(rates->fp16_gflops) ||
           !isnan(rates->tensor_gflops) || !isnan(rates->read_gbps) || !isnan(rates->copy_gbps);
}

static void aside(struct ui *ui, struct page *page, int64_t chosen) {
    const struct listed_device *listed = device_list_find(ui, chosen);
    if (!listed)
        return;
    page_wrap(page, STYLE_HEADING, "", "%s", listed->device.name);
    report_device_facts(page, listed, "");
    if (!has_rates(&listed->measured))
        page_wrap(page, STYLE_DIM, "", "No rates yet: press r, and run peak.");
    page_gap(page);
    const struct checks checks = finished_checks(ui);
    FOR_EACH (check, checks)
        if (check->device == chosen)
            report_check(page, check);
    page_gap(page);
    report_device_limits(page, &listed->device);
}

static void act_on_device(struct ui *ui, enum action action, const struct device *device) {
    struct marks *marks = &tree_of(ui)->marks;
    if (action == ACTION_OPEN)
        ui_jump(ui, &VIEW_PROPERTIES);
    else if (action == ACTION_RUN)
        form_open(ui, FORM_RUN, device->id);
    else if (action == ACTION_TUNE)
        form_open(ui, FORM_TUNE, device->id);
    else if (action == ACTION_MARK)
        marks_toggle(marks, device->index);
    else if (action == ACTION_COMPARE && marks_complete(ui, marks, device->index, "devices"))
        ui_jump(ui, &VIEW_TWO_DEVICES);
}

static bool act(struct ui *ui, enum action action, int64_t chosen) {
    if (!action_is_own(action))
        return false;
    const struct listed_device *listed = device_list_find(ui, chosen);
    if (action == ACTION_DOCTOR)
        doctor_start(ui);
    else if (listed)
        act_on_device(ui, action, &listed->device);
    return true;
}

static void create(struct ui *ui, void *state) {
    (void)ui;
    struct tree *tree = state;
    tree->marks = NO_MARKS;
}

// The choice starts on the default device.
static void notice(struct ui *ui, const struct event *event) {
    struct place *place = ui_place(ui, &VIEW_DEVICES);
    if (event->kind != EVENT_DEVICES_LISTED || place->chosen != NO_KEY)
        return;
    const struct result *listing = device_list_result(ui);
    FOR_EACH (listed, listing->devices)
        if (listed->device.is_default)
            place->chosen = listed->device.index;
}

static const struct state_ops STATE = {
    .size = sizeof(struct tree), .create = create, .notice = notice};

const struct view VIEW_DEVICES = {.tab = TAB_DEVICES,
                                  .name = "Tree",
                                  .state = &STATE,
                                  .actions = ACTIONS(ACTION_OPEN, ACTION_RUN, ACTION_TUNE,
                                                     ACTION_DOCTOR, ACTION_MARK, ACTION_COMPARE),
                                  .render = render,
                                  .aside = aside,
                                  .aside_rows = 6,
                                  .act = act,
                                  .ticks = true};
