/* evaluation.h - the state that lasts while an expression of expression.h is evaluated */
#ifndef FORMAT_EVALUATION_H
#define FORMAT_EVALUATION_H

#include <jansson.h>

#include "base/error.h"
#include "base/mem.h"

struct evaluation {
    /* Call a function that this module lacks.  Return a new reference, or NULL.  `arguments` is a list, with
     * null for an absent argument. */
    json_t *(*call)(struct evaluation *evaluation, const char *function, json_t *arguments);
    struct error *err;
    bool failed;
    /* The work done so far, which is limited so that no expression can run on or fill the memory. */
    size_t steps, depth;
};

/* Record an error, unless one is already recorded.  Return NULL. */
PRINTF_LIKE(2) json_t *expression_fail(struct evaluation *evaluation, const char *format, ...);

#endif
