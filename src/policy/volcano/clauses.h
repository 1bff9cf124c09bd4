/* clauses.h - the lists of counts in Volcano's messages, such as "1 Unschedulable, 2 Schedulable" */
#ifndef POLICY_VOLCANO_CLAUSES_H
#define POLICY_VOLCANO_CLAUSES_H

#include "base/text.h"
#include "base/vec.h"

typedef VEC(struct text) clauses;

/* Add the clause "COUNT WORDS" and return it.  If `count` is 0, add nothing and return NULL. */
struct text *clauses_add(clauses *list, int64_t count, const char *words);

/* Append the clauses to `out` with commas between them, and release the list.  Volcano sorts the clauses as
 * strings, so "10 x" comes before "2 y". */
void clauses_write(clauses *list, struct text *out);

#endif
