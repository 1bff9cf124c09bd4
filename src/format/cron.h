/* cron.h - parse a CronJob's schedule, and find the times at which it fires
 *
 * Time 0 is midnight at the start of a Monday, 1 January. */
#ifndef FORMAT_CRON_H
#define FORMAT_CRON_H

#include "base/duration.h"

enum cron_field { CRON_MINUTE, CRON_HOUR, CRON_DAY, CRON_MONTH, CRON_WEEKDAY, CRON_FIELDS };

struct cron {
    uint64_t allowed[CRON_FIELDS]; /* a bit for each allowed value */
    bool either_day; /* day of month and weekday are both restricted, so a match of either is enough */
    usec period;     /* the interval of an @every schedule, or 0 */
};

/* Parse five fields, or a word such as @hourly.  Return 0, or -1 with err set. */
int cron_parse(const char *text, struct cron *cron, struct error *err);

/* The first instant of the schedule that is after `after` and before `end`, or NEVER. */
usec cron_next(const struct cron *cron, usec after, usec end);

#endif
