/* error.h - the message that a failing function leaves for its caller
 *
 * A function that fails returns -1 or NULL, and fills in the caller's `struct error`.  The message gives the
 * cause, then the fix.  Each caller that knows more about the place, such as the file name, puts that in
 * front. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

struct error {
    char message[1024];
    char culprit[128]; /* the offending text, if any; a file reader searches for it to find the line */
};

/* Replace the message and clear the culprit. */
PRINTF_LIKE(2) void error_format(struct error *err, const char *format, ...);

/* Put "PLACE: " in front of the message. */
PRINTF_LIKE(2) void error_prepend(struct error *err, const char *format, ...);

/* error_format and error_prepend as expressions whose value is -1, for `return error_set(...)`. */
#define error_set(...) (error_format(__VA_ARGS__), -1)
#define error_place(...) (error_prepend(__VA_ARGS__), -1)

/* Record the offending text for the message that was just set.  Return -1. */
int error_blame(struct error *err, const char *culprit);

#endif
