// What the user varied between the runs of one problem in a list: given parameters, and the launch
// sizes of a .cl file.
#pragma once

#include "model/run.h"

// One label for each run, such as "A=1 local=64". It is "" if nothing was varied, or if the label
// of any run of that problem is wider than `room`. The caller frees them.
struct label *varied_params_describe(const struct runs *runs, size_t room);
