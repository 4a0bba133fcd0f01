#include "tune/effects.h"

#include "base/mem.h"
#include "base/stats.h"
#include "model/params.h"
#include "model/status.h"

#include <math.h>

struct level {
    json_t *value;
    double count, sum, best_ms;
};

static int by_value(const void *left, const void *right) {
    const double a = json_number_value(((const struct level *)left)->value);
    const double b = json_number_value(((const struct level *)right)->value);
    return (a > b) - (a < b);
}

static json_t *effect_of(const json_t *trials, const char *name, const char *variant) {
    struct level *levels = NULL;
    size_t level_count = 0;
    double count = 0, sum = 0, squares = 0;
    FOR_EACH_ITEM (trial, trials) {
        const json_t *params = json_object_get(trial, "params");
        json_t *value = json_object_get(params, name);
        const double ms = field_real(trial, "median_ms");
        if (status_of(trial) != STATUS_OK || !(ms > 0) || !value ||
            (variant && !field_is(params, PARAMS_VARIANT, variant)))
            continue;
        size_t at = 0;
        while (at < level_count && !json_equal(levels[at].value, value))
            at++;
        if (at == level_count)
            *MEM_PUSH(levels, level_count) = (struct level){.value = value, .best_ms = ms};
        levels[at].count++;
        levels[at].sum += log(ms);
        levels[at].best_ms = fmin(levels[at].best_ms, ms);
        count++;
        sum += log(ms);
        squares += log(ms) * log(ms);
    }
    json_t *effect = NULL;
    if (level_count > 1 && count > (double)level_count) {
        qsort(levels, level_count, sizeof *levels, by_value);
        json_t *values = json_array();
        double within = squares;
        for (size_t i = 0; i < level_count; i++) {
            within -= levels[i].sum * levels[i].sum / levels[i].count;
            json_array_append_new(values, json_pack("{sOsIsf}", "value", levels[i].value, "trials",
                                                    (json_int_t)levels[i].count, "best_ms",
                                                    levels[i].best_ms));
        }
        // Adjusted for the number of values, or a parameter with many would explain noise.
        const double total = (squares - sum * sum / count) / (count - 1);
        const double share = total > 0 ? 1 - within / (count - (double)level_count) / total : 0;
        effect = json_pack("{sssfso}", "name", name, "share", fmax(share, 0), "values", values);
    }
    free(levels);
    return effect;
}

json_t *effects_of(const json_t *trials, const json_t *winner) {
    json_t *effects = json_array();
    FOR_EACH_KEY (name, winner) {
        json_t *effect =
            effect_of(trials, name,
                      text_equal(name, PARAMS_VARIANT) ? NULL : field_text(winner, PARAMS_VARIANT));
        size_t at = 0;
        while (field_real(json_array_get(effects, at), "share") >= field_real(effect, "share"))
            at++;
        if (effect)
            json_array_insert_new(effects, at, effect);
    }
    return effects;
}
