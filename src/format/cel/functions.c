/* functions.c - CEL's standard functions, and Kubernetes' functions on quantities and semantic versions */
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "format/cel/program_internal.h"

#define QUANTITY_TOO_LARGE cel_unsupported("a quantity is too large")

static struct cel_value size_of(struct cel_evaluation *evaluation, const struct cel_value *args, int variant)
{
    int64_t characters = 0;
    (void)evaluation, (void)variant;
    if (args->type == CEL_LIST || args->type == CEL_MAP)
        return cel_number(CEL_INT, args->type == CEL_MAP ? args->len / 2 : args->len);
    for (const char *at = args->text; *at; at++)
        characters += (*at & 0xc0) != 0x80;
    return cel_number(CEL_INT, characters);
}

static struct cel_value has_part(struct cel_evaluation *evaluation, const struct cel_value *args, int where)
{
    size_t size = strlen(args[0].text);
    size_t part = strlen(args[1].text);
    (void)evaluation;
    if (where == '$')
        return cel_bool(size >= part && same(args[0].text + size - part, args[1].text));
    return cel_bool(where == '^' ? starts_with(args[0].text, args[1].text)
                                 : strstr(args[0].text, args[1].text) != NULL);
}

static struct cel_value change_case(struct cel_evaluation *evaluation, const struct cel_value *args,
                                    int upper)
{
    char *copy = arena_copy(evaluation->scratch, args->text, strlen(args->text));
    for (char *at = copy; *at; at++)
        if (isascii((unsigned char)*at))
            *at = (char)(upper ? toupper(*at) : tolower(*at));
    return cel_text(CEL_STRING, copy);
}

static struct cel_value to_whole(struct cel_evaluation *evaluation, const struct cel_value *args, int type)
{
    int64_t number = args->integer;
    (void)evaluation;
    if (args->type == (enum cel_type)type)
        return *args;
    if (args->type == CEL_STRING) {
        if (isspace((unsigned char)*args->text) || !parse_integer(args->text, &number))
            return cel_text(CEL_ERROR, "a text is not a number");
    } else if (args->type == CEL_DOUBLE) {
        if (!(args->real > -0x1p63 && args->real < 0x1p63) || (type == CEL_UINT && args->real < 0))
            return OVERFLOWED;
        number = (int64_t)args->real;
    }
    return number < 0 && (type == CEL_UINT || args->type == CEL_UINT)
               ? OVERFLOWED
               : cel_number((enum cel_type)type, number);
}

static struct cel_value to_double(struct cel_evaluation *evaluation, const struct cel_value *args,
                                  int variant)
{
    double real;
    (void)evaluation, (void)variant;
    if (args->type == CEL_INT || args->type == CEL_UINT)
        return cel_real(args->type == CEL_INT ? (double)args->integer : (double)args->natural);
    if (args->type == CEL_STRING)
        return !isspace((unsigned char)*args->text) && parse_real(args->text, &real)
                   ? cel_real(real)
                   : cel_text(CEL_ERROR, "a text is not a number");
    return *args;
}

static struct cel_value to_string(struct cel_evaluation *evaluation, const struct cel_value *args,
                                  int variant)
{
    char digits[24];
    (void)variant;
    if (args->type == CEL_BOOL)
        return cel_text(CEL_STRING, args->integer ? "true" : "false");
    if (args->type == CEL_INT)
        snprintf(digits, sizeof digits, "%" PRId64, args->integer);
    else if (args->type == CEL_UINT)
        snprintf(digits, sizeof digits, "%" PRIu64, args->natural);
    else
        return args->type == CEL_STRING ? *args : cel_unsupported("string() is given a double");
    return cel_text(CEL_STRING, arena_copy(evaluation->scratch, digits, strlen(digits)));
}

static struct cel_value itself(struct cel_evaluation *evaluation, const struct cel_value *args, int variant)
{
    (void)evaluation, (void)variant;
    return *args;
}

static struct cel_value open_optional(struct cel_evaluation *evaluation, const struct cel_value *args,
                                      int only_asks)
{
    (void)evaluation;
    if (only_asks)
        return cel_bool(args->len);
    return args->len ? *args->items : cel_text(CEL_ERROR, "an optional has no value");
}

static struct cel_value to_quantity(struct cel_evaluation *evaluation, const struct cel_value *args,
                                    int only_asks)
{
    int64_t milli;
    bool is_negative = args->text[0] == '-' && args->text[1] != '+' && args->text[1] != '-';
    if (evaluation->read_quantity(args->text + is_negative, &milli))
        return only_asks ? cel_bool(true) : cel_number(CEL_QUANTITY, is_negative ? -milli : milli);
    /* Kubernetes reads some quantities that are too large for podsim. */
    const char *number = args->text + strspn(args->text, "+-");
    const char *suffix = number + strspn(number, "0123456789.");
    bool may_be_quantity =
        suffix > number && (!*suffix || is_one_of(suffix, "k M G T P E Ki Mi Gi Ti Pi Ei") ||
                            tolower((unsigned char)*suffix) == 'e');
    if (may_be_quantity)
        return QUANTITY_TOO_LARGE;
    return only_asks ? cel_bool(false) : cel_text(CEL_ERROR, "a quantity is malformed");
}

