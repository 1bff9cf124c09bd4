/* pools.h - `kind: NodePools`: node pools, their prices, and their minimum and maximum sizes */
#ifndef POLICY_CLUSTER_AUTOSCALER_POOLS_H
#define POLICY_CLUSTER_AUTOSCALER_POOLS_H

#include "model/pools.h"
#include "policy/component/policy.h"

enum { LARGEST_POOL = 10000 };

/* The kind of the document that a file of flags becomes.  Its `flags` are as in decode/autoscaler_flags.h. */
#define FLAGS_KIND "ClusterAutoscalerFlags"

/* In the order of EXPANDER_NAMES. */
enum expander {
    EXPAND_LEAST_WASTE,
    EXPAND_MOST_PODS,
    EXPAND_PRICE,
    EXPAND_PRIORITY,
    EXPAND_LEAST_NODES,
    EXPAND_RANDOM,
    EXPANDERS
};

/* Each expander decides among the options that tie under those before it. */
struct expanders {
    enum expander at[EXPANDERS];
    size_t len;
};

/* A line of the priority expander's ConfigMap. */
struct priority_rule {
    int32_t priority;
    sym pattern; /* a regular expression for the names of pools */
};

/* One --nodes flag. */
struct group_limits {
    sym name;
    int32_t min, max;
};

/* What Cluster Autoscaler's flags say, other than settings. */
struct autoscaler_flags {
    bool given;
    bool discovers_groups; /* groups that --nodes does not list may scale too */
    struct expanders expanders;
    SPAN(struct group_limits) limits;
    sym balancing_labels, ignored_labels; /* keys, separated by spaces */
};

/* One kind of node that a pool can add: an instance type in a zone. */
struct node_template {
    uint32_t pool;
    const struct object *model; /* new nodes are copies of this node */
    SPAN(uint32_t) daemons; /* the tasks of static pods, and of DaemonSets whose controller is not modelled */
};

/* How one pool scales.  A plan has the same index as its pool in the policy's `pricing.pools`. */
struct pool_plan {
    bool scales;
    int32_t min, max;
    usec boot_delay;               /* NEVER to use autoscaler.bootDelay */
    const struct object *template; /* NULL if new nodes are copies of the pool's existing nodes */
    SPAN(struct node_template) node_templates;
    int32_t priority; /* for the priority expander, which prefers the highest */
    usec complete_at; /* when the last of the trace's own nodes joins the pool */
};

struct node_pools {
    SPAN(struct pool_plan) plans;
    bool infers;
    struct pool_plan inferred;  /* for inferred pools; without a max, the trace's size of the pool sets one */
    struct expanders expanders; /* those of a NodePools document, or else of the flags, or else the default */
    struct autoscaler_flags flags;
    SPAN(struct priority_rule) priority_rules;

    /* pools_prepare computes these from the trace. */
    SPAN(uint32_t) pool_of;         /* by the id of a node in the trace; NONE outside the pools that scale */
    const bool *protected_nodes;    /* by the same id: an annotation disables the node's scale-down */
    SPAN(struct step) daemon_steps; /* of the modelled DaemonSets */
};

extern const struct component_type cluster_autoscaler_component;

/* Whether the node belongs to a pool that the policy's autoscaler scales. */
bool policy_scales_node(const struct policy *policy, uint32_t node);

bool is_priority_expander_config(struct value document);

/* The component's `prepare` and `join` functions. */
void pools_prepare(const struct component_reading *reading, void *config, struct trace *trace);
void autoscaler_join(const void *config, const struct policy *policy, struct engine *engine,
                     const struct replay_options *options);

#endif
