/* operators.c - equality, order, membership and arithmetic */
#include <math.h>

#include "base/text.h"
#include "format/cel/program_internal.h"

__extension__ typedef __int128 wide;

/* The results of a comparison that make an operator true. */
enum { LESS = 1, EQUAL = 2, GREATER = 4 };

static bool is_number(struct cel_value value)
{
    return value.type == CEL_INT || value.type == CEL_UINT || value.type == CEL_DOUBLE;
}

static wide whole(struct cel_value value)
{
    return value.type == CEL_UINT ? (wide)value.natural : (wide)value.integer;
}

/* LESS, EQUAL or GREATER; 0 if either is not a number, in IEEE's sense. */
static int order_of_numbers(struct cel_value a, struct cel_value b)
{
    if (a.type != CEL_DOUBLE && b.type != CEL_DOUBLE)
        return 1 << (1 + COMPARE(whole(a), whole(b)));
    double left = a.type == CEL_DOUBLE ? a.real : (double)whole(a);
    double right = b.type == CEL_DOUBLE ? b.real : (double)whole(b);
    return isunordered(left, right) ? 0 : 1 << (1 + COMPARE(left, right));
}

static struct cel_value equal_within(struct cel_evaluation *evaluation, struct cel_value a,
                                     struct cel_value b, int depth);

static struct cel_value items_equal(struct cel_evaluation *evaluation, struct cel_value a, struct cel_value b,
                                    int depth)
{
    struct cel_value result = cel_bool(a.len == b.len);
    bool is_map = a.type == CEL_MAP;
    for (size_t i = is_map; i < a.len && result.type == CEL_BOOL && result.integer; i += 1 + (size_t)is_map) {
        const struct cel_value *other = is_map ? cel_lookup(evaluation, b, a.items[i - 1]) : &b.items[i];
        result = other ? equal_within(evaluation, a.items[i], *other, depth + 1) : cel_bool(false);
    }
    return result;
}

static struct cel_value equal_within(struct cel_evaluation *evaluation, struct cel_value a,
                                     struct cel_value b, int depth)
{
    if (!cel_afford(evaluation, a.type == CEL_STRING ? 1 + strlen(a.text) / 8 : 1) || depth > CEL_MOST_DEPTH)
        return cel_unsupported("the values are too large to compare");
    if (is_number(a) && is_number(b))
        return cel_bool(order_of_numbers(a, b) == EQUAL);
    if (a.type != b.type) /* Kubernetes' own types refuse to be compared with others */
        return a.type == CEL_QUANTITY || a.type == CEL_SEMVER ? NO_OVERLOAD : cel_bool(false);
    switch (a.type) {
    case CEL_STRING:
        return cel_bool(same(a.text, b.text));
    case CEL_SEMVER:
        return cel_bool(cel_semver_order(a.text, b.text) == 0);
    case CEL_LIST:
    case CEL_MAP:
    case CEL_OPTIONAL:
        return items_equal(evaluation, a, b, depth);
    default:
        return cel_bool(a.integer == b.integer);
    }
}

struct cel_value cel_equal(struct cel_evaluation *evaluation, struct cel_value a, struct cel_value b)
{
    return equal_within(evaluation, a, b, 0);
}

const struct cel_value *cel_lookup(struct cel_evaluation *evaluation, struct cel_value map,
                                   struct cel_value key)
{
    for (size_t i = 0; i < map.len; i += 2) {
        struct cel_value found = cel_equal(evaluation, map.items[i], key);
        if (found.type == CEL_BOOL && found.integer)
            return &map.items[i + 1];
    }
    return NULL;
}

static struct cel_value equals(struct cel_evaluation *evaluation, const struct cel_value *args, int wanted)
{
    struct cel_value result = cel_equal(evaluation, args[0], args[1]);
    return result.type == CEL_BOOL ? cel_bool(result.integer == wanted) : result;
}

static struct cel_value is_ordered(struct cel_evaluation *evaluation, const struct cel_value *args,
                                   int wanted)
{
    (void)evaluation;
    if (args->type != CEL_STRING)
        return cel_bool(order_of_numbers(args[0], args[1]) & wanted);
    int order = strcmp(args[0].text, args[1].text);
    return cel_bool(1 << (1 + COMPARE(order, 0)) & wanted);
}

