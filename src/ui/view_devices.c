// Platforms and their devices as a tree.
#include "base/units.h"
#include "ui/view.h"

#include <math.h>

static void keep_listing(struct ui *ui, struct errand *errand) {
    if (!errand_member(errand, "platforms"))
        return;
    json_decref(ui->devices);
    ui->devices = json_incref(errand->relay.result);
    json_array_clear(ui->bad_platforms);
    json_array_extend(ui->bad_platforms, errand_member(errand, "platforms"));
    FOR_EACH_ITEM (device, devices_all(ui))
        if (field_flag(device, "default") && ui_place(ui, &VIEW_DEVICES)->chosen < 0)
            ui_place(ui, &VIEW_DEVICES)->chosen = field_int(device, "index");
    if (ui->view->tab == TAB_DEVICES && ui->view->enter)
        ui->view->enter(ui);
}

void devices_load(struct ui *ui) {
    json_t *words = errand_words(ui, "devices");
    if (ui->base->device)
        errand_add(words, "-d", ui->base->device, NULL);
    errand_send(ui, &ui->errands[ERRAND_DEVICES], words, keep_listing);
}

const json_t *devices_all(const struct ui *ui) {
    return json_object_get(ui->devices, "devices");
}

const json_t *devices_find(const struct ui *ui, int64_t index) {
    FOR_EACH_ITEM (device, devices_all(ui))
        if (field_int(device, "index") == index)
            return device;
    return NULL;
}

static bool is_about(const json_t *check, const json_t *device) {
    return json_equal(json_object_get(check, "device"), json_object_get(device, "index"));
}

static const json_t *checks_of(const struct ui *ui) {
    return doctor_errand(ui) ? errand_member(doctor_errand(ui), "checks") : NULL;
}

// The worse of what the doctor found and how the latest stored run went.
static struct label health_of(const struct ui *ui, const json_t *device, enum style *style) {
    size_t checks = 0, warnings = 0, failures = 0;
    FOR_EACH_ITEM (check, checks_of(ui)) {
        checks += is_about(check, device);
        warnings += is_about(check, device) && field_is(check, "status", "warn");
        failures += is_about(check, device) && field_is(check, "status", "fail");
    }
    const char *last = field_text(device, "last_status");
    const bool last_failed = text_has_word("wrong failed crashed timeout", last);
    *style = failures || last_failed ? STYLE_BAD : warnings ? STYLE_WARN : STYLE_PLAIN;
    if (failures || (warnings && !last_failed))
        return label_of("%zu %s", failures ? failures : warnings, failures ? "failed" : "warned");
    return checks && !last_failed && !errand_was_cancelled(doctor_errand(ui)) ? label_of("healthy")
           : *last ? label_of("last run %s", last)
                   : label_of("unchecked");
}

static void add_rate(struct table *table, const json_t *device, const char *key, const char *unit) {
    const double rate = field_real(json_object_get(device, "measured"), key);
    table_cell(table, "%s", isnan(rate) ? "" : units_rate(rate, unit).text);
}

static void add_device(const struct ui *ui, struct table *table, const json_t *device,
                       const char *branch, const char *rule) {
    const int64_t index = field_int(device, "index");
    enum style style;
    const struct label health = health_of(ui, device, &style);
    table_row(table, style, index);
    table_cell(table, "%s",
               index == ui->marked_devices[0]   ? "A"
               : index == ui->marked_devices[1] ? "B"
                                                : "");
    table_cell(table, "%s%s%s%lld %s", branch, rule, field_flag(device, "default") ? "*" : " ",
               (long long)index, field_text(device, "model"));
    table_cell(table, "%s", field_text(device, "type"));
    table_cell(table, "%lld", (long long)field_int(device, "score"));
    table_cell(table, "%s", health.text);
    add_rate(table, device, "fp32_gflops", "FLOP/s");
    add_rate(table, device, "read_gbps", "B/s");
}

