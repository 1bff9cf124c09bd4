#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_format(struct error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(err->message, sizeof err->message, format, args);
    va_end(args);
    err->culprit[0] = '\0';
}

void error_prepend(struct error *err, const char *format, ...)
{
    struct error inner = *err;
    va_list args;
    va_start(args, format);
    vsnprintf(err->message, sizeof err->message / 2, format, args);
    va_end(args);
    size_t used = strlen(err->message);
    size_t room = sizeof err->message - used;
    snprintf(err->message + used, room, ": %.*s", (int)room - 3, inner.message);
}

int error_blame(struct error *err, const char *culprit)
{
    snprintf(err->culprit, sizeof err->culprit, "%s", culprit);
    return -1;
}
