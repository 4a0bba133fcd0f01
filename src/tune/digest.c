#include "tune/digest.h"

#include "model/status.h"
#include "tune/effects.h"

#include <math.h>

enum { MOST_FAILURES = 20 };

static void count_failure(json_t *failures, const json_t *trial, size_t number) {
    const char *status = field_text(trial, "status"), *message = field_text(trial, "message");
    json_t *group = NULL;
    FOR_EACH_ITEM (known, failures)
        if (field_is(known, "status", status) &&
            (field_is(known, "message", message) || status_of(trial) == STATUS_WRONG))
            group = known;
    if (!group && json_array_size(failures) < MOST_FAILURES) {
        group = field_append_object(failures);
        field_set_text(group, "status", status);
        field_set_text(group, "message", message);
        field_set_size(group, "first_trial", number);
    }
    field_set_size(group, "count", field_size(group, "count") + 1);
}

void digest_trials(json_t *record, const json_t *trials, const json_t *winner) {
    json_t *counts = json_object(), *failures = json_array();
    FOR_EACH_ITEM (trial, trials) {
        const enum status status = status_of(trial);
        field_set_size(counts, status_name(status), field_size(counts, status_name(status)) + 1);
        if (status != STATUS_OK && status != STATUS_INTERRUPTED)
            count_failure(failures, trial, trial_at + 1);
    }
    json_object_set_new(record, "effects", effects_of(trials, winner));
    json_object_set_new(record, "counts", counts);
    json_object_set_new(record, "failures", failures);
}

json_t *digest_convergence(const json_t *trials) {
    json_t *steps = json_array();
    double best = INFINITY;
    FOR_EACH_ITEM (trial, trials) {
        if (status_of(trial) != STATUS_OK || !(field_real(trial, "median_ms") < best))
            continue;
        best = field_real(trial, "median_ms");
        json_t *step = field_append_object(steps);
        field_set_size(step, "trial", trial_at + 1);
        field_set_real(step, "at_s", field_real(trial, "at_s"));
        field_set_real(step, "median_ms", best);
    }
    return steps;
}
