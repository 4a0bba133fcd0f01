#include "report/varied_params.h"

#include "base/key_index.h"
#include "base/mem.h"
#include "report/report.h"

// In place of a problem's number, for tunings, traces, checks and runs that failed.
#define LEFT_OUT SIZE_MAX

// Without --local, the local size of a .cl file is among its parameters.
static void add_launch(const struct run *run, struct settings *choices) {
    if (!run->input.document.length || run->facts.launches.count != 1)
        return;
    const struct launch_size *launch = &run->facts.launches.items[0];
    settings_set_text(choices, "global", launch_sides(&launch->global, "x").text);
    if (launch->local.count && !settings_has(&run->params, "LOCAL_X"))
        settings_set_text(choices, "local", launch_sides(&launch->local, "x").text);
}

static void keep_shared(struct settings *shared, const struct settings *choices) {
    struct settings kept = SETTINGS_EMPTY;
    FOR_EACH (choice, *shared)
        if (value_identical(choice->value, settings_value(choices, choice->name)))
            settings_set(&kept, choice->name, choice->value);
    settings_release(shared);
    *shared = kept;
}

// Gives each run's problem a number, and lists the choices that all runs of each problem share.
// The caller frees the numbers.
static size_t *group_runs(const struct runs *runs, struct settings_list *shared) {
    size_t *problems = mem_alloc(runs->count, sizeof *problems);
    struct key_index titles = {0};
    for (size_t i = 0; i < runs->count; i++) {
        const struct run *run = &runs->items[i];
        if (run->kind != RUN_KIND_RUN || run->status != STATUS_OK) {
            problems[i] = LEFT_OUT;
            continue;
        }
        problems[i] = key_index_add(&titles, report_what(run).text);
        struct settings choices = settings_copy(&run->params);
        add_launch(run, &choices);
        if (problems[i] < shared->count)
            keep_shared(&shared->items[problems[i]], &choices);
        else
            settings_list_add(shared, &choices);
        settings_release(&choices);
    }
    key_index_release(&titles);
    return problems;
}

static struct label describe(const struct run *run, const struct settings *shared) {
    struct settings own = SETTINGS_EMPTY;
    if (run->params_from == PARAMS_GIVEN)
        settings_set_all(&own, &run->params);
    add_launch(run, &own);
    FOR_EACH (choice, *shared)
        settings_remove(&own, choice->name);
    const struct label described = own.count ? settings_label(&own) : (struct label){""};
    settings_release(&own);
    return described;
}

struct label *varied_params_describe(const struct runs *runs, size_t room) {
    struct settings_list shared = {0};
    size_t *problems = group_runs(runs, &shared);
    struct label *labels = mem_alloc(runs->count, sizeof *labels);
    bool *is_too_wide = mem_alloc(shared.count, sizeof *is_too_wide);
    for (size_t i = 0; i < runs->count; i++) {
        if (problems[i] == LEFT_OUT)
            continue;
        labels[i] = describe(&runs->items[i], &shared.items[problems[i]]);
        if (page_columns(labels[i].text) > room)
            is_too_wide[problems[i]] = true;
    }
    for (size_t i = 0; i < runs->count; i++)
        if (problems[i] != LEFT_OUT && is_too_wide[problems[i]])
            labels[i] = (struct label){""};
    free(is_too_wide);
    free(problems);
    settings_list_release(&shared);
    return labels;
}
