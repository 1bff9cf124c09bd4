/* node_pool.h - what podsim reads of Karpenter's NodePool, with upstream's defaults */
#ifndef DECODE_KINDS_KARPENTER_NODE_POOL_H
#define DECODE_KINDS_KARPENTER_NODE_POOL_H

#include "format/cron.h"
#include "model/object.h"

#define NODE_POOL_LABEL "karpenter.sh/nodepool"

/* The decoder lists the reasons' names in this order. */
enum disruption_reason { DISRUPT_EMPTY, DISRUPT_DRIFTED, DISRUPT_UNDERUTILIZED };

struct node_budget {
    struct int_or_percent nodes;
    uint64_t reasons; /* a bit for each disruption_reason */
    struct cron schedule;
    usec duration; /* 0 if the budget has no schedule, and always applies */
};

/* A new node must be able to be one of at least `count` values of the label. */
struct min_values {
    sym key;
    int32_t count;
};

struct pool_limit {
    sym resource; /* a resource's name, or "nodes" */
    int64_t milli;
};

/* The decoder lists the policies' names in this order. */
enum consolidation_policy { WHEN_EMPTY, WHEN_EMPTY_OR_UNDERUTILIZED, WHEN_BALANCED };

struct node_pool_spec {
    bool has_template;
    bool is_static; /* it has spec.replicas */
    sym labels;     /* the text of a label set */
    struct selector requirements;
    SPAN(struct min_values) min_values;
    SPAN(struct taint) taints;
    SPAN(struct taint) startup_taints;
    SPAN(struct pool_limit) limits;
    int32_t weight;
    bool protects_nodes; /* its template has the annotation karpenter.sh/do-not-disrupt */

    enum consolidation_policy consolidation;
    usec consolidate_after, expire_after, termination_grace; /* each may be NEVER */
    SPAN(struct node_budget) budgets;
};

#endif
