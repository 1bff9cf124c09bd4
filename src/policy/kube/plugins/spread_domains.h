/* spread_domains.h - for PodTopologySpread: which rules apply to a pod, and what each rule's domains hold */
#ifndef POLICY_KUBE_PLUGINS_SPREAD_DOMAINS_H
#define POLICY_KUBE_PLUGINS_SPREAD_DOMAINS_H

#include "policy/kube/framework/plugin.h"

typedef SPAN(struct spread_rule) spread_rules;

/* How a rule divides the nodes.  It depends on node objects alone, so it is shared by pods and kept. */
struct partition {
    const sym *domain; /* by node; NONE without the label */
    bool *eligible;    /* by node: its pods count */
    size_t domains;    /* that have an eligible node */
    bool complete;     /* every node with the label is eligible */
};

struct spread_count {
    const struct spread_rule *rule;
    const struct partition *partition;
    const struct map *pods; /* by domain, or by node for a soft rule on host names */
    struct map summed;      /* what `pods` points to, where the census cannot answer directly */
};

/* A zeroed struct is ready. */
struct spread_domains {
    struct arena arena;
    struct map partitions;
    uint64_t nodes_revision, services_revision;
    struct map defaults; /* by shape */
};

/* The pod's own rules; else `fallback`, about the pods of its Services and its owner; else none. */
spread_rules spread_rules_of(struct spread_domains *domains, const struct cycle *cycle,
                             spread_rules fallback);

/* Forget the partitions if they are stale or too many.  No earlier count may be used afterwards. */
void spread_domains_refresh(struct spread_domains *domains, const struct cycle *cycle);

/* Fill in a count whose `rule` is set.  With `all_keys`, a node is eligible only if it has the topology label
 * of every rule of that hardness. */
void spread_count(struct spread_domains *domains, const struct cycle *cycle, spread_rules rules,
                  bool all_keys, struct spread_count *count);

/* Whether the labels have the topology of every rule of that hardness. */
bool has_every_topology(spread_rules rules, bool hard, const struct labels *labels);

void spread_domains_release(struct spread_domains *domains);

#endif
