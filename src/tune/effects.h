// Which parameters mattered in a set of trials.
#pragma once

#include "model/field.h"

// For each parameter that varied among the good `trials`, strongest first: its `name`, the `share`
// of the variance of log time that its value explains, and `values[]` (`value`, `trials`,
// `best_ms`). Where variants competed, the other parameters are judged within the variant of
// `winner`.
json_t *effects_of(const json_t *trials, const json_t *winner);
