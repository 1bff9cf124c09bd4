#include "format/cron.h"

#include <ctype.h>
#include <strings.h>
#include <time.h>

#include "base/bits.h"
#include "base/text.h"

#define DAY (24 * HOUR)
#define LARGEST_CLOCK_CHANGE (3 * HOUR)

static const struct range {
    unsigned long least, most;
    const char *names; /* three letters for each value, starting with `least` */
} ranges[CRON_FIELDS] = { { 0, 59, "" },
                          { 0, 23, "" },
                          { 1, 31, "" },
                          { 1, 12, "janfebmaraprmayjunjulaugsepoctnovdec" },
                          { 0, 6, "sunmontuewedthufrisat" } };

/* Parse a number or a name.  If there is neither, return a value that is out of range for every field. */
static unsigned long take_value(const char **text, const struct range *range)
{
    for (size_t i = 0; range->names[3 * i]; i++) {
        if (strncasecmp(*text, range->names + 3 * i, 3) == 0) {
            *text += 3;
            return range->least + i;
        }
    }
    char *end;
    unsigned long value = strtoul(*text, &end, 10);
    if (!isdigit((unsigned char)**text))
        return UINT32_MAX;
    *text = end;
    return value;
}

static bool take(const char **text, const char *signs)
{
    bool found = **text && strchr(signs, **text);
    *text += found;
    return found;
}

/* Parse one field, and return a bit for each value that it allows.  Return 0 if the field is malformed. */
static uint64_t take_field(const char **text, const struct range *range, bool *unrestricted)
{
    uint64_t allowed = 0;
    *text += strspn(*text, " \t");
    do {
        bool any = take(text, "*?");
        unsigned long first = any ? range->least : take_value(text, range);
        bool bounded = !any && take(text, "-");
        unsigned long last = bounded ? take_value(text, range) : range->most;
        bool stepped = take(text, "/");
        unsigned long step = stepped ? take_value(text, &ranges[CRON_MINUTE]) : 1;
        last = any || bounded || stepped ? last : first;
        if (first < range->least || last > range->most || first > last || step == 0 || step >= UINT32_MAX)
            return 0;
        *unrestricted |= any && step == 1;
        for (; first <= last && first < 64; first += step)
            allowed |= BIT(first);
    } while (take(text, ","));
    return strchr(" \t", **text) ? allowed : 0;
}

int cron_parse(const char *text, struct cron *cron, struct error *err)
{
    static const char *const words[][2] = { { "@yearly", "0 0 1 1 *" },  { "@annually", "0 0 1 1 *" },
                                            { "@monthly", "0 0 1 * *" }, { "@weekly", "0 0 * * 0" },
                                            { "@daily", "0 0 * * *" },   { "@midnight", "0 0 * * *" },
                                            { "@hourly", "0 * * * *" } };
    const char *rest = text;
    *cron = (struct cron){ .either_day = true };
    if (starts_with(text, "@every ")) {
        int status = duration_parse(text + strlen("@every "), &cron->period, err);
        cron->period = MAX(cron->period, SECOND);
        return status;
    }
    for (size_t i = 0; i < ARRAY_LEN(words); i++)
        rest = same(text, words[i][0]) ? words[i][1] : rest;
    bool valid = true;
    for (enum cron_field field = 0; valid && field < CRON_FIELDS; field++) {
        bool unrestricted = false;
        cron->allowed[field] = take_field(&rest, &ranges[field], &unrestricted);
        cron->either_day &= !unrestricted || (field != CRON_DAY && field != CRON_WEEKDAY);
        valid = cron->allowed[field];
    }
    if (valid && !rest[strspn(rest, " \t")])
        return 0;
    return error_set(err,
                     "\"%.60s\" is not a schedule; write minute, hour, day, month and weekday, as in "
                     "\"*/5 * * * *\"",
                     text);
}

static bool allows(const struct cron *cron, enum cron_field field, int64_t value)
{
    return cron->allowed[field] & BIT(value);
}

static bool allows_day(const struct cron *cron, usec time)
{
    time_t whole = round_down(time, SECOND) / SECOND;
    struct tm civil;
    gmtime_r(&whole, &civil);
    bool by_date = allows(cron, CRON_DAY, civil.tm_mday);
    bool by_weekday = allows(cron, CRON_WEEKDAY, civil.tm_wday);
    return allows(cron, CRON_MONTH, civil.tm_mon + 1) &&
           (cron->either_day ? by_date || by_weekday : by_date && by_weekday);
}

usec cron_next(const struct cron *cron, usec after, usec end)
{
    if (cron->period) {
        usec next = round_down(after, SECOND) + cron->period;
        return next < end ? next : NEVER;
    }
    for (usec time = round_down(after, MINUTE) + MINUTE; time < end;) {
        usec local = time + time_zone_offset(cron->zone, time);
        usec of_day = local - round_down(local, DAY);
        usec to_next_hour = HOUR - of_day % HOUR;
        if (!allows_day(cron, local))
            time += MAX(to_next_hour, DAY - LARGEST_CLOCK_CHANGE - of_day);
        else if (!allows(cron, CRON_HOUR, of_day / HOUR))
            time += to_next_hour;
        else if (!allows(cron, CRON_MINUTE, of_day % HOUR / MINUTE))
            time += MINUTE;
        else
            return time;
    }
    return NEVER;
}
