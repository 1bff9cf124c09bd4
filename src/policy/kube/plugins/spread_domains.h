/* spread_domains.h - for PodTopologySpread: a pod's constraints, and the matching pods in each domain
 *
 * A rule is one topology spread constraint.  A hard rule has DoNotSchedule, and a soft rule has
 * ScheduleAnyway. */
#ifndef POLICY_KUBE_PLUGINS_SPREAD_DOMAINS_H
#define POLICY_KUBE_PLUGINS_SPREAD_DOMAINS_H

#include "policy/kube/framework/plugin.h"

typedef SPAN(struct spread_rule) spread_rules;

/* How a rule divides the nodes into domains.  Other pods do not affect this, so it is cached and shared. */
struct partition {
    const sym *domain; /* by node; NONE if the node lacks the topology label */
    bool *eligible;    /* by node: whether the node's pods are counted */
    size_t domains;    /* the number of domains that have an eligible node */
    size_t values;     /* the number of the label's values on all nodes; a missing label counts as empty */
    bool is_on_every_node; /* every node has the label */
    bool complete;         /* every node with the label is eligible */
};

/* Upstream's score puts the nodes that lack a label in one domain with those on which it is empty. */
static inline sym value_or_empty(sym domain)
{
    return domain == NONE ? 0 : domain;
}

struct spread_count {
    const struct spread_rule *rule;
    const struct partition *partition;
    const struct map *pods; /* by domain, or by node for a soft rule on host names */
    struct map summed;      /* what `pods` points to, when the topology counts cannot be used directly */
};

/* A zeroed struct is ready. */
struct spread_domains {
    struct arena arena;
    struct map partitions;
    uint64_t nodes_revision, services_revision;
    struct map defaults_by_shape, defaults_by_matcher;
};

/* The pod's own rules, if it has any.  Otherwise the `fallback` rules, applied to the pods that the pod's
 * Services and owner select.  No rules if the pod has neither a Service nor an owner's selector. */
spread_rules spread_rules_of(struct spread_domains *domains, const struct cycle *cycle,
                             spread_rules fallback);

/* Drop the cached partitions if they are stale or use too much memory.  This invalidates earlier counts. */
void spread_domains_refresh(struct spread_domains *domains, const struct cycle *cycle);

/* Fill in a count whose `rule` is set.  With `all_keys`, a node is eligible only if it has the topology label
 * of every rule with the same `hard` as that rule. */
void spread_count(struct spread_domains *domains, const struct cycle *cycle, spread_rules rules,
                  bool all_keys, struct spread_count *count);

/* Whether the labels include the topology key of every hard rule, or of every soft rule if `hard` is
 * false. */
bool has_every_topology(spread_rules rules, bool hard, const struct labels *labels);

void spread_domains_release(struct spread_domains *domains);

#endif
