/* expression.h - compute one JSON value from others, as podsim-workloads(7) describes
 *
 * An expression is JSON that stands for itself, except in two places.  A text that starts with $ is a path,
 * such as $.spec.replicas or $item.name.  An object whose only key starts with $ is a call of that function.
 * A value that is absent is NULL here, and is left out of the list or the object that would hold it. */
#ifndef FORMAT_EXPRESSION_H
#define FORMAT_EXPRESSION_H

#include "format/evaluation.h"

/* Return a new reference to the expression's value.  `root` is what the path $ stands for.  `definitions` may
 * be NULL, or gives expressions by name.  The path $NAME evaluates that expression where the path stands. */
json_t *expression_evaluate(struct evaluation *evaluation, json_t *expression, json_t *root,
                            json_t *definitions);

/* Return 0, or -1 with err set if the expression calls a function wrongly.  `others` lists the functions of
 * `call`, separated by spaces; each takes two arguments. */
int expression_check(json_t *expression, const char *others, struct error *err);

#endif
