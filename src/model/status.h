// How a run, a trial or any request to a worker ended.
#pragma once

#include "base/error.h"

#include <jansson.h>

enum status {
    STATUS_OK,
    STATUS_WRONG,
    STATUS_FAILED,
    STATUS_CRASHED,
    STATUS_TIMEOUT,
    STATUS_SKIPPED,
    STATUS_INTERRUPTED,
    STATUS_BUILD_FAILED, // trials only; a run that does not build has failed
    STATUS_COUNT,
};

const char *status_name(enum status status);
enum status status_of(const json_t *object); // from its "status"; failed if that is unknown
enum status status_from_error(const struct error *err);
