// Timing the finalists of a tuning against each other.
#pragma once

#include "kernels/device_task.h"

// Replaces each racer's samples by one time for each round. There is a plan for each racer.
void rounds_time(struct device_task *task, struct plan *plans, struct executions *racers);
