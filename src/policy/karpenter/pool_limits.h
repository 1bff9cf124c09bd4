/* pool_limits.h - what is left of each NodePool's limits while a plan adds nodes */
#ifndef POLICY_KARPENTER_POOL_LIMITS_H
#define POLICY_KARPENTER_POOL_LIMITS_H

#include "policy/karpenter/plan.h"

struct remaining {
    const struct node_pool *pool;
    uint32_t resource; /* NONE for the number of nodes */
    int64_t amount;
};
typedef VEC(struct remaining) remaining_limits;

/* The limits, less the capacity of the plan's hosts.  The caller releases the list. */
remaining_limits limits_left(const struct plan *plan);

/* Take the offers that would pass a limit out of the set, and return whether any are left. */
bool limits_narrow(const remaining_limits *limits, const struct offer_index *index, uint64_t *offers);

/* As upstream, a new node counts as the largest type that it could become when it gets its first pod. */
void limits_charge(remaining_limits *limits, const struct new_node *node);

#endif
