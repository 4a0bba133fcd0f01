// What a list of trials comes to.
#pragma once

#include "model/field.h"

// Sets these members of `record`:
//   counts      of trials, by status
//   failures[]  equal ones together: status, message, count, first_trial
//   effects[]   as effects_of gives them
void digest_trials(json_t *record, const json_t *trials, const json_t *winner);
// Each trial that beat all before it: `trial` (from 1), `at_s` and `median_ms`. A new reference.
json_t *digest_convergence(const json_t *trials);
