/* cron.h - parse a CronJob's schedule, and find the times at which it fires
 *
 * Times count from 1970. */
#ifndef FORMAT_CRON_H
#define FORMAT_CRON_H

#include "format/time_zone.h"

enum cron_field { CRON_MINUTE, CRON_HOUR, CRON_DAY, CRON_MONTH, CRON_WEEKDAY, CRON_FIELDS };

struct cron {
    uint64_t allowed[CRON_FIELDS]; /* a bit for each allowed value */
    bool either_day; /* day of month and weekday are both restricted, so a match of either is enough */
    usec period;     /* the interval of an @every schedule, or 0 */
    const struct time_zone *zone; /* NULL for UTC; the caller sets it after cron_parse */
};

/* Parse five fields, or a word such as @hourly.  Return 0, or -1 with err set. */
int cron_parse(const char *text, struct cron *cron, struct error *err);

/* The first instant of the schedule that is after `after` and before `end`, or NEVER.  A time of day
 * that the clocks skip does not count, and one that they repeat counts twice. */
usec cron_next(const struct cron *cron, usec after, usec end);

#endif
