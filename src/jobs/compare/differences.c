// What, besides their speed, differs between the two sides of a pair.
#include "jobs/compare/differences.h"

#include <math.h>

// Readings that differ by less than these shares are taken to be the same.
static const double CLOCK_CHANGE = 0.03;
static const double POWER_CHANGE = 0.15;
static const double LIMIT_CHANGE = 0.01;

static void add_difference(struct differences *differences, const char *name, struct value a,
                           struct value b) {
    struct difference *difference = RECORD_PUSH(&DIFFERENCE_TYPE, differences);
    text_set(&difference->name, name);
    difference->a = value_copy(a);
    difference->b = value_copy(b);
}

static void compare_texts(struct differences *differences, const char *name, const char *a,
                          const char *b) {
    if (!text_equal(a, b))
        add_difference(differences, name, value_text_or_none(a), value_text_or_none(b));
}

// Each difference is called PREFIX.NAME.
static void compare_settings(struct differences *differences, const char *prefix,
                             const struct settings *a, const struct settings *b) {
    FOR_EACH (setting, *a) {
        const struct value *other = settings_find(b, setting->name);
        if (!other || !value_identical(setting->value, *other))
            add_difference(differences, label_of("%s.%s", prefix, setting->name).text,
                           setting->value, settings_value(b, setting->name));
    }
    FOR_EACH (setting, *b)
        if (!settings_has(a, setting->name))
            add_difference(differences, label_of("%s.%s", prefix, setting->name).text, value_none(),
                           setting->value);
}

static void compare_inputs(struct differences *differences, const struct task_input *a,
                           const struct task_input *b) {
    compare_texts(differences, "weights", text_get(&a->weights), text_get(&b->weights));
    // The empty board has no moves, and yet it differs from having no position at all.
    const struct value moves_a = value_text_or_none(text_get(&a->moves));
    const struct value moves_b = value_text_or_none(text_get(&b->moves));
    if (a->has_position != b->has_position || !value_identical(moves_a, moves_b))
        add_difference(differences, "moves", moves_a, moves_b);
}

// Launches pair in their order.
static void compare_launches(struct differences *differences, const struct launch_sizes *a,
                             const struct launch_sizes *b) {
    if (a->count != b->count)
        return;
    for (size_t i = 0; i < a->count; i++) {
        const struct launch_size *one = &a->items[i];
        const struct launch_size *other = &b->items[i];
        const struct label prefix =
            a->count == 1 ? label_of("launch") : label_of("launch%zu", i + 1);
        compare_texts(differences, label_of("%s.global", prefix.text).text,
                      launch_sides(&one->global, "x").text, launch_sides(&other->global, "x").text);
        compare_texts(differences, label_of("%s.local", prefix.text).text,
                      launch_local_name(&one->local).text, launch_local_name(&other->local).text);
    }
}

static void compare_counts(struct differences *differences, const char *name, int64_t a,
                           int64_t b) {
    if (a != b)
        add_difference(differences, name, value_int(a), value_int(b));
}

static void compare_traces(struct differences *differences, const struct trace *a,
                           const struct trace *b) {
    if (!a->known || !b->known)
        return;
    compare_counts(differences, "exit_status", a->exit_status, b->exit_status);
    compare_counts(differences, "every", (int64_t)a->every, (int64_t)b->every);
    compare_counts(differences, "launch_count", (int64_t)a->launches, (int64_t)b->launches);
    compare_counts(differences, "build_count", (int64_t)a->build_count, (int64_t)b->build_count);
}

static void compare_readings(struct differences *differences, const char *name, double a, double b,
                             double least_change) {
    if (fabs(b / a - 1) >= least_change)
        add_difference(differences, name, value_real(round(a)), value_real(round(b)));
}

static void compare_sensors(struct differences *differences, const struct sensors *a,
                            const struct sensors *b) {
    compare_readings(differences, "clock_mhz", a->clock_mhz, b->clock_mhz, CLOCK_CHANGE);
    compare_readings(differences, "power_limit_w", a->power_limit_w, b->power_limit_w,
                     LIMIT_CHANGE);
    compare_readings(differences, "power_w", a->power_w, b->power_w, POWER_CHANGE);
    if (!isfinite(a->watched_s) || !isfinite(b->watched_s))
        return;
    char *causes_a = strings_join(&a->throttled, ", ");
    char *causes_b = strings_join(&b->throttled, ", ");
    compare_texts(differences, "throttled", causes_a, causes_b);
    free(causes_a);
    free(causes_b);
}

// A clock explains a change only if it moved the same way, and by a fair part of it.
static void name_cause(struct pair *pair, const struct sensors *a, const struct sensors *b) {
    const double clock_change = b->clock_mhz / a->clock_mhz;
    if (!(fabs(clock_change - 1) >= CLOCK_CHANGE) ||
        !(log(clock_change) / log(pair->speedup) >= 0.5))
        return;
    const struct sensors *slower = clock_change < 1 ? b : a;
    text_addf(&pair->cause, "the clock went from %.0f to %.0f MHz", a->clock_mhz, b->clock_mhz);
    if (fabs(b->power_limit_w / a->power_limit_w - 1) >= LIMIT_CHANGE)
        text_addf(&pair->cause, ", and the power limit from %.0f to %.0f W", a->power_limit_w,
                  b->power_limit_w);
    else if (strings_have(&slower->throttled, THROTTLED_THERMAL))
        text_addf(&pair->cause, "; %s was throttled by heat", slower == a ? "A" : "B");
    else if (strings_have(&slower->throttled, THROTTLED_POWER))
        text_addf(&pair->cause, "; %s was power-capped", slower == a ? "A" : "B");
}

// That of its first run that is not good, if there is one.
static enum status group_status(const struct run_group *group) {
    for (size_t i = 0; i < group->count; i++)
        if (group->items[i]->status != STATUS_OK)
            return group->items[i]->status;
    return STATUS_OK;
}

static const char *origin_name(const struct run *run) {
    return enum_name(&PARAMS_ORIGIN_NAMES, (int)run->params_from);
}

void differences_find(struct pair *pair, const struct run_group *a, const struct run_group *b) {
    if (!a->count || !b->count)
        return;
    const struct run *before = run_group_newest(a);
    const struct run *after = run_group_newest(b);
    pair->methods_differ = !text_equal(run_method(before), run_method(after)) ||
                           before->trace.every != after->trace.every;

    struct differences *found = &pair->differences;
    compare_texts(found, "status", status_name(group_status(a)), status_name(group_status(b)));
    compare_texts(found, "device", before->device.name, after->device.name);
    compare_texts(found, "driver", before->device.driver, after->device.driver);
    compare_texts(found, "method", run_method(before), run_method(after));
    compare_texts(found, "workload", before->workload, after->workload);
    compare_texts(found, "host", before->host, after->host);
    compare_texts(found, "source", before->source, after->source);
    compare_texts(found, "version", before->version, after->version);
    compare_texts(found, "source_hash", before->source_hash, after->source_hash);
    compare_texts(found, "params_from", origin_name(before), origin_name(after));
    if (text_equal(before->device.model, after->device.model)) {
        compare_sensors(found, &before->sensors, &after->sensors);
        name_cause(pair, &before->sensors, &after->sensors);
    }
    compare_inputs(found, &before->input, &after->input);
    compare_traces(found, &before->trace, &after->trace);
    compare_settings(found, "problem", &before->problem, &after->problem);
    compare_settings(found, "params", &before->params, &after->params);
    compare_launches(found, &before->facts.launches, &after->facts.launches);
}
