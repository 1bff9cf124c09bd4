/* node_fit.h - the descheduler's own check of whether a pod fits a node
 *
 * The check is weaker than a scheduler's: it ignores pod affinity, topology spread, host ports and volumes.
 * It also reserves nothing, so many pods may be found to fit the same free resources. */
#ifndef POLICY_DESCHEDULER_NODE_FIT_H
#define POLICY_DESCHEDULER_NODE_FIT_H

#include "policy/descheduler/pod_index.h"

enum fit_rules {
    FIT_KOORDINATOR, /* selectors, taints, cordons and requests */
    FIT_KUBERNETES,  /* those, a free pod slot, and the pod's anti-affinity to pods on the same node */
};

/* Free resources are not checked on the node that the pod already runs on. */
bool node_fits(const struct cluster *cluster, const struct pod_info *info, uint32_t node,
               enum fit_rules rules);

/* The nodes to search, with cached results of earlier searches.  Zero the struct, set `rules`, and fill
 * `nodes`. */
struct destinations {
    enum fit_rules rules;
    index_vec nodes;
    size_t last_hit;
    struct map misses; /* the kinds of pod that fitted no node at `revision` of the cluster */
    uint64_t revision;
};

/* Whether the pod fits any of the nodes other than its own.  With `reference`, cached results are not
 * used. */
bool destinations_take(struct destinations *destinations, const struct cluster *cluster,
                       const struct pod_info *info, bool reference);

/* Clear the nodes and the cached results, and keep `rules`. */
void destinations_reset(struct destinations *destinations);
void destinations_release(struct destinations *destinations);

/* Whether `term`, which belongs to `owner`, is a required anti-affinity term that matches `other`.  A
 * descheduler ignores namespaceSelector. */
bool term_repels(const struct affinity_term *term, const struct shape *owner, const struct shape *other);

#endif
