#include "base/duration.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

#include "base/text.h"

/* Parse one number and its unit, and add them to *total.  Return the rest of the text, or NULL on failure. */
static const char *add_term(const char *text, double *total)
{
    static const struct {
        const char *name;
        double size;
    } units[] = { { "ns", 1e-3 }, { "us", 1 },  { "µs", 1 },    { "μs", 1 },     { "ms", 1e3 },
                  { "s", 1e6 },   { "m", 6e7 }, { "h", 3.6e9 }, { "d", 8.64e10 } };
    char *end;
    double number = strtod(text, &end);
    if (end == text || end != text + strspn(text, "0123456789."))
        return NULL;
    for (size_t i = 0; i < ARRAY_LEN(units); i++) {
        if (starts_with(end, units[i].name)) {
            *total += number * units[i].size;
            return end + strlen(units[i].name);
        }
    }
    return NULL;
}

int duration_parse(const char *text, usec *out, struct error *err)
{
    double total = 0;
    const char *rest = same(text, "0") ? "" : add_term(text + (*text == '+'), &total);
    while (rest && *rest)
        rest = add_term(rest, &total);
    if (!rest)
        error_format(
            err, "\"%s\" is not a duration; write a number with a unit, as in 500ms, 90s, 1h30m or 7d", text);
    else if (total > (double)LONGEST)
        error_format(err, "\"%s\" is longer than 100 years; write a shorter duration", text);
    else {
        *out = llround(total);
        return 0;
    }
    return error_blame(err, text);
}

struct brief duration_text(usec duration)
{
    static const struct {
        usec from, size;
        const char *name;
    } units[] = { { 100 * HOUR, 24 * HOUR, "d" }, { 3 * HOUR, HOUR, "h" },  { 1000 * SECOND, MINUTE, "min" },
                  { SECOND, SECOND, "s" },        { 1, MILLISECOND, "ms" }, { 0, SECOND, "s" } };
    size_t unit = 0;
    while (llabs(duration) < units[unit].from)
        unit++;
    double amount = (double)duration / (double)units[unit].size;
    struct brief brief;
    snprintf(brief.text, sizeof brief.text, fabs(amount) < 100 ? "%.3g %s" : "%.0f %s", amount,
             units[unit].name);
    return brief;
}

/* Parse up to `most` digits, followed by one of the characters in `marks` unless `marks` is empty.  Return
 * the rest of the text, or NULL if the text does not match or is NULL. */
static inline const char *take_number(const char *text, int most, const char *marks, int64_t *number)
{
    int size = 0;
    for (*number = 0; text && size < most && text[size] >= '0' && text[size] <= '9'; size++)
        *number = 10 * *number + (text[size] - '0');
    if (size == 0 || !*marks)
        return size ? text + size : NULL;
    while (*marks && *marks != text[size])
        marks++;
    return *marks ? text + size + 1 : NULL;
}

/* Counting years from March puts the leap day last.  Adding 400 years keeps the year positive. */
static int64_t days_from_1970(int64_t year, int64_t month, int64_t day)
{
    year += 400 - (month <= 2);
    return 365 * year + year / 4 - year / 100 + year / 400 + (153 * ((month + 9) % 12) + 2) / 5 + day -
           865566;
}

/* An audit log has a dozen timestamps on each line.  With strptime and timegm, parsing them would take a
 * tenth of the time spent reading the log. */
bool timestamp_parse(const char *text, usec *out)
{
    static const struct {
        int digits, least, most;
        const char *marks;
    } parts[] = { { 4, 0, 9999, "-" }, { 2, 1, 12, "-" }, { 2, 1, 31, "Tt " },
                  { 2, 0, 23, ":" },   { 2, 0, 59, ":" }, { 2, 0, 60, "" } };
    int64_t civil[ARRAY_LEN(parts)];
#pragma GCC unroll 6
    for (size_t i = 0; i < ARRAY_LEN(parts); i++) {
        text = take_number(text, parts[i].digits, parts[i].marks, &civil[i]);
        if (!text || civil[i] < parts[i].least || civil[i] > parts[i].most)
            return false;
    }
    *out = days_from_1970(civil[0], civil[1], civil[2]) * 24 * HOUR + civil[3] * HOUR + civil[4] * MINUTE +
           civil[5] * SECOND;
    if (*text == '.')
        for (usec digit = SECOND / 10; *++text >= '0' && *text <= '9'; digit /= 10)
            *out += digit * (*text - '0');
    if (*text == 'Z')
        return !text[1];
    struct tm zone = { 0 };
    text = strptime(text, "%z", &zone);
    *out -= zone.tm_gmtoff * SECOND;
    return text && !*text;
}

struct brief timestamp_text(usec since_1970)
{
    time_t whole = since_1970 / SECOND;
    struct tm civil;
    struct brief brief;
    strftime(brief.text, sizeof brief.text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&whole, &civil));
    return brief;
}

struct brief count_text(double count)
{
    char digits[24];
    struct brief brief = { "" };
    size_t size = (size_t)snprintf(digits, sizeof digits, "%lld", llround(count));
    for (size_t i = 0, used = 0; i < size; i++) {
        if (i && (size - i) % 3 == 0 && digits[i - 1] != '-')
            brief.text[used++] = ',';
        brief.text[used++] = digits[i];
    }
    return brief;
}

struct brief seconds_text(double amount)
{
    return duration_text(llround(fmin(amount * (double)SECOND, 9e18)));
}

struct brief real_time_text(usec origin, usec offset)
{
    struct brief brief = { "" };
    usec time;
    if (origin && !__builtin_add_overflow(origin, offset, &time))
        snprintf(brief.text, sizeof brief.text, " (%.30s)", timestamp_text(time).text);
    return brief;
}
