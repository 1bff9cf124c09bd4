/* resizing.h - editing a trace's demand so that one pool has a given number of nodes of one type */
#ifndef ANALYSIS_SIZE_RESIZING_H
#define ANALYSIS_SIZE_RESIZING_H

#include "analysis/size/pool_types.h"

struct resizing {
    struct trace *trace;
    struct decoder decoder;
    struct pool_types pool;
    double
        spot_share; /* NaN to follow the pool, whose own nodes are then kept whatever their capacity type */

    /* After resizing_apply: the pool's nodes, and the pods that had a node and must now be scheduled. */
    node_list nodes;
    struct map moved;   /* by key_pair of namespace and name */
    bool is_rebalanced; /* a node was added although one of the type was removed */

    struct demand original; /* only its steps and tasks */
};

struct resizing_plan {
    const struct pool_type *type;
    int64_t nodes;
    const int64_t *zone_needs; /* by zone: how many nodes it gets before the rest are spread; or NULL */
    /* All the pods that start in the pool are scheduled again, and the nodes are spread evenly over the zones
     * even if the pool's own are not. */
    bool starts_empty;
};

/* Return 0, or -1 with err set.  Call resizing_end either way. */
int resizing_begin(struct resizing *resizing, struct trace *trace, const struct pool_question *question,
                   double spot_share, struct error *err);

/* Undo every edit of the demand's steps and tasks, and then carry out the plan.  The pool's usable
 * nodes of the type are kept, with their pods.  Any further nodes are there from the start, with their
 * DaemonSets' pods. */
void resizing_apply(struct resizing *resizing, const struct resizing_plan *plan);

/* Whether a new node of the type suits the pod, and has room for it beside its DaemonSets' pods. */
bool resizing_has_room_for(const struct resizing *resizing, const struct pool_type *type,
                           const struct shape *shape);

/* Restore the original demand, and release the resizing. */
void resizing_end(struct resizing *resizing);

#endif
