/* program_internal.h - a parsed expression, and what the parts of the evaluator share */
#ifndef FORMAT_CEL_PROGRAM_INTERNAL_H
#define FORMAT_CEL_PROGRAM_INTERNAL_H

#include "format/cel/cel.h"

struct cel_evaluation {
    struct arena *scratch;
    cel_quantity_reader *read_quantity;
    int64_t cost;
};

/* An operator or a function that needs all its arguments.  None of them is an error. */
struct cel_function {
    const char *name;
    /* Its signatures, as in "ii:i ss:s": a letter of `struct cel_declared` for each argument, and one for the
     * result.  As an argument, * is any value and # any number.  As the result, * is an optional's content.
     */
    const char *overloads;
    struct cel_value (*call)(struct cel_evaluation *evaluation, const struct cel_value *args, int variant);
    int variant;
    bool is_method; /* its first argument stands before the dot */
};

enum cel_form {
    FORM_LITERAL,
    FORM_VARIABLE,
    FORM_LIST,
    FORM_MAP,
    FORM_CALL,
    FORM_SELECT, /* container, key */
    FORM_HAS,    /* container, key */
    FORM_AND,
    FORM_OR,
    FORM_CONDITION,
    FORM_OR_VALUE,
    /* These have two operands, and bind a variable in the second. */
    FORM_BIND,
    FORM_ALL,
    FORM_EXISTS,
    FORM_EXISTS_ONE,
    FORM_FILTER,
    FORM_TRANSFORM,
};

struct cel_node {
    enum cel_form form;
    bool is_optional; /* SELECT: written .? or [? */
    bool is_index;    /* SELECT: written with brackets */
    uint32_t depth;
    struct cel_value value; /* a LITERAL's; for a VARIABLE, how many bindings lie between it and its own */
    const struct cel_function *function;
    SPAN(const struct cel_node *) operands;
};

#define NO_OVERLOAD cel_text(CEL_ERROR, "an operator or a function does not apply to its arguments' types")
#define OVERFLOWED cel_text(CEL_ERROR, "a number is out of range")

static inline struct cel_value cel_bool(bool flag)
{
    return cel_number(CEL_BOOL, flag);
}

static inline struct cel_value cel_real(double real)
{
    return (struct cel_value){ .type = CEL_DOUBLE, .real = real };
}

/* Add to the cost, and return whether it is still within the limit. */
static inline bool cel_afford(struct cel_evaluation *evaluation, size_t cost)
{
    evaluation->cost += (int64_t)cost;
    return evaluation->cost <= CEL_MOST_COST;
}

/* Each list ends with a zeroed entry. */
extern const struct cel_function cel_operators[], cel_functions[];

static inline size_t cel_argument_count(const struct cel_function *function)
{
    return function->overloads[1] == ':' ? 1 : 2;
}

char cel_type_letter(enum cel_type type);

/* The letter of the result, for arguments with these letters.  0 if no signature suits them. */
char cel_overload_result(const struct cel_function *function, const char given[2]);

/* A BOOL, or an ERROR. */
struct cel_value cel_equal(struct cel_evaluation *evaluation, struct cel_value a, struct cel_value b);

/* The value of a key in a map, or NULL. */
const struct cel_value *cel_lookup(struct cel_evaluation *evaluation, struct cel_value map,
                                   struct cel_value key);

/* Compare two valid semantic versions by their precedence, as strcmp does. */
int cel_semver_order(const char *a, const char *b);

/* The function `matches`. */
struct cel_value cel_matches(struct cel_evaluation *evaluation, const struct cel_value *args, int variant);

/* Drop a leading v and leading zeros, and add a missing minor or patch.  The result may still be malformed.
 */
const char *cel_semver_normalise(const char *text, struct arena *arena);

#endif
