// Which parameters tell apart the runs of one problem in a list.
#pragma once

#include "base/key_index.h"
#include "model/run.h"

struct varied_params {
    struct key_index problems;
    struct settings_list common; // for each problem, the parameters that all of its runs share
};

struct varied_params varied_params_find(const struct runs *runs);
// For one of those runs: its parameters that differ between the runs of its problem, as "A=1 B=x".
// It is "" if none does.
struct label varied_params_of(const struct varied_params *varied, const struct run *run);
void varied_params_release(struct varied_params *varied);
