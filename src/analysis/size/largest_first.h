/* largest_first.h - editing a trace's demand so that the pods which it starts with arrive largest first
 *
 * The order of the pods of one instant is an accident of the input.  The order of later arrivals is part of
 * the demand, and stays as it is. */
#ifndef ANALYSIS_SIZE_LARGEST_FIRST_H
#define ANALYSIS_SIZE_LARGEST_FIRST_H

#include "model/trace.h"

/* Sizes are shares of `node`.  The pods of the owners in `favoured`, a set of owner_key, come before larger
 * ones.  If `may_delay`, the run has no fixed end, so services that start together may be started in turn.
 * Return false if there were no two pods or services to put in order. */
bool order_largest_first(struct trace *trace, const struct object *node, const struct map *favoured,
                         bool may_delay);

#endif
