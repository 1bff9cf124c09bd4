#include "model/quantity.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>

#include "base/text.h"

__extension__ typedef unsigned __int128 wide;

/* The number digits * 10^exponent * 2^shift.  It is kept exact, and rounded only once, as in Kubernetes. */
struct decimal {
    wide digits;
    int64_t exponent;
    int shift;
};

static const char *read_digits(const char *text, struct decimal *number)
{
    const wide enough = (wide)1000000000 * 1000000000; /* further digits only affect rounding up */
    bool point = false;
    bool any = false;
    bool dropped = false;
    for (; isdigit((unsigned char)*text) || (*text == '.' && !point); text++) {
        any |= *text != '.';
        if (*text == '.') {
            point = true;
        } else if (number->digits < enough) {
            number->digits = number->digits * 10 + (unsigned)(*text - '0');
            number->exponent -= point;
        } else {
            dropped |= *text != '0';
            number->exponent += !point;
        }
    }
    number->digits += dropped;
    return any ? text : NULL;
}

static bool read_suffix(const char *suffix, struct decimal *number)
{
    int64_t decimal = word_index("n u m  k M G T P E", suffix); /* two spaces: the empty suffix */
    int binary = word_index("Ki Mi Gi Ti Pi Ei", suffix);
    int64_t exponent;
    if (decimal >= 0)
        number->exponent += 3 * (decimal - 3);
    else if (binary >= 0)
        number->shift = 10 * (binary + 1);
    else if (tolower((unsigned char)*suffix) == 'e' && parse_integer(suffix + 1, &exponent))
        number->exponent += MAX(-1000, MIN(exponent, 1000));
    else
        return false;
    return true;
}

static wide to_thousandths(struct decimal number)
{
    wide value = number.digits << number.shift;
    int64_t exponent = number.exponent + 3;
    for (; exponent < 0 && value > 1; exponent++)
        value = (value + 9) / 10;
    for (; exponent > 0 && value <= LARGEST_QUANTITY; exponent--)
        value *= 10;
    return value;
}

int quantity_parse(const char *text, int64_t *milli, struct error *err)
{
    const char *start = text + strspn(text, " ");
    size_t size = strlen(start);
    while (size && start[size - 1] == ' ')
        size--;
    char trimmed[64];
    snprintf(trimmed, sizeof trimmed, "%.*s", (int)MIN(size, sizeof trimmed - 1), start);

    struct decimal number = { 0 };
    const char *suffix = read_digits(trimmed + (*trimmed == '+' || *trimmed == '-'), &number);
    if (size >= sizeof trimmed || !suffix || !read_suffix(suffix, &number))
        error_format(err, "\"%s\" is not a quantity; write it as in 2, 500m, 1.5Gi or 128M", text);
    else if (*trimmed == '-' && number.digits)
        error_format(err, "the quantity \"%s\" is negative; write 0 or more", text);
    else if (to_thousandths(number) > LARGEST_QUANTITY)
        error_format(err, "the quantity \"%s\" is above podsim's limit of 4Pi; check its unit", text);
    else {
        *milli = (int64_t)to_thousandths(number);
        return 0;
    }
    return error_blame(err, text);
}

bool quantity_is_too_large(const char *text)
{
    struct decimal number = { 0 };
    const char *suffix = read_digits(text, &number);
    return suffix && read_suffix(suffix, &number) && to_thousandths(number) > LARGEST_QUANTITY;
}

int64_t quantity_scale(uint32_t resource, int64_t milli)
{
    return resource == RESOURCE_CPU ? milli : (milli + 999) / 1000;
}

struct brief quantity_text(uint32_t resource, double value)
{
    static const char *const units[] = { "", "Ki", "Mi", "Gi", "Ti", "Pi" };
    size_t unit = 0;
    if (resource == RESOURCE_MEMORY || resource == RESOURCE_STORAGE)
        for (; value >= 1024 && unit + 1 < ARRAY_LEN(units); unit++)
            value /= 1024;
    struct brief brief;
    value = resource == RESOURCE_CPU ? value / 1000 : value;
    /* A backlog's messages have millions of amounts, and printf is far quicker with an integer. */
    if (!signbit(value) && value < 10000 && value == (int)value)
        snprintf(brief.text, sizeof brief.text, "%d%s", (int)value, units[unit]);
    else
        snprintf(brief.text, sizeof brief.text, unit ? "%.4g%s" : "%.10g%s", value, units[unit]);
    return brief;
}

int64_t amount_of(amounts list, uint32_t resource)
{
    EACH (amount, list)
        if (amount->resource == resource)
            return amount->value;
    return 0;
}
