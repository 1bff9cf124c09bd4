/* error.h - the message that a failing function leaves for its caller
 *
 * Failure is -1 or NULL with the caller's struct filled in.  A message gives the cause, then the cure;
 * each caller that knows more about the place puts that in front. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

struct error {
    char message[1024];
    char culprit[128]; /* the offending text, if any, by which a reader finds the line */
};

/* Replace the message and forget the culprit. */
PRINTF_LIKE(2) void error_format(struct error *err, const char *format, ...);

/* Put "PLACE: " in front of the message. */
PRINTF_LIKE(2) void error_prepend(struct error *err, const char *format, ...);

/* The same two as expressions worth -1, for `return error_set(...)`. */
#define error_set(...) (error_format(__VA_ARGS__), -1)
#define error_place(...) (error_prepend(__VA_ARGS__), -1)

/* Name the offending text of the message just set.  Return -1. */
int error_blame(struct error *err, const char *culprit);

#endif
