#include "format/expression_functions.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <strings.h>

#include "base/duration.h"
#include "base/text.h"

/* The largest number that a double holds exactly. */
#define LARGEST_WHOLE 0x1p53

static const char *text_of(const json_t *value, struct brief *room)
{
    if (json_is_number(value)) {
        snprintf(room->text, sizeof room->text, "%.16g", json_number_value(value));
        return room->text;
    }
    if (json_is_boolean(value))
        return json_is_true(value) ? "true" : "false";
    return json_is_string(value) ? json_string_value(value) : "";
}

bool expression_holds(const json_t *value)
{
    struct brief room;
    const char *text = text_of(value, &room);
    return json_array_size(value) || json_object_size(value) ||
           (*text && strcasecmp(text, "false") != 0 && !same(text, "0"));
}

static json_t *number(struct evaluation *evaluation, double value)
{
    if (!(fabs(value) < LARGEST_WHOLE))
        return expression_fail(evaluation, "a count or an amount is too large; write a smaller one");
    return value == floor(value) ? json_integer((json_int_t)value) : json_real(value);
}

static double add(double a, double b)
{
    return a + b;
}

static double multiply(double a, double b)
{
    return a * b;
}

/* Combine the arguments that are present. */
static json_t *fold(struct evaluation *evaluation, json_t *arguments, double (*combine)(double, double))
{
    double result = NAN;
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        json_t *argument = json_array_get(arguments, i);
        struct brief room;
        double value;
        if (json_is_null(argument))
            continue;
        if (!parse_real(text_of(argument, &room), &value))
            return expression_fail(evaluation, "\"%.60s\" stands where a number is needed; write a number",
                                   text_of(argument, &room));
        result = isnan(result) ? value : combine(result, value);
    }
    return isnan(result) ? NULL : number(evaluation, result);
}

static json_t *sum(struct evaluation *evaluation, json_t *arguments)
{
    return fold(evaluation, arguments, add);
}

static json_t *product(struct evaluation *evaluation, json_t *arguments)
{
    return fold(evaluation, arguments, multiply);
}

static json_t *least(struct evaluation *evaluation, json_t *arguments)
{
    return fold(evaluation, arguments, fmin);
}

static json_t *greatest(struct evaluation *evaluation, json_t *arguments)
{
    return fold(evaluation, arguments, fmax);
}

static json_t *rounded_down(struct evaluation *evaluation, json_t *arguments)
{
    json_t *value = sum(evaluation, arguments);
    json_t *result = value ? number(evaluation, floor(json_number_value(value))) : NULL;
    json_decref(value);
    return result;
}

/* A size as Java writes it, such as 512m or 2g.  Without a unit, it is in mebibytes. */
static json_t *mebibytes(struct evaluation *evaluation, json_t *arguments)
{
    static const char units[] = "bkmgtp";
    struct brief room;
    const char *text = text_of(json_array_get(arguments, 0), &room);
    char *rest;
    if (!*text)
        return NULL;
    double amount = strtod(text, &rest);
    const char *unit = strchr(units, *rest ? tolower((unsigned char)*rest) : 'm');
    if (!isdigit((unsigned char)*text) || !unit || (*rest && rest[1] && strcasecmp(rest + 1, "b") != 0))
        return expression_fail(evaluation, "\"%.60s\" is not a size for Java; write it like 512m or 2g",
                               text);
    return number(evaluation, floor(ldexp(amount, 10 * (int)(unit - strchr(units, 'm')))));
}

static bool is_among(const char *text, const json_t *choices)
{
    struct brief room;
    for (size_t i = 0; i < json_array_size(choices); i++) {
        json_t *choice = json_array_get(choices, i);
        if (is_among(text, choice))
            return true;
    }
    return !json_is_array(choices) && same(text, text_of(choices, &room));
}

static json_t *is(struct evaluation *evaluation, json_t *arguments)
{
    struct brief room;
    const char *text = text_of(json_array_get(arguments, 0), &room);
    bool found = false;
    (void)evaluation;
    for (size_t i = 1; *text && i < json_array_size(arguments); i++)
        found |= is_among(text, json_array_get(arguments, i));
    return json_boolean(found);
}

static json_t *negation(struct evaluation *evaluation, json_t *arguments)
{
    (void)evaluation;
    return json_boolean(!expression_holds(json_array_get(arguments, 0)));
}

