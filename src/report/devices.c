// The pages of devices, info and doctor.
#include "base/mem.h"
#include "base/units.h"
#include "report/report.h"

#include <math.h>

static void add_platforms(struct page *page, const json_t *platforms) {
    struct table table = table_start("~Platform|~Version|~Driver library|Devices");
    FOR_EACH_ITEM (platform, platforms) {
        const json_t *devices = json_object_get(platform, "devices");
        const char *version = field_text(platform, "version"), *blank = strchr(version, ' ');
        table_row(&table,
                  status_of(platform) != STATUS_OK ? STYLE_BAD
                  : json_array_size(devices)       ? STYLE_PLAIN
                                                   : STYLE_DIM,
                  -1);
        table_cell(&table, "%s", field_text_or(platform, "name", "-"));
        table_cell(&table, "%.*s",
                   blank ? (int)(blank + 1 - version) + (int)strcspn(blank + 1, " ") : 16, version);
        table_cell(&table, "%s",
                   basename(field_text_or(platform, "icd", field_text(platform, "origin"))));
        table_cell(&table, "%s",
                   status_of(platform) != STATUS_OK ? field_text(platform, "status")
                   : json_array_size(devices)       ? label_of("%zu", json_array_size(devices)).text
                                                    : "none");
    }
    table_end(&table, page);
    FOR_EACH_ITEM (platform, platforms)
        if (status_of(platform) != STATUS_OK)
            page_wrap(page, STYLE_BAD, "  ", "%s: %s. `clscope doctor` gives a fix.",
                      field_text_or(platform, "icd", field_text(platform, "origin")),
                      field_text(platform, "message"));
}

static const struct rate {
    const char *name, *key, *unit;
} RATES[] = {{"fp32", "fp32_gflops", "FLOP/s"},
             {"fp64", "fp64_gflops", "FLOP/s"},
             {"tensor", "tensor_gflops", "FLOP/s"},
             {"read", "read_gbps", "B/s"},
             {"copy", "copy_gbps", "B/s"}};

static double measured(const json_t *device, const struct rate *rate) {
    return field_real(json_object_get(device, "measured"), rate->key);
}

// Rates of one unit share a scale.
void report_measured(struct page *page, const json_t *devices) {
    struct table table = table_start("Measured|~Device|>Rate|");
    for (const struct rate *rate = RATES; rate < RATES + COUNT_OF(RATES); rate++) {
        double highest = 0;
        for (const struct rate *other = RATES; other < RATES + COUNT_OF(RATES); other++)
            FOR_EACH_ITEM (device, text_equal(other->unit, rate->unit) ? devices : NULL)
                highest = fmax(highest, measured(device, other));
        FOR_EACH_ITEM (device, devices) {
            if (isnan(measured(device, rate)))
                continue;
            table_row(&table, STYLE_PLAIN, -1);
            table_cell(&table, "%s", rate->name);
            table_cell(&table, "%lld %.30s", (long long)field_int(device, "index"),
                       field_text(device, "model"));
            table_cell(&table, "%s", units_rate(measured(device, rate), rate->unit).text);
            table_cell(
                &table, "%s",
                page_bar(page, measured(device, rate) / highest, page_bar_room(page, 60)).text);
        }
    }
    page_gap(page);
    table_end(&table, page);
}

void report_device_facts(struct page *page, const json_t *object, const char *indent) {
    struct device device;
    device_from_json(&device, object);
    const struct device_score score = device_score(&device);
    page_wrap(page, STYLE_PLAIN, indent, "%s, %zu units, %s; %s, driver %s; id %s", device.type,
              (size_t)device.compute_units, units_bytes((double)device.global_bytes).text,
              device.platform, device.driver, device.id);
    page_wrap(page, STYLE_PLAIN, indent, "Score %lld = %lld vendor (%s) + %lld GPU + %lld version",
              (long long)score.total, (long long)score.vendor, device.vendor, (long long)score.gpu,
              (long long)score.version);
    struct text rates = {0};
    for (const struct rate *rate = RATES; rate < RATES + COUNT_OF(RATES); rate++)
        if (!isnan(measured(object, rate)))
            text_join(
                &rates, ", ",
                label_of("%s %s", rate->name, units_rate(measured(object, rate), rate->unit).text)
                    .text);
    if (rates.length)
        page_wrap(page, STYLE_GOOD, indent, "Measured %s", rates.data);
    if (device.duplicate_of >= 0)
        page_wrap(page, STYLE_WARN, indent, "The same hardware as device %lld",
                  (long long)device.duplicate_of);
    text_free(&rates);
}

void report_devices(struct page *page, const json_t *result) {
    add_platforms(page, json_object_get(result, "platforms"));
    FOR_EACH_ITEM (device, json_object_get(result, "devices")) {
        page_gap(page);
        page_line(page, STYLE_HEADING, "%c%2lld  %s", field_flag(device, "default") ? '*' : ' ',
                  (long long)field_int(device, "index"), field_text(device, "name"));
        report_device_facts(page, device, "     ");
    }
    if (!*field_text(result, "default_reason"))
        return;
    page_gap(page);
    page_line(page, STYLE_DIM, "* is the default: %s.", field_text(result, "default_reason"));
}

void report_check(struct page *page, const json_t *check) {
    const bool warns = field_is(check, "status", "warn"), fails = field_is(check, "status", "fail");
    page_wrap(
        page,
        fails   ? STYLE_BAD
        : warns ? STYLE_WARN
                : STYLE_PLAIN,
        label_of("  %-4s  %-13s ", field_text(check, "status"), field_text(check, "name")).text,
        "%s", field_text(check, "detail"));
    if (warns || fails)
        page_wrap(page, STYLE_PLAIN, label_of("%21s ", "fix:").text, "%s",
                  field_text(check, "fix"));
}

void report_checks(struct page *page, const json_t *result) {
    const json_t *checks = json_object_get(result, "checks");
    int64_t section = -2;
    FOR_EACH_ITEM (check, checks) {
        const bool of_device = json_is_integer(json_object_get(check, "device")) &&
                               !field_is(check, "name", "duplicate");
        const int64_t own = of_device ? field_int(check, "device") : -1;
        if (own != section) {
            page_gap(page);
            if (!of_device)
                page_line(page, STYLE_HEADING, "Installation");
            FOR_EACH_ITEM (device, json_object_get(result, "devices"))
                if (field_int(device, "index") == own)
                    page_line(page, STYLE_HEADING, "Device %lld: %s", (long long)own,
                              field_text(device, "name"));
            section = own;
        }
        report_check(page, check);
    }
}

void report_tally(struct page *page, const json_t *checks) {
    size_t warnings = 0, failures = 0;
    FOR_EACH_ITEM (check, checks) {
        warnings += field_is(check, "status", "warn");
        failures += field_is(check, "status", "fail");
    }
    if (json_array_size(checks))
        page_line(page, failures ? STYLE_BAD : STYLE_GOOD, "%zu checks: %zu failed, %zu warned.",
                  json_array_size(checks), failures, warnings);
}

void report_doctor(struct page *page, const json_t *result) {
    report_checks(page, result);
    page_gap(page);
    report_tally(page, json_object_get(result, "checks"));
}
