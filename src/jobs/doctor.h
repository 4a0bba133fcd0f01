// The parts of `doctor`.
#pragma once

#include "jobs/agenda.h"

struct finding {
    const char *name, *status;   // ok, warn or fail
    const char *icd;             // optional
    const struct device *device; // optional
    const char *fix;             // for every warning and failure
};

void doctor_add(json_t *checks, struct finding finding, const char *format, ...) PRINTF_LIKE(3, 4);

// What the listing tells of each driver and device.
void doctor_check_drivers(json_t *checks, const struct listing *listing);
// `system` is the reply of a worker under the machine's own loader settings.
void doctor_check_loader(json_t *checks, const struct listing *listing, const json_t *system);
// What the file system tells: unregistered libraries, device nodes, cards without a driver. Every
// path is under `root`, which is "" but in tests.
void doctor_check_machine(json_t *checks, const struct listing *listing, const char *root);

struct soak;
struct soak *soak_start(struct job *job, const struct device *device);
bool soak_step(struct soak *soak); // true once its findings have been added
void soak_free(struct soak *soak);