static json_t *join(struct evaluation *evaluation, json_t *arguments)
{
    struct text joined = { 0 };
    bool is_whole = true;
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        json_t *argument = json_array_get(arguments, i);
        struct brief room;
        is_whole &= !json_is_null(argument);
        text_format(&joined, "%s", text_of(argument, &room));
    }
    json_t *result = is_whole ? json_string_nocheck(text_string(&joined)) : NULL;
    evaluation->steps += joined.len;
    text_release(&joined);
    return result;
}

static json_t *after(struct evaluation *evaluation, json_t *arguments)
{
    struct brief rooms[2];
    const char *text = text_of(json_array_get(arguments, 0), &rooms[0]);
    const char *prefix = text_of(json_array_get(arguments, 1), &rooms[1]);
    (void)evaluation;
    return starts_with(text, prefix) ? json_string(text + strlen(prefix)) : NULL;
}

static json_t *lower(struct evaluation *evaluation, json_t *arguments)
{
    struct brief room;
    char *text = mem_string(text_of(json_array_get(arguments, 0), &room));
    (void)evaluation;
    for (char *letter = text; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    json_t *result = *text ? json_string_nocheck(text) : NULL;
    free(text);
    return result;
}

static json_t *entry(struct evaluation *evaluation, json_t *arguments)
{
    struct brief room;
    const char *key = text_of(json_array_get(arguments, 0), &room);
    json_t *value = json_array_get(arguments, 1);
    (void)evaluation;
    return *key && !json_is_null(value) ? json_pack("{sO}", key, value) : NULL;
}

static json_t *merged(json_t *base, json_t *patch);

/* An item that has the name of one in `list` is merged with it.  Any other is appended. */
static void merge_items(json_t *list, json_t *patch)
{
    json_t *positions = json_object();
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *item = json_array_get(list, i);
        json_object_set_new(positions, json_string_value(json_object_get(item, "name")),
                            json_integer((json_int_t)i));
    }
    for (size_t i = 0; i < json_array_size(patch); i++) {
        json_t *item = json_array_get(patch, i);
        json_t *position = json_object_get(positions, json_string_value(json_object_get(item, "name")));
        size_t index = (size_t)json_integer_value(position);
        if (position)
            json_array_set_new(list, index, merged(json_array_get(list, index), item));
        else
            json_array_append(list, item);
    }
    json_decref(positions);
}

/* Neither value is changed, because values share their parts. */
static json_t *merged(json_t *base, json_t *patch)
{
    if (!base || json_typeof(base) != json_typeof(patch) || !(json_is_object(base) || json_is_array(base)))
        return json_incref(patch);
    json_t *result = json_copy(base);
    const char *key;
    json_t *member;
    if (json_is_array(base))
        merge_items(result, patch);
    json_object_foreach(patch, key, member)
        json_object_set_new_nocheck(result, key, merged(json_object_get(base, key), member));
    return result;
}

/* The patches of an argument that is a list of objects are applied in turn, if the first is an object. */
static json_t *merge_into(json_t *result, json_t *patch)
{
    if (json_is_object(result) && json_is_array(patch)) {
        for (size_t i = 0; i < json_array_size(patch); i++) {
            json_t *each = json_array_get(patch, i);
            result = merge_into(result, each);
        }
        return result;
    }
    json_t *next = json_is_null(patch) ? json_incref(result) : merged(result, patch);
    json_decref(result);
    return next;
}

static json_t *merge(struct evaluation *evaluation, json_t *arguments)
{
    json_t *result = NULL;
    (void)evaluation;
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        json_t *argument = json_array_get(arguments, i);
        result = merge_into(result, argument);
    }
    return result;
}

const struct expression_function *expression_function_named(const char *name)
{
    static const struct expression_function functions[] = {
        { "$after", 2, 2, after },         { "$entry", 2, 2, entry },
        { "$floor", 1, 1, rounded_down },  { "$is", 2, SIZE_MAX, is },
        { "$join", 1, SIZE_MAX, join },    { "$lower", 1, 1, lower },
        { "$max", 1, SIZE_MAX, greatest }, { "$mebibytes", 1, 1, mebibytes },
        { "$merge", 1, SIZE_MAX, merge },  { "$min", 1, SIZE_MAX, least },
        { "$not", 1, 1, negation },        { "$product", 1, SIZE_MAX, product },
        { "$sum", 1, SIZE_MAX, sum },
    };
    for (size_t i = 0; i < ARRAY_LEN(functions); i++)
        if (same(functions[i].name, name))
            return &functions[i];
    return NULL;
}
