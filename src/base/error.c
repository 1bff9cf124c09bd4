#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* A name from the input must not be able to start a line of its own, which a CI system may take for a
 * command. */
static void keep_on_one_line(struct error *err)
{
    for (char *newline = err->message; (newline = strchr(newline, '\n'));)
        *newline = '?';
}

void error_format(struct error *err, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(err->message, sizeof err->message, format, args);
    va_end(args);
    keep_on_one_line(err);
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
    keep_on_one_line(err);
}

int error_blame(struct error *err, const char *culprit)
{
    snprintf(err->culprit, sizeof err->culprit, "%s", culprit);
    return -1;
}
