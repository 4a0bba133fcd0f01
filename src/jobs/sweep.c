#include "jobs/sweep.h"

#include "workload/custom.h"

// One option's values. They replace the option, or its repeat number `item`.
struct axis {
    const char *option;
    bool is_repeated;
    size_t item;
    struct label prefix; // "NAME=" before each value of a variable
    struct strings values;
};

void sweep_release(struct sweep *sweep) {
    FOR_EACH (point, *sweep) {
        settings_release(&point->options);
        text_free(&point->name);
    }
    free(sweep->items);
    *sweep = (struct sweep){0};
}

static void set_value(struct sweep_point *point, const struct axis *axis, const char *value) {
    if (!axis->is_repeated) {
        settings_set_text(&point->options, axis->option, value);
        return;
    }
    struct text assignment = {0};
    text_addf(&assignment, "%s%s", axis->prefix.text, value);
    const struct value all = settings_value(&point->options, axis->option);
    struct value_list items = {0};
    for (size_t i = 0; i < all.count; i++)
        value_list_add(&items, i == axis->item ? value_text(assignment.data) : all.items[i]);
    settings_set(&point->options, axis->option, value_of_list(&items));
    for (char *at = assignment.data; (at = strchr(at, '/'));) // the name may become a folder's
        *at = '_';
    text_join(&point->name, ",", assignment.data);
    value_list_release(&items);
    text_free(&assignment);
}

// "1,000,000" is a number as people write it, and no sweep over 1, 0 and 0.
static bool has_digit_group(const struct strings *values) {
    for (size_t i = 1; i < values->count; i++)
        if (text_is_digits(values->items[i]) && strlen(values->items[i]) == 3 &&
            *values->items[i] == '0')
            return true;
    return false;
}

// Releases the axis.
static void multiply(struct sweep *sweep, struct axis *axis, struct error *err) {
    const size_t count = axis->values.count;
    if (count > 1 && has_digit_group(&axis->values))
        error_set(err, ERROR_USAGE,
                  "--%s: commas separate the values of a sweep; write 1000000 or 1M", axis->option);
    if (count * sweep->count > SWEEP_MOST_POINTS)
        error_set(err, ERROR_USAGE, "a sweep may have at most %d points", SWEEP_MOST_POINTS);
    if (count > 1 && !err->kind) {
        struct sweep larger = {0};
        FOR_EACH (point, *sweep)
            FOR_EACH (value, axis->values) {
                struct sweep_point *added = LIST_PUSH(&larger);
                added->options = settings_copy(&point->options);
                text_set(&added->name, text_get(&point->name));
                set_value(added, axis, *value);
            }
        sweep_release(sweep);
        *sweep = larger;
    }
    strings_release(&axis->values);
}

static void multiply_by_variables(struct sweep *sweep, const struct setting *set,
                                  struct error *err) {
    for (size_t item = 0; item < set->value.count; item++) {
        const char *text = set->value.items[item].text;
        const char *equals = strchr(text, '=');
        if (!equals || custom_option_has_second_name(equals + 1)) // which the workload refuses
            continue;
        struct axis axis = {.option = set->name,
                            .is_repeated = true,
                            .item = item,
                            .prefix = label_of("%.*s", (int)MIN(equals + 1 - text, 1000), text),
                            .values = strings_split_list(equals + 1)};
        multiply(sweep, &axis, err);
    }
}

bool sweep_expand(const struct settings *options, const struct workload *workload,
                  struct sweep *sweep, struct error *err) {
    *sweep = (struct sweep){0};
    LIST_PUSH(sweep)->options = settings_copy(options);
    FOR_EACH (option, *options) {
        if (!workload_has_option(workload, option->name))
            continue;
        if (text_equal(option->name, "set")) {
            multiply_by_variables(sweep, option, err);
        } else if (text_has_word("size batch", option->name)) {
            struct axis axis = {.option = option->name,
                                .values = strings_split_list(option->value.text)};
            multiply(sweep, &axis, err);
        }
    }
    return !err->kind;
}
