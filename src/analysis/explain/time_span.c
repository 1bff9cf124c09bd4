#include "analysis/explain/time_span.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

#include "base/text.h"
#include "base/vec.h"

/* As an offset, this many seconds would be over 30 years.  It is a Unix time. */
#define FIRST_UNIX_TIME 1e9

enum { MOST_LISTED = 3 };

/* Each take_ function returns the rest of the text, or NULL if the text does not start that way. */

static const char *take_date(const char *text, usec *out)
{
    static const char *const formats[] = { "%Y-%m-%d", "%Y/%m/%d" };
    for (size_t i = 0; i < ARRAY_LEN(formats) && strspn(text, "0123456789") == 4; i++) {
        struct tm civil = { 0 };
        const char *rest = strptime(text, formats[i], &civil);
        int day = civil.tm_mday;
        *out = timegm(&civil) * SECOND;
        if (rest && civil.tm_mday == day) /* timegm turns 30 February into a day in March */
            return rest;
    }
    return NULL;
}

static const char *take_time_of_day(const char *text, usec *out)
{
    static const char *const formats[] = { "%I:%M:%S %p", "%I:%M %p", "%I %p", "%H:%M:%S", "%H:%M" };
    *out = DAY;
    if (starts_with(text, "24:00"))
        return text + strlen(starts_with(text, "24:00:00") ? "24:00:00" : "24:00");
    for (size_t i = 0; i < ARRAY_LEN(formats); i++) {
        struct tm civil = { 0 };
        const char *rest = strptime(text, formats[i], &civil);
        if (!rest)
            continue;
        *out = civil.tm_hour * HOUR + civil.tm_min * MINUTE + civil.tm_sec * SECOND;
        if (*rest == '.' && same(formats[i], "%H:%M:%S"))
            for (usec digit = SECOND / 10; *++rest >= '0' && *rest <= '9'; digit /= 10)
                *out += digit * (*rest - '0');
        return rest;
    }
    return NULL;
}

static bool parse_clock(const char *text, struct typed_time *out)
{
    usec date = 0;
    usec time_of_day = 0;
    const char *after_date = take_date(text, &date);
    const char *rest =
        take_time_of_day(after_date ? after_date + strspn(after_date, "Tt_ ") : text, &time_of_day);
    if (after_date)
        *out = rest ? (struct typed_time){ .form = TIME_DATED, .value = date + time_of_day }
                    : (struct typed_time){ .form = TIME_DATE, .value = date };
    else
        *out = (struct typed_time){ .form = TIME_OF_DAY, .value = time_of_day % DAY };
    rest = rest ? rest : after_date;
    if (!rest)
        return false;
    rest += strspn(rest, " ");
    out->has_zone = *rest;
    return !*rest || time_zone_parse_offset(rest, &out->zone);
}

bool typed_time_parse(const char *text, struct typed_time *out)
{
    struct error ignored;
    double number;
    *out = (struct typed_time){ .form = *text == '+' ? TIME_LENGTH : TIME_AFTER_START };
    if (parse_real(text, &number)) {
        if (!(fabs(number) < 2 * seconds(LONGEST)))
            return false;
        out->value = llround(number * (double)SECOND);
        if (number >= FIRST_UNIX_TIME)
            *out = (struct typed_time){ .form = TIME_DATED, .value = out->value, .has_zone = true };
        return true;
    }
    if (*text == '-' || same(text, "end"))
        out->form = TIME_BEFORE_END;
    return is_one_of(text, "start end") ||
           duration_parse(text + (*text == '-'), &out->value, &ignored) == 0 || parse_clock(text, out);
}

struct brief clock_text(usec origin, struct time_zone zone, usec time)
{
    struct brief brief;
    snprintf(brief.text, sizeof brief.text, "%.10g s", seconds(time));
    return origin ? time_zone_timestamp(zone, origin + time) : brief;
}

typedef VEC(usec) instants;