static struct cel_value is_in(struct cel_evaluation *evaluation, const struct cel_value *args, int variant)
{
    (void)variant;
    if (args[1].type == CEL_MAP)
        return cel_bool(cel_lookup(evaluation, args[1], args[0]));
    struct cel_value result = cel_bool(false);
    for (size_t i = 0; i < args[1].len && result.type == CEL_BOOL && !result.integer; i++)
        result = cel_equal(evaluation, args[0], args[1].items[i]);
    return result;
}

static struct cel_value in_range(enum cel_type type, wide number)
{
    if (type == CEL_UINT)
        return number < 0 || number > (wide)UINT64_MAX
                   ? OVERFLOWED
                   : (struct cel_value){ .type = type, .natural = (uint64_t)number };
    return number < INT64_MIN || number > INT64_MAX ? OVERFLOWED : cel_number(type, (int64_t)number);
}

static struct cel_value whole_arithmetic(enum cel_type type, wide a, wide b, int symbol)
{
    wide product;
    if (symbol == '+' || symbol == '-')
        return in_range(type, symbol == '+' ? a + b : a - b);
    if (symbol == '*')
        return __builtin_mul_overflow(a, b, &product) ? OVERFLOWED : in_range(type, product);
    if (b == 0)
        return cel_text(CEL_ERROR, "a number is divided by zero");
    struct cel_value quotient = in_range(type, a / b);
    return symbol == '/' || quotient.type == CEL_ERROR ? quotient : in_range(type, a % b);
}

static struct cel_value real_arithmetic(double a, double b, int symbol)
{
    if (symbol == '+' || symbol == '-')
        return cel_real(symbol == '+' ? a + b : a - b);
    return cel_real(symbol == '*' ? a * b : a / b);
}

static const void *concatenate(struct arena *arena, const void *a, size_t a_size, const void *b,
                               size_t b_size)
{
    char *both = arena_alloc(arena, a_size + b_size + 1);
    if (a_size)
        memcpy(both, a, a_size);
    if (b_size)
        memcpy(both + a_size, b, b_size);
    return both;
}

static struct cel_value arithmetic(struct cel_evaluation *evaluation, const struct cel_value *args,
                                   int symbol)
{
    struct cel_value a = args[0];
    struct cel_value b = args[1];
    if (a.type == CEL_DOUBLE)
        return real_arithmetic(a.real, b.real, symbol);
    if (is_number(a))
        return whole_arithmetic(a.type, whole(a), whole(b), symbol);
    if (a.type == CEL_STRING)
        return cel_text(CEL_STRING,
                        concatenate(evaluation->scratch, a.text, strlen(a.text), b.text, strlen(b.text)));
    return cel_items(CEL_LIST,
                     concatenate(evaluation->scratch, a.items, a.len * sizeof a, b.items, b.len * sizeof b),
                     a.len + b.len);
}

static struct cel_value negate(struct cel_evaluation *evaluation, const struct cel_value *args, int symbol)
{
    (void)evaluation;
    if (symbol == '!')
        return cel_bool(!args->integer);
    if (args->type == CEL_DOUBLE)
        return cel_real(-args->real);
    return in_range(CEL_INT, -whole(*args));
}

const struct cel_function cel_operators[] = {
    { "==", "**:b", equals, true, false },
    { "!=", "**:b", equals, false, false },
    { "<", "##:b ss:b bb:b", is_ordered, LESS, false },
    { "<=", "##:b ss:b bb:b", is_ordered, LESS | EQUAL, false },
    { ">", "##:b ss:b bb:b", is_ordered, GREATER, false },
    { ">=", "##:b ss:b bb:b", is_ordered, GREATER | EQUAL, false },
    { "in", "*l:b *m:b", is_in, 0, false },
    { "+", "ii:i uu:u dd:d ss:s ll:l", arithmetic, '+', false },
    { "-", "ii:i uu:u dd:d", arithmetic, '-', false },
    { "*", "ii:i uu:u dd:d", arithmetic, '*', false },
    { "/", "ii:i uu:u dd:d", arithmetic, '/', false },
    { "%", "ii:i uu:u", arithmetic, '%', false },
    { "!", "b:b", negate, '!', false },
    { "-", "i:i d:d", negate, '-', false },
    { 0 },
};