static void add_tree(const struct ui *ui, struct page *page) {
    struct table table = table_start("|~Platform and device|~Type|>Score|~Health|>fp32|>Memory");
    FOR_EACH_ITEM (platform, json_object_get(ui->devices, "platforms")) {
        const json_t *indices = json_object_get(platform, "devices");
        const bool failed = status_of(platform) != STATUS_OK;
        table_row(&table,
                  failed                     ? STYLE_BAD
                  : json_array_size(indices) ? STYLE_HEADING
                                             : STYLE_DIM,
                  -1);
        table_cell(&table, "%s", "");
        table_cell(&table, "%s",
                   field_text_or(
                       platform, "name",
                       basename(field_text_or(platform, "icd", field_text(platform, "origin")))));
        table_cell(&table, "%s", "");
        table_cell(&table, "%s", "");
        table_cell(&table, "%s",
                   failed                     ? field_text(platform, "status")
                   : json_array_size(indices) ? ""
                                              : "no devices");
        FOR_EACH_ITEM (index, indices)
            if (devices_find(ui, json_integer_value(index)))
                add_device(ui, &table, devices_find(ui, json_integer_value(index)),
                           index_at + 1 < json_array_size(indices) ? page->glyphs->branch
                                                                   : page->glyphs->corner,
                           page->glyphs->rule);
    }
    table_end(&table, page);
}

// Until every driver has answered, which of them is being waited for.
static void add_drivers(const struct errand *errand, struct page *page) {
    errand_is_ready(errand, page);
    FOR_EACH_ITEM (driver, errand->relay.drivers)
        page_wrap(page, STYLE_PLAIN, "  ", "%s: %s",
                  field_text_or(driver, "icd", field_text(driver, "origin")),
                  field_text_or(driver, "status", "no answer yet"));
    page_gap(page);
    page_line(page, STYLE_DIM, "The history, under 5, works meanwhile.");
}

static void render(struct ui *ui, struct page *page) {
    const struct errand *errand = &ui->errands[ERRAND_DEVICES];
    if (!ui->devices && errand->done) {
        errand_is_ready(errand, page);
        return;
    }
    if (!ui->devices) {
        add_drivers(errand, page);
        return;
    }
    add_tree(ui, page);
    page_gap(page);
    FOR_EACH_ITEM (platform, json_object_get(ui->devices, "platforms"))
        if (status_of(platform) != STATUS_OK)
            page_wrap(page, STYLE_BAD, "", "%s: %s. Press d for a fix.",
                      basename(field_text_or(platform, "icd", field_text(platform, "origin"))),
                      field_text(platform, "message"));
    if (errand->done && !errand_is_ready(errand, page))
        page_wrap(page, STYLE_PLAIN, "",
                  "Press d for the doctor, or 5 for the history, which needs no device.");
    if (*field_text(ui->devices, "default_reason"))
        page_wrap(page, STYLE_DIM, "", "* is the default: %s.",
                  field_text(ui->devices, "default_reason"));
    if (page->height >= page->count + 7)
        report_measured(page, devices_all(ui));
}

static void aside(struct ui *ui, struct page *page, int64_t chosen) {
    const json_t *device = devices_find(ui, chosen);
    if (!device)
        return;
    page_wrap(page, STYLE_HEADING, "", "%s", field_text(device, "name"));
    report_device_facts(page, device, "");
    if (!json_object_size(json_object_get(device, "measured")))
        page_wrap(page, STYLE_DIM, "", "No rates yet: press r, and run peak.");
    page_gap(page);
    FOR_EACH_ITEM (check, checks_of(ui))
        if (is_about(check, device))
            report_check(page, check);
}

static bool act(struct ui *ui, enum action action, int64_t chosen) {
    const json_t *device = devices_find(ui, chosen);
    if (action == ACTION_DOCTOR)
        doctor_start(ui);
    else if (device && action == ACTION_OPEN)
        ui_jump(ui, &VIEW_PROPERTIES);
    else if (device && (action == ACTION_RUN || action == ACTION_TUNE))
        form_open(ui, action == ACTION_TUNE, field_text(device, "id"));
    else if (device && action == ACTION_MARK)
        ui_toggle_mark(ui->marked_devices, chosen);
    else if (device && action == ACTION_COMPARE &&
             ui_complete_marks(ui, ui->marked_devices, chosen, "devices"))
        ui_jump(ui, &VIEW_TWO_DEVICES);
    return action > ACTION_QUIT;
}

const struct view VIEW_DEVICES = {.tab = TAB_DEVICES,
                                  .name = "Tree",
                                  .actions = ACTIONS(ACTION_OPEN, ACTION_RUN, ACTION_TUNE,
                                                     ACTION_DOCTOR, ACTION_MARK, ACTION_COMPARE),
                                  .render = render,
                                  .aside = aside,
                                  .aside_rows = 6,
                                  .act = act,
                                  .ticks = true};
