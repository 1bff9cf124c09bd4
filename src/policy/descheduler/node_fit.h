/* node_fit.h - a descheduler's own idea of whether a pod could go to a node
 *
 * It is weaker than any scheduler's: it knows nothing of pod affinity, topology spread, host ports or
 * volumes, and it reserves nothing, so many pods may be promised the same room. */
#ifndef POLICY_DESCHEDULER_NODE_FIT_H
#define POLICY_DESCHEDULER_NODE_FIT_H

#include "policy/descheduler/pod_index.h"

enum fit_rules {
    FIT_KOORDINATOR, /* selectors, taints, cordons and requests */
    FIT_KUBERNETES,  /* also a free pod slot, and the pod's anti-affinity within the node */
};

/* On the pod's own node, room is not asked for. */
bool node_fits(const struct cluster *cluster, const struct pod_info *info, uint32_t node,
               enum fit_rules rules);

/* Nodes to search, with what earlier searches found.  Zero it, set `rules`, and fill `nodes`. */
struct destinations {
    enum fit_rules rules;
    index_vec nodes;
    size_t last_hit;
    struct map misses; /* what fitted nowhere at `revision` of the cluster */
    uint64_t revision;
};

/* Whether some node other than its own would take the pod.  With `plainly`, nothing is remembered. */
bool destinations_take(struct destinations *destinations, const struct cluster *cluster,
                       const struct pod_info *info, bool reference);

/* Empty it, keeping its rules. */
void destinations_reset(struct destinations *destinations);
void destinations_release(struct destinations *destinations);

/* Whether an anti-affinity term is about pods of this shape.  A descheduler ignores namespaceSelector. */
bool term_repels(const struct affinity_term *term, const struct shape *owner, const struct shape *other);

#endif