/* The offsets from `first` to `last` at which the clock shows this time of day, in order. */
static instants occurrences(struct typed_time time, usec origin, usec first, usec last)
{
    instants found = { 0 };
    for (usec day = round_down(origin + first, DAY) - DAY; day <= origin + last + DAY; day += DAY) {
        usec each[2];
        size_t count = time_zone_instants(time.zone, day + time.value, each);
        for (size_t i = 0; i < count; i++)
            if (each[i] >= origin + first && each[i] <= origin + last)
                vec_push(found, each[i] - origin);
    }
    return found;
}

static usec next_occurrence(struct typed_time time, usec origin, usec after)
{
    instants found = occurrences(time, origin, after + 1, after + 2 * DAY);
    usec next = found.len ? found.at[0] : after;
    vec_release(found);
    return next;
}

static usec last_occurrence(struct typed_time time, usec origin, usec before)
{
    instants found = occurrences(time, origin, before - 2 * DAY, before - 1);
    usec last = found.len ? vec_last(found) : before;
    vec_release(found);
    return last;
}

static usec occurrence_on_day_of(struct typed_time time, usec origin, usec offset)
{
    usec each[2];
    time_zone_instants(time.zone, round_down(time_zone_civil(time.zone, origin + offset), DAY) + time.value,
                       each);
    return each[0] - origin;
}

static int refuse_several(const usec *found, size_t count, usec origin, struct time_zone zone,
                          struct error *err)
{
    struct text list = { 0 };
    for (size_t i = count - MIN(count, MOST_LISTED); i < count; i++)
        text_format(&list, "%s%s", list.len ? " or " : "", clock_text(origin, zone, found[i]).text);
    error_format(err, "that time of day (%s) occurs %zu times in the input; write it with its date, as in %s",
                 time_zone_text(zone).text, count, text_string(&list));
    text_release(&list);
    return -1;
}

/* Take the only occurrence, or leave *out alone if there is none.  Release the list. */
static int take_only(instants found, usec origin, struct time_zone zone, usec *out, struct error *err)
{
    int status = found.len > 1 ? refuse_several(found.at, found.len, origin, zone, err) : 0;
    if (found.len == 1)
        *out = found.at[0];
    vec_release(found);
    return status;
}

/* A time of day that the run lacks is taken on the day on which it starts, or for an end, on which it ends.
 */
static int resolve_alone(struct typed_time time, struct run_clock clock, bool is_end, usec *out,
                         struct error *err)
{
    if (time.form == TIME_OF_DAY) {
        *out = occurrence_on_day_of(time, clock.origin, is_end ? clock.end : 0);
        return take_only(occurrences(time, clock.origin, 0, clock.end), clock.origin, time.zone, out, err);
    }
    if (time.form < TIME_OF_DAY) {
        bool from_end = time.form == TIME_BEFORE_END || (time.form == TIME_ABSENT && is_end);
        *out = from_end ? clock.end - time.value : time.value;
        return 0;
    }
    usec each[2];
    size_t count =
        time_zone_instants(time.zone, time.value + (time.form == TIME_DATE && is_end ? DAY : 0), each);
    *out = each[0] - clock.origin;
    return count > 1
               ? refuse_several((usec[]){ *out, each[1] - clock.origin }, 2, clock.origin, time.zone, err)
               : 0;
}

static int check_clock(struct typed_time time, struct run_clock clock, struct error *err)
{
    if (time.form >= TIME_OF_DAY && !clock.origin)
        return error_set(err,
                         "the input has no clock times; write the time since its start, such as 90s or 2h");
    return 0;
}

static int refuse_outside(const char *what, struct run_clock clock, struct time_zone zone, struct error *err)
{
    struct text hint = { 0 };
    if (clock.origin)
        text_format(&hint, "; times are in %s, and --timezone chooses another zone",
                    time_zone_text(zone).text);
    error_format(err, "%s is outside the input, which runs from %s to %s%s", what,
                 clock_text(clock.origin, zone, 0).text, clock_text(clock.origin, zone, clock.end).text,
                 hint.len ? text_string(&hint) : "; choose a time between those");
    text_release(&hint);
    return -1;
}

