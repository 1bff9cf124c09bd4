/* pools.h - which pool a node belongs to, and what it costs */
#ifndef MODEL_POOLS_H
#define MODEL_POOLS_H

#include "model/catalog.h"

#define INSTANCE_TYPE_LABEL "node.kubernetes.io/instance-type"

struct pool {
    sym name;
    struct selector nodes; /* if empty, the pool holds the nodes whose inferred pool has this name */
};

typedef SPAN(struct pool) pool_list;

/* The properties of a node that a price can depend on, besides its labels. */
enum trait { TRAIT_NODE, TRAIT_POOL, TRAIT_TYPE, TRAIT_CAPACITY, TRAIT_ZONE, TRAIT_REGION, TRAITS };

/* A price applies to the nodes that match all its traits and labels.  Traits are compared without regard to
 * letter case. */
struct price {
    sym traits[TRAITS]; /* empty matches any node; TRAIT_CAPACITY is "spot" or "on-demand" */
    struct selector labels;
    double per_hour;
};

typedef SPAN(struct price) price_list;

/* A zeroed struct has no prices, and infers every node's pool. */
struct pricing {
    pool_list pools;
    price_list prices[2]; /* prices[1] is used for nodes that have no price in prices[0] */
};

/* Infer a node's pool from the labels that cloud providers put on a pool's nodes.  A control-plane node
 * without such a label is in the pool "control-plane".  For any other node without one, the pool's name is
 * node_type's result. */
struct full_name inferred_pool(const struct catalog *catalog, const struct object *node);

/* The index of the first pool that contains the node, or NONE. */
uint32_t pool_containing(const struct catalog *catalog, pool_list pools, const struct object *node);

/* The name of the first pool that contains the node, or else the node's inferred pool. */
struct full_name pool_name(const struct catalog *catalog, pool_list pools, const struct object *node);

/* The node's instance type, or else its size, as in "8cpu-32Gi". */
struct full_name node_type(const struct catalog *catalog, const struct object *node);

bool node_is_control_plane(const struct catalog *catalog, const struct object *node);

bool node_is_spot(const struct catalog *catalog, const struct object *node);

/* Whether an autoscaler has tainted the node because it is removing the node, or may remove it. */
bool node_is_marked_for_removal(const struct catalog *catalog, const struct object *node);
bool is_autoscaler_taint(const char *key);

struct node_price {
    bool found;
    bool disputed; /* an equally specific entry gives a different price */
    double per_hour;
};

/* Find the most specific price that applies to the node.  The first in the list wins a tie. */
struct node_price pricing_lookup(const struct catalog *catalog, const struct pricing *pricing,
                                 const struct object *node);

/* The same for a node that does not exist yet. */
struct node_price pricing_lookup_traits(const struct catalog *catalog, const struct pricing *pricing,
                                        const char *const traits[TRAITS], const struct labels *labels);

static inline bool pricing_has_prices(const struct pricing *pricing)
{
    return pricing->prices[0].len || pricing->prices[1].len;
}

#endif
