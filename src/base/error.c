#include "base/error.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

void error_set(struct error *err, enum error_kind kind, const char *format, ...) {
    // Formatted aside, because an argument may be the old message.
    char message[sizeof err->message + 8];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    err->kind = kind;
    TEXT_COPY(err->message, message);
}

void error_prefix(struct error *err, const char *format, ...) {
    char context[sizeof err->message / 2];
    va_list args;
    va_start(args, format);
    vsnprintf(context, sizeof context, format, args);
    va_end(args);
    error_set(err, err->kind, "%s: %s", context, err->message);
}
