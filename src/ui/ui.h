#pragma once

#include "jobs/job.h"

// The terminal UI, until the user quits. `base` gives the database, the drivers and the deadline.
bool ui_run(const struct request *base, struct error *err);
