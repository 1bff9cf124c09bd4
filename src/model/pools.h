/* pools.h - which pool a node belongs to, and what it costs */
#ifndef MODEL_POOLS_H
#define MODEL_POOLS_H

#include "model/catalog.h"

#define INSTANCE_TYPE_LABEL "node.kubernetes.io/instance-type"

struct pool {
    sym name;
    struct selector nodes; /* if it is empty, the nodes whose inferred pool has this name */
};

typedef SPAN(struct pool) pool_list;

/* What a price can depend on, beside any labels. */
enum trait { TRAIT_NODE, TRAIT_POOL, TRAIT_TYPE, TRAIT_CAPACITY, TRAIT_ZONE, TRAIT_REGION, TRAITS };

/* It applies to the nodes that meet all that it states.  Letter case does not matter to traits. */
struct price {
    sym traits[TRAITS]; /* empty for any; a capacity is "spot" or "on-demand" */
    struct selector labels;
    double per_hour;
};

typedef SPAN(struct price) price_list;

/* A zeroed tariff has inferred pools and no prices. */
struct pricing {
    pool_list pools;
    price_list prices[2]; /* the second serves for nodes that the first does not price */
};

/* The value of the first of the labels that providers put on a pool's nodes; else the instance type; else the
 * node's size, as in "8cpu-32Gi".  Control-plane nodes without such a label are the pool "control-plane". */
struct full_name inferred_pool(const struct catalog *catalog, const struct object *node);

/* The first of the pools that holds the node, or NONE. */
uint32_t pool_holding(const struct catalog *catalog, pool_list pools, const struct object *node);

/* That pool's name, or else the inferred one. */
struct full_name pool_name(const struct catalog *catalog, pool_list pools, const struct object *node);

/* The instance type, or else the size. */
struct full_name node_type(const struct catalog *catalog, const struct object *node);

bool node_is_control_plane(const struct catalog *catalog, const struct object *node);

/* Whether an autoscaler has tainted the node, as one that it is removing or may remove. */
bool node_is_condemned(const struct catalog *catalog, const struct object *node);
bool taint_is_autoscalers(const char *key);

struct quote {
    bool found;
    bool disputed; /* another price applies just as closely, and differs */
    double per_hour;
};

/* The price that states the most about the node; of equals, the first. */
struct quote pricing_quote(const struct catalog *catalog, const struct pricing *pricing,
                           const struct object *node);

static inline bool pricing_has_prices(const struct pricing *pricing)
{
    return pricing->prices[0].len || pricing->prices[1].len;
}

#endif
