/* lower_bound.h - a number of nodes below which no order, packing or choice of zones can serve the pods
 *
 * The pods that count are those that a run with ample nodes ends with, because they must all have a node at
 * once.  Pods that finish can take turns, so they do not count.  Wherever the input leaves doubt, the bound
 * takes the lower figure. */
#ifndef ANALYSIS_SIZE_LOWER_BOUND_H
#define ANALYSIS_SIZE_LOWER_BOUND_H

#include "analysis/size/resizing.h"
#include "run/run.h"

struct lower_bound {
    int64_t nodes;
    struct full_name reason; /* a clause that can follow "because"; empty if `nodes` is 0 */
    bool is_disproved;       /* a replay did with fewer nodes, so `nodes` was set to 0 */
};

struct bound_question {
    const struct resizing *resizing; /* as applied for the run */
    const struct pool_type *type;
    const struct run *run;
    bool was_cut_short; /* the run had a fixed end */
    /* If not NULL, only the ready pods of services count, and not those of this set of name_key. */
    const struct map *only_services_except;
};

/* `zone_needs` may be NULL.  Otherwise it gets, for each of the pool's zones, the bound for the pods that can
 * run in no other. */
struct lower_bound lower_bound_find(const struct bound_question *question, int64_t *zone_needs);

#endif
