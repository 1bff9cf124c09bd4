#include "base/duration.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "base/text.h"

/* Add one number and its unit to *total; return what follows them, or NULL. */
static const char *add_term(const char *text, double *total)
{
    static const struct {
        const char *name;
        double size;
    } units[] = { { "ns", 1e-3 }, { "us", 1 },  { "µs", 1 },  { "μs", 1 },
                  { "ms", 1e3 },  { "s", 1e6 }, { "m", 6e7 }, { "h", 3.6e9 } };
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
        error_format(err, "\"%s\" is not a duration; write a number with a unit, as in 500ms, 90s or 1h30m",
                     text);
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

bool timestamp_parse(const char *text, usec *out)
{
    struct tm civil = { 0 };
    const char *rest = strptime(text, "%Y-%m-%d", &civil);
    rest = rest && *rest && strchr("Tt ", *rest) ? strptime(rest + 1, "%H:%M:%S", &civil) : NULL;
    if (!rest)
        return false;
    usec fraction = 0;
    if (*rest == '.')
        for (usec digit = SECOND / 10; isdigit((unsigned char)*++rest); digit /= 10)
            fraction += digit * (*rest - '0');
    struct tm zone = { 0 };
    rest = strptime(rest, "%z", &zone);
    *out = (timegm(&civil) - zone.tm_gmtoff) * SECOND + fraction;
    return rest && !*rest;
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
