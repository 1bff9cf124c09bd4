/* network.h - the HyperNodes in one run: which nodes each has, and how full it is
 *
 * A HyperNode's id is its index in the tree.  Arrays of amounts are indexed by resource. */
#ifndef POLICY_VOLCANO_NETWORK_H
#define POLICY_VOLCANO_NETWORK_H

#include "base/go_pattern.h"
#include "policy/volcano/hyper_nodes.h"
#include "policy/volcano/room.h"

struct hyper_node {
    index_vec nodes; /* its own, and those of the HyperNodes below it */
    double *allocatable, *used;
    double *future_idle; /* when the session opened */
    regex_t *patterns;   /* by member selector; set only for those that have a pattern */
};

struct node_place {
    const struct object *version; /* of the node, when `hyper_node` was found */
    uint32_t hyper_node;          /* the lowest that has the node */
};

struct network {
    const struct hyper_node_tree *tree;
    struct cluster *view;
    struct hyper_node *at;
    VEC(struct node_place) places; /* by node */
    uint64_t listed_at;            /* the view's nodes_revision when the nodes were listed, plus 1 */
};

void network_init(struct network *network, const struct hyper_node_tree *tree, struct cluster *view);
void network_release(struct network *network);

/* At the start of a session, follow the changes to nodes and sum each HyperNode's amounts.  Without
 * HyperNodes of the user's, the top's amounts are not kept. */
void network_open(struct network *network, const struct room *room, struct notes *notes);

/* At the end of a run, warn of each HyperNode whose selectors match no node. */
void network_note_empty(const struct network *network, struct notes *notes);

/* Add `sign` times a task's needs to every HyperNode that has the node. */
void network_use(struct network *network, uint32_t node, amounts needs, int sign);

static inline uint32_t hyper_node_of(const struct network *network, uint32_t node)
{
    return node < network->places.len ? network->places.at[node].hyper_node : network->tree->top;
}

static inline bool hyper_node_contains(const struct network *network, uint32_t outer, uint32_t inner)
{
    return common_hyper_node(network->tree, outer, inner) == outer;
}

static inline int32_t hyper_node_tier(const struct network *network, uint32_t hyper_node)
{
    return network->tree->all.at[hyper_node].tier;
}

/* What is searched for: a HyperNode for a job, or for one of its subgroups. */
struct hyper_node_search {
    uint32_t within;      /* only this HyperNode and those below it will do */
    int32_t highest_tier; /* with ANY_TIER, the answer is `within` alone */
    uint32_t occupied;    /* the lowest HyperNode that has all the tasks with a node, or NONE */
    const double *needed; /* if no task has a node, a HyperNode must have this much */
    bool by_eviction;     /* `needed` must be allocatable, and need not be idle */
};

/* Replace the contents of `found` by the HyperNodes to try, from the lowest tier up. */
void network_search(const struct network *network, const struct hyper_node_search *search, index_vec *found);

#endif
