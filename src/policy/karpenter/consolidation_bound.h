/* consolidation_bound.h - rule out a consolidation without planning it
 *
 * Karpenter tries every node in each look, and nearly every try fails.  The other nodes can take no more than
 * their free room.  If no cheaper new node could hold the rest, no plan can succeed.  Nor can
 * one that would put a pod on a node that is still booting. */
#ifndef POLICY_KARPENTER_CONSOLIDATION_BOUND_H
#define POLICY_KARPENTER_CONSOLIDATION_BOUND_H

#include "policy/karpenter/karpenter.h"

/* It holds for as long as the cluster and the clock stand still. */
struct consolidation_bound {
    struct karpenter *karpenter;
    struct plan moving;       /* unsolved: the pods that are Pending, or on nodes that are to go */
    index_vec booting;        /* indices into its hosts */
    index_vec hosts;          /* the nodes to which consolidation may move pods */
    size_classes rooms;       /* the most that the hosts could take of pods from some size up */
    struct map room_of_class; /* an index into `rooms` */
    bool prefers_spot;    /* nothing but the candidates' own pods can keep a replacement from being spot */
    VEC(int64_t) taken;   /* scratch */
    VEC(uint64_t) offers; /* scratch */
};

void consolidation_bound_init(struct consolidation_bound *bound, struct karpenter *karpenter);
void consolidation_bound_release(struct consolidation_bound *bound);

/* False only if plan_command would find a hindrance to consolidating these nodes at once. */
bool consolidation_may_succeed(struct consolidation_bound *bound, const uint32_t *nodes, size_t count);

#endif
