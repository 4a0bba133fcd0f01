#include "report/varied_params.h"

#include "report/report.h"

// A kernel that is run with --local has no parameter for it. The caller releases the result.
static struct settings choices_of(const struct run *run) {
    struct settings choices = settings_copy(&run->params);
    const struct launch_sizes *launches = &run->facts.launches;
    if (!choices.count && launches->count == 1 && launches->items[0].local.count)
        settings_set_text(&choices, "local", launch_sides(&launches->items[0].local, "x").text);
    return choices;
}

static void keep_shared(struct settings *common, const struct settings *params) {
    struct settings shared = SETTINGS_EMPTY;
    FOR_EACH (param, *common)
        if (value_identical(param->value, settings_value(params, param->name)))
            settings_set(&shared, param->name, param->value);
    settings_release(common);
    *common = shared;
}

struct varied_params varied_params_find(const struct runs *runs) {
    struct varied_params varied = {0};
    FOR_EACH (run, *runs) {
        if (run->kind != RUN_KIND_RUN || !run->params.known)
            continue;
        const size_t problem = key_index_add(&varied.problems, report_what(run).text);
        struct settings choices = choices_of(run);
        if (problem == varied.common.count)
            settings_list_add(&varied.common, &choices);
        else
            keep_shared(&varied.common.items[problem], &choices);
        settings_release(&choices);
    }
    return varied;
}

struct label varied_params_of(const struct varied_params *varied, const struct run *run) {
    const size_t problem = key_index_find(&varied->problems, report_what(run).text);
    if (problem == SIZE_MAX)
        return (struct label){""};
    struct settings own = choices_of(run);
    FOR_EACH (shared, varied->common.items[problem])
        settings_remove(&own, shared->name);
    const struct label described = own.count ? settings_label(&own) : (struct label){""};
    settings_release(&own);
    return described;
}

void varied_params_release(struct varied_params *varied) {
    key_index_release(&varied->problems);
    settings_list_release(&varied->common);
}