static struct cel_value to_semver(struct cel_evaluation *evaluation, const struct cel_value *args,
                                  int only_asks)
{
    struct cel_value version = cel_semver(args->text);
    (void)evaluation;
    return only_asks ? cel_bool(version.type == CEL_SEMVER) : version;
}

/* The second argument says whether to normalise the text first. */
static struct cel_value to_loose_semver(struct cel_evaluation *evaluation, const struct cel_value *args,
                                        int only_asks)
{
    struct cel_value text =
        args[1].integer ? cel_text(CEL_STRING, cel_semver_normalise(args->text, evaluation->scratch)) : *args;
    return to_semver(evaluation, &text, only_asks);
}

/* `wanted` is the order that makes the result true, or 0 to return the order itself. */
static struct cel_value compare(struct cel_evaluation *evaluation, const struct cel_value *args, int wanted)
{
    (void)evaluation;
    int order = args->type == CEL_SEMVER ? cel_semver_order(args[0].text, args[1].text)
                                         : COMPARE(args[0].integer, args[1].integer);
    return wanted ? cel_bool(COMPARE(order, 0) == wanted) : cel_number(CEL_INT, COMPARE(order, 0));
}

static struct cel_value add_quantity(struct cel_evaluation *evaluation, const struct cel_value *args,
                                     int sign)
{
    int64_t term;
    int64_t sum;
    (void)evaluation;
    if (__builtin_mul_overflow(args[1].integer, args[1].type == CEL_INT ? 1000 * sign : sign, &term) ||
        __builtin_add_overflow(args[0].integer, term, &sum))
        return QUANTITY_TOO_LARGE;
    return cel_number(CEL_QUANTITY, sum);
}

static struct cel_value from_quantity(struct cel_evaluation *evaluation, const struct cel_value *args,
                                      int type)
{
    (void)evaluation;
    if (type == CEL_DOUBLE)
        return cel_real((double)args->integer / 1000);
    if (type == CEL_BOOL)
        return cel_bool(args->integer % 1000 == 0);
    return args->integer % 1000 ? cel_text(CEL_ERROR, "a quantity is not a whole number")
                                : cel_number(CEL_INT, args->integer / 1000);
}

static struct cel_value sign_of(struct cel_evaluation *evaluation, const struct cel_value *args, int variant)
{
    (void)evaluation, (void)variant;
    return cel_number(CEL_INT, COMPARE(args->integer, 0));
}

static struct cel_value version_part(struct cel_evaluation *evaluation, const struct cel_value *args,
                                     int part)
{
    const char *at = args->text;
    (void)evaluation;
    for (; part > 0; part--)
        at += strcspn(at, ".") + 1;
    return cel_number(CEL_INT, strtoll(at, NULL, 10));
}

const struct cel_function cel_functions[] = {
    { "size", "s:i l:i m:i", size_of, 0, false },
    { "size", "s:i l:i m:i", size_of, 0, true },
    { "startsWith", "ss:b", has_part, '^', true },
    { "endsWith", "ss:b", has_part, '$', true },
    { "contains", "ss:b", has_part, 0, true },
    { "matches", "ss:b", cel_matches, 0, true },
    { "matches", "ss:b", cel_matches, 0, false },
    { "lowerAscii", "s:s", change_case, false, true },
    { "upperAscii", "s:s", change_case, true, true },
    { "int", "#:i s:i", to_whole, CEL_INT, false },
    { "uint", "#:u s:u", to_whole, CEL_UINT, false },
    { "double", "#:d s:d", to_double, 0, false },
    { "string", "#:s s:s b:s", to_string, 0, false },
    { "dyn", "*:?", itself, 0, false },
    { "hasValue", "o:b", open_optional, true, true },
    { "value", "o:*", open_optional, false, true },
    { "quantity", "s:q", to_quantity, false, false },
    { "isQuantity", "s:b", to_quantity, true, false },
    { "semver", "sb:v", to_loose_semver, false, false },
    { "isSemver", "sb:b", to_loose_semver, true, false },
    { "sign", "q:i", sign_of, 0, false },
    { "semver", "s:v", to_semver, false, false },
    { "isSemver", "s:b", to_semver, true, false },
    { "compareTo", "qq:i vv:i", compare, 0, true },
    { "isLessThan", "qq:b vv:b", compare, -1, true },
    { "isGreaterThan", "qq:b vv:b", compare, 1, true },
    { "add", "qq:q qi:q", add_quantity, 1, true },
    { "sub", "qq:q qi:q", add_quantity, -1, true },
    { "isInteger", "q:b", from_quantity, CEL_BOOL, true },
    { "asInteger", "q:i", from_quantity, CEL_INT, true },
    { "asApproximateFloat", "q:d", from_quantity, CEL_DOUBLE, true },
    { "major", "v:i", version_part, 0, true },
    { "minor", "v:i", version_part, 1, true },
    { "patch", "v:i", version_part, 2, true },
    { 0 },
};
