/* expression_functions.h - the functions of expression.h that need only the values of their arguments */
#ifndef FORMAT_EXPRESSION_FUNCTIONS_H
#define FORMAT_EXPRESSION_FUNCTIONS_H

#include "format/evaluation.h"

struct expression_function {
    const char *name;
    size_t fewest, most; /* arguments */
    /* `arguments` is a list, with null for an absent argument.  The result is a new reference, or NULL. */
    json_t *(*apply)(struct evaluation *evaluation, json_t *arguments);
};

/* NULL if there is no such function. */
const struct expression_function *expression_function_named(const char *name);

/* Whether a value counts as true: it is not absent, false, "false", 0 or empty. */
bool expression_holds(const json_t *value);

#endif
