#include "model/status.h"

#include "model/field.h"

static const char *const NAMES[STATUS_COUNT] = {
    "ok", "wrong", "failed", "crashed", "timeout", "skipped", "interrupted", "build_failed"};

const char *status_name(enum status status) {
    return NAMES[status];
}

enum status status_of(const json_t *object) {
    for (enum status status = 0; status < STATUS_COUNT; status++)
        if (field_is(object, "status", NAMES[status]))
            return status;
    return STATUS_FAILED;
}

enum status status_from_error(const struct error *err) {
    switch (err->kind) {
    case ERROR_NONE:
        return STATUS_OK;
    case ERROR_UNSUPPORTED:
        return STATUS_SKIPPED;
    case ERROR_BUILD:
        return STATUS_BUILD_FAILED;
    case ERROR_WRONG:
        return STATUS_WRONG;
    default:
        return STATUS_FAILED;
    }
}
