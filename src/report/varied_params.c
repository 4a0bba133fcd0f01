#include "report/varied_params.h"

#include "report/report.h"

// Without --local, the local size of a .cl file is among its parameters.
static void add_launch(const struct run *run, struct settings *choices) {
    if (!run->input.document.length || run->facts.launches.count != 1)
        return;
    const struct launch_size *launch = &run->facts.launches.items[0];
    settings_set_text(choices, "global", launch_sides(&launch->global, "x").text);
    if (launch->local.count && !settings_has(&run->params, "LOCAL_X"))
        settings_set_text(choices, "local", launch_sides(&launch->local, "x").text);
}

static bool has_choices(const struct run *run) {
    return run->kind == RUN_KIND_RUN && run->status == STATUS_OK;
}

static void keep_shared(struct settings *shared, const struct settings *choices) {
    struct settings kept = SETTINGS_EMPTY;
    FOR_EACH (choice, *shared)
        if (value_identical(choice->value, settings_value(choices, choice->name)))
            settings_set(&kept, choice->name, choice->value);
    settings_release(shared);
    *shared = kept;
}

static void add_run(struct varied_params *varied, const struct run *run) {
    struct settings choices = settings_copy(&run->params);
    add_launch(run, &choices);
    size_t count = varied->titles.count;
    const size_t problem = key_index_add(&varied->titles, report_what(run).text);
    if (problem == count)
        *MEM_PUSH(varied->problems, count) =
            (struct problem_choices){.shared = settings_copy(&choices)};
    else
        keep_shared(&varied->problems[problem].shared, &choices);
    settings_release(&choices);
}

static struct problem_choices *problem_of(const struct varied_params *varied,
                                          const struct run *run) {
    return &varied->problems[key_index_find(&varied->titles, report_what(run).text)];
}

static struct label describe(const struct problem_choices *problem, const struct run *run) {
    struct settings own = SETTINGS_EMPTY;
    if (run->params_from == PARAMS_GIVEN)
        settings_set_all(&own, &run->params);
    add_launch(run, &own);
    FOR_EACH (shared, problem->shared)
        settings_remove(&own, shared->name);
    const struct label described = own.count ? settings_label(&own) : (struct label){""};
    settings_release(&own);
    return described;
}

struct varied_params varied_params_find(const struct runs *runs) {
    struct varied_params varied = {0};
    FOR_EACH (run, *runs)
        if (has_choices(run))
            add_run(&varied, run);
    FOR_EACH (run, *runs) {
        if (!has_choices(run))
            continue;
        struct problem_choices *problem = problem_of(&varied, run);
        const size_t width = page_columns(describe(problem, run).text);
        problem->widest = MAX(problem->widest, width);
    }
    return varied;
}

struct label varied_params_of(const struct varied_params *varied, const struct run *run,
                              size_t room) {
    if (!has_choices(run))
        return (struct label){""};
    const struct problem_choices *problem = problem_of(varied, run);
    return problem->widest <= room ? describe(problem, run) : (struct label){""};
}

void varied_params_release(struct varied_params *varied) {
    for (size_t i = 0; i < varied->titles.count; i++)
        settings_release(&varied->problems[i].shared);
    free(varied->problems);
    key_index_release(&varied->titles);
}