int time_resolve(struct typed_time time, struct run_clock clock, usec *out, struct error *err)
{
    time.zone = time.has_zone ? time.zone : clock.zone;
    if (check_clock(time, clock, err) || resolve_alone(time, clock, false, out, err))
        return -1;
    if (time.form == TIME_OF_DAY && (*out < 0 || *out > clock.end))
        return refuse_outside("that time of day", clock, time.zone, err);
    return 0;
}

static bool follows_start(struct typed_time to)
{
    return to.form == TIME_OF_DAY || to.form == TIME_LENGTH;
}

static usec end_after(struct typed_time to, usec origin, usec from)
{
    return to.form == TIME_LENGTH ? from + to.value : next_occurrence(to, origin, from);
}

/* Such a span recurs every day.  Take the one that overlaps the run. */
static int resolve_daily_start(struct typed_time from, struct typed_time to, struct run_clock clock,
                               usec *out, struct error *err)
{
    instants starts = occurrences(from, clock.origin, -DAY - HOUR, clock.end);
    while (starts.len && end_after(to, clock.origin, starts.at[0]) <= 0)
        vec_remove(starts, 0);
    *out = occurrence_on_day_of(from, clock.origin, 0);
    return take_only(starts, clock.origin, from.zone, out, err);
}

static int resolve_ends(struct typed_time from, struct typed_time to, struct run_clock clock,
                        struct time_span *out, struct error *err)
{
    if (from.form != TIME_ABSENT && follows_start(to)) {
        int status = from.form == TIME_OF_DAY ? resolve_daily_start(from, to, clock, &out->asked_from, err)
                                              : resolve_alone(from, clock, false, &out->asked_from, err);
        out->asked_to = end_after(to, clock.origin, out->asked_from);
        return status;
    }
    if (resolve_alone(to, clock, true, &out->asked_to, err))
        return -1;
    if (from.form != TIME_OF_DAY || to.form == TIME_ABSENT)
        return resolve_alone(from, clock, false, &out->asked_from, err);
    out->asked_from = last_occurrence(from, clock.origin, out->asked_to);
    return 0;
}

int time_span_resolve(struct typed_time from, struct typed_time to, struct run_clock clock,
                      struct time_span *out, struct error *err)
{
    from.zone = from.has_zone ? from.zone : to.has_zone ? to.zone : clock.zone;
    to.zone = to.has_zone ? to.zone : from.zone;
    *out = (struct time_span){ .zone = from.zone };
    if (check_clock(from, clock, err) || check_clock(to, clock, err) ||
        resolve_ends(from, to, clock, out, err))
        return -1;
    if (from.form == TIME_ABSENT)
        out->asked_from = MIN(0, out->asked_to);
    else if (to.form == TIME_ABSENT)
        out->asked_to = MAX(clock.end, out->asked_from);
    else if (out->asked_to <= out->asked_from)
        return error_set(
            err, "the span ends at %s, which is not after its start at %s; give the earlier time first",
            clock_text(clock.origin, out->zone, out->asked_to).text,
            clock_text(clock.origin, out->zone, out->asked_from).text);
    return 0;
}

int time_span_cut(struct time_span *span, struct run_clock clock, struct error *err)
{
    span->from = MAX(0, span->asked_from);
    span->to = MIN(clock.end, span->asked_to);
    if (span->from < span->to)
        return 0;
    struct text what = { 0 };
    text_format(&what, "the span");
    if (span->asked_from < span->asked_to || span->asked_from > 0)
        text_format(&what, " from %s", clock_text(clock.origin, span->zone, span->asked_from).text);
    if (span->asked_from < span->asked_to || span->asked_to <= 0)
        text_format(&what, " to %s", clock_text(clock.origin, span->zone, span->asked_to).text);
    refuse_outside(text_string(&what), clock, span->zone, err);
    text_release(&what);
    return -1;
}
