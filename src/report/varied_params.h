// What the user varied between the runs of one problem in a list: given parameters, and the launch
// sizes of a .cl file.
#pragma once

#include "base/key_index.h"
#include "model/run.h"

struct problem_choices {
    struct settings shared; // by all of its runs
    size_t widest;          // the columns of its runs' longest description
};

struct varied_params {
    struct key_index titles;
    struct problem_choices *problems;
};

struct varied_params varied_params_find(const struct runs *runs);
// For one of those runs, as "A=1 local=64". It is "" if nothing was varied, or if the description
// of any run of that problem is wider than `room`.
struct label varied_params_of(const struct varied_params *varied, const struct run *run,
                              size_t room);
void varied_params_release(struct varied_params *varied);
