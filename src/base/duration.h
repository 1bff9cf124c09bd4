/* duration.h - time in whole microseconds: parsing and formatting */
#ifndef BASE_DURATION_H
#define BASE_DURATION_H

#include "base/error.h"
#include "base/mem.h"

typedef int64_t usec;

#define MILLISECOND ((usec)1000)
#define SECOND (1000 * MILLISECOND)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)

/* The longest duration accepted: a hundred years, so that sums of durations cannot overflow. */
#define LONGEST (HOUR * 24 * 365 * 100)

/* A time later than every other.  It stands for an event that has not happened, or for an endless
 * duration. */
#define NEVER INT64_MAX

/* Short text that can be passed straight to printf: `duration_text(t).text`. */
struct brief {
    char text[40];
};

/* Parse a Go duration such as 90s or 1h30m, from 0 to LONGEST.  Return 0, or -1 with err set. */
int duration_parse(const char *text, usec *out, struct error *err);

/* Format a duration for people, with three or four digits and a unit: "3 ms", "34.6 s" or "2.5 h". */
struct brief duration_text(usec duration);
struct brief seconds_text(double amount);

/* Format a count with thousands separators, as in 10,000. */
struct brief count_text(double count);

/* Parse an RFC 3339 time into microseconds since 1970.  Return false if the text is not such a time. */
bool timestamp_parse(const char *text, usec *out);

/* Format a time as RFC 3339 in UTC, to the second. */
struct brief timestamp_text(usec since_1970);

static inline double seconds(usec time)
{
    return (double)time / (double)SECOND;
}

/* The last whole multiple of `unit` at or before `time`, which may be negative. */
static inline usec round_down(usec time, usec unit)
{
    return time - (time % unit + unit) % unit;
}

/* `origin` is the trace's start in microseconds since 1970, or 0 if the trace has no real times.  Return
 * " (2026-01-31T12:00:52Z)" for the instant that long after it, or "" if there are no real times. */
struct brief real_time_text(usec origin, usec offset);

#endif
