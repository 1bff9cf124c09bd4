/* pools.h - `kind: NodePools`: pools, their prices, and the bounds within which an autoscaler sizes them */
#ifndef POLICY_CLUSTER_AUTOSCALER_POOLS_H
#define POLICY_CLUSTER_AUTOSCALER_POOLS_H

#include "model/pools.h"
#include "policy/component/policy.h"

enum { LARGEST_POOL = 10000 };

enum expander { EXPAND_LEAST_WASTE, EXPAND_MOST_PODS, EXPAND_PRICE, EXPAND_PRIORITY };

/* One kind of node that a pool can add: a type in a zone. */
struct node_template {
    uint32_t pool;
    const struct object *model; /* that new nodes are copies of */
    SPAN(uint32_t) daemons;     /* tasks, of static pods and of DaemonSets without a modelled controller */
};

/* The same index as in the tariff's pools. */
struct pool_plan {
    bool scales;
    int32_t min, max;
    usec boot_delay;               /* NEVER for the setting's */
    const struct object *template; /* or NULL: new nodes are like those that it has */
    SPAN(struct node_template) node_templates;
    usec complete_at; /* when the last of the trace's own nodes has joined it */
};

struct node_pools {
    SPAN(struct pool_plan) plans;
    bool infers;
    struct pool_plan inferred; /* a max of 0 follows from the trace */
    enum expander expander;

    /* From the trace. */
    SPAN(uint32_t) pool_of;         /* by node id, for the trace's nodes; NONE outside those that scale */
    const bool *protected_nodes;    /* likewise: those annotated against removal */
    SPAN(struct step) daemon_steps; /* of the modelled DaemonSets */
};

extern const struct component_type cluster_autoscaler_component;

/* Whether the policy's autoscaler decides on this node. */
bool policy_scales_node(const struct policy *policy, uint32_t node);

/* For that kind. */
void pools_prepare(const struct component_reading *reading, void *config, struct trace *trace);
void autoscaler_join(const void *config, const struct policy *policy, struct engine *engine,
                     const struct replay_options *options);

#endif
