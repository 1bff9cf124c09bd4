/* new_nodes.h - the nodes that the autoscaler tries or adds, created in the run's catalog on first use
 *
 * A pool has one slot for each node that it may add.  The slots are named POOL-new-1, POOL-new-2 and so on.
 * All of the pool's templates share those names, so a slot holds one node at a time. */
#ifndef POLICY_CLUSTER_AUTOSCALER_NEW_NODES_H
#define POLICY_CLUSTER_AUTOSCALER_NEW_NODES_H

#include "policy/cluster_autoscaler/pools.h"

struct pool_slots {
    index_vec nodes; /* by slot: the node's id */
    uint32_t serial; /* the number in the most recent slot's name */
};

/* Set `run` and `pools`, and zero the rest. */
struct new_nodes {
    struct run *run;
    pool_list pools;
    VEC(struct pool_slots) slots; /* by pool */
    struct map made;              /* by template and slot */
    struct map models;            /* by template: its model, given a CSINode */
    struct decoder decoder;
    struct error error;
};

const struct object *new_nodes_get(struct new_nodes *nodes, const struct node_template *node_template,
                                   uint32_t slot);

/* The version of any node that has a taint with this key and effect, or, if `effect` is NULL, has none with
 * the key.  That is `node` itself if nothing is to be added or removed. */
const struct object *new_nodes_with_taint(struct new_nodes *nodes, const struct object *node, const char *key,
                                          const char *effect);

/* NONE if the slot has never been used. */
uint32_t new_nodes_id(const struct new_nodes *nodes, uint32_t pool, uint32_t slot);

void new_nodes_release(struct new_nodes *nodes);

#endif
