/* pools.h - Karpenter's NodePools as a policy holds them, with the nodes that each can launch */
#ifndef POLICY_KARPENTER_POOLS_H
#define POLICY_KARPENTER_POOLS_H

#include "decode/kinds/karpenter/node_pool.h"
#include "policy/component/policy.h"

/* One node that a pool can launch: an offering of an instance type, with the pool's labels and taints. */
struct offer {
    struct object node; /* it has no id and no name, and its labels are not interned */
    const struct instance_type *type;
    const struct offering *offering;
    double price; /* an hour; an estimate from the size if the types have no prices */
    bool is_spot;
};

/* One version of a NodePool. */
struct node_pool {
    sym name;
    usec from, until;
    const struct node_pool_spec *spec;
    bool is_inferred;          /* its template is a guess from its nodes */
    SPAN(struct offer) offers; /* the cheapest first */
    index_vec daemons; /* the tasks of static pods, and of DaemonSets whose controller is not modelled */
};

/* What only the history shows of a node. */
struct node_facts {
    usec created;      /* negative for a node that is older than the trace */
    bool is_protected; /* by the annotation karpenter.sh/do-not-disrupt */
    bool is_not_consolidated;
    bool is_managed; /* it has the label of a NodePool */
};

struct karpenter_config {
    VEC(struct node_pool) pools; /* once prepared: the greatest weight first, and then by name */
    const struct trace *trace;
    struct pricing pricing;
    sym pool_key;
    struct map types;                  /* struct instance_type, by name */
    VEC(struct step) daemon_steps;     /* of the modelled DaemonSets */
    VEC(struct node_facts) node_facts; /* by the id of a node in the trace */
};

extern const struct component_type karpenter_component;

static inline bool pool_exists_at(const struct node_pool *pool, usec time)
{
    return pool->from <= time && time < pool->until;
}

/* The version of the pool with this name at `time`, or NULL. */
const struct node_pool *pool_named(const struct karpenter_config *config, sym name, usec time);

/* The name of the node's NodePool, or NONE if Karpenter does not manage the node. */
static inline sym pool_name_of(const struct karpenter_config *config, const struct object *node)
{
    return labels_get(node->labels, config->pool_key);
}

/* Whether a new node has this taint only until it is ready.  `pool` may be NULL. */
bool is_boot_taint(const struct catalog *catalog, const struct node_pool_spec *pool,
                   const struct taint *taint);
bool node_is_booting(const struct catalog *catalog, const struct node_pool_spec *pool,
                     const struct object *node);

/* The component's `prepare`. */
void karpenter_prepare(const struct component_reading *reading, void *state, struct trace *trace);

/* In offers.c.  Fill the pool's offers from the trace's instance types. */
void pool_list_offers(const struct karpenter_config *config, struct node_pool *pool, struct catalog *catalog,
                      struct notes *notes);

/* The node's type in the list of instance types, or NULL. */
const struct instance_type *instance_type_of(const struct karpenter_config *config,
                                             const struct catalog *catalog, const struct object *node);

/* The node's price, in the terms of an offer's; 0 if it is not known. */
double node_price(const struct karpenter_config *config, const struct catalog *catalog,
                  const struct object *node);

/* In config.c.  Tell the user if the trace has NodePools on which the policy does not act. */
void karpenter_note_absence(struct policy *policy, const struct trace *trace);

#endif
