/* time_span.h - instants and spans of time as users type them, and where they lie in a run */
#ifndef ANALYSIS_EXPLAIN_TIME_SPAN_H
#define ANALYSIS_EXPLAIN_TIME_SPAN_H

#include "analysis/explain/time_zone.h"

enum time_form {
    TIME_ABSENT,
    TIME_AFTER_START, /* 90 or 90s */
    TIME_BEFORE_END,  /* -90s or end */
    TIME_LENGTH,      /* +90s: after the start of the span */
    TIME_OF_DAY,      /* 02:00 or 2am */
    TIME_DATE,        /* 2026-01-31, which as an end includes that day */
    TIME_DATED,       /* 2026-01-31 02:00 */
};

struct typed_time {
    enum time_form form;
    usec value; /* a duration, or a civil time */
    bool has_zone;
    struct time_zone zone;
};

/* Return false if the text is no time. */
bool typed_time_parse(const char *text, struct typed_time *out);

/* Whether it names a real time, and does not count from the start. */
static inline bool typed_time_is_real(struct typed_time time)
{
    return time.form == TIME_BEFORE_END || time.form >= TIME_OF_DAY;
}

/* What times are resolved against. */
struct run_clock {
    usec origin;           /* the run's start since 1970, or 0 if it has no real times */
    usec end;              /* from the start */
    struct time_zone zone; /* for the times that have none */
};

/* The times count from the run's start. */
struct time_span {
    usec from, to;             /* the part that the run covers */
    usec asked_from, asked_to; /* before it was cut to that */
    struct time_zone zone;
};

/* Each returns 0, or -1 with err set: a time of day occurs more than once in the run or never, a span is
 * empty, or the run has no real times.  A span may lie outside the run: time_span_cut refuses that.  If only
 * one end has a zone, the other has it too.  A time of day that ends a span is the next such time, so that a
 * span may cross midnight. */
int time_resolve(struct typed_time time, struct run_clock clock, usec *out, struct error *err);
int time_span_resolve(struct typed_time from, struct typed_time to, struct run_clock clock,
                      struct time_span *out, struct error *err);
/* Set `from` and `to`.  Return -1 with err set if the span lies outside the run. */
int time_span_cut(struct time_span *span, struct run_clock clock, struct error *err);

/* An instant of the run on the zone's clock, or else in seconds. */
struct brief clock_text(usec origin, struct time_zone zone, usec time);

#endif
