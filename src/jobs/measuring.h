// One measured run of one task, from the choice of parameters to the stored record.
#pragma once

#include "jobs/agenda.h"

struct measuring {
    const struct item *item;
    struct run run;
    struct device limits; // the device, less what its compiler has turned out not to allow
};

// `fresh` is as for choice_make. Each of these is true once the run is over and stored.
bool measuring_start(struct job *job, struct measuring *measuring, const struct item *item,
                     const json_t *fresh, struct worker *worker);
bool measuring_step(struct job *job, struct measuring *measuring, struct worker *worker);
