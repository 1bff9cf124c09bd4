/* side_effects.h - what a change does to the rest of the cluster: the pods it evicts and the nodes it adds */
#ifndef ANALYSIS_FIT_SIDE_EFFECTS_H
#define ANALYSIS_FIT_SIDE_EFFECTS_H

#include "analysis/fit/items.h"

struct victim {
    struct full_name name, owner; /* a pod without an owner is its own */
    const char *node, *cause;
    bool is_preempted; /* otherwise a manifest of its node evicted it */
    usec away;         /* until its replacement is ready, or NEVER */
};

typedef VEC(struct victim) victim_list;

/* The pods that the items preempt, directly or through their victims' replacements, and those that the
 * change's nodes evict.  They are sorted by owner.  The caller releases the list. */
victim_list victims_of_change(const struct change_replay *replay, const fit_items *items);

/* Nodes of one pool, type and price. */
struct added_nodes {
    struct full_name pool, type;
    bool is_spot;
    double per_hour; /* of each; NaN if it has no price */
    int64_t count;
    int64_t removed; /* again, before the replay ends */
};

typedef VEC(struct added_nodes) added_nodes_list;

/* Add `sign` times the nodes that an autoscaler asked for while one of these pods had no node: the items'
 * pods, the replacements of preempted pods, and the pods that were Pending at `from`.  No count falls below
 * 0. */
void count_added_nodes(added_nodes_list *list, const struct run *run, const fit_items *items, usec from,
                       int sign);

#endif
