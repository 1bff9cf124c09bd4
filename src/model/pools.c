#include "model/pools.h"

#include <stdio.h>
#include <strings.h>

#include "base/text.h"

/* The value of a node's label, or NULL if the node lacks the label. */
static const char *label_text(const struct catalog *catalog, const struct object *node, const char *key)
{
    sym value = labels_get(node->labels, symbols_find(&catalog->symbols, key));
    return value == NONE ? NULL : catalog_text(catalog, value);
}

/* The value of the first label in `keys` that is set and not empty, or "".  A NULL ends `keys`. */
static const char *first_label(const struct catalog *catalog, const struct object *node,
                               const char *const *keys)
{
    for (; *keys; keys++) {
        const char *value = label_text(catalog, node, *keys);
        if (value && *value)
            return value;
    }
    return "";
}

#define FIRST_LABEL(catalog, node, ...) first_label(catalog, node, (const char *const[]){ __VA_ARGS__, NULL })

static struct full_name name_of(const char *text)
{
    struct full_name name;
    snprintf(name.text, sizeof name.text, "%s", text);
    return name;
}

struct full_name node_type(const struct catalog *catalog, const struct object *node)
{
    struct full_name type =
        name_of(FIRST_LABEL(catalog, node, INSTANCE_TYPE_LABEL, "beta.kubernetes.io/instance-type"));
    if (*type.text)
        return type;
    double devices = 0;
    /* The same GPUs may be offered under several resource names, so take the largest count, not the sum. */
    EACH (amount, node->node->allocatable) {
        const char *name = catalog_resource_name(catalog, amount->resource);
        if (strstr(name, "/gpu"))
            devices = MAX(devices, (double)amount->value / (same(name, GPU_MILLI) ? WHOLE_GPU : 1));
    }
    int size = snprintf(type.text, sizeof type.text, "%gcpu-%.0fGi",
                        (double)amount_of(node->node->allocatable, RESOURCE_CPU) / 1000,
                        (double)amount_of(node->node->allocatable, RESOURCE_MEMORY) / (1 << 30));
    if (devices > 0)
        snprintf(type.text + size, sizeof type.text - (size_t)size, "-%ggpu", devices);
    return type;
}

bool node_is_control_plane(const struct catalog *catalog, const struct object *node)
{
    return label_text(catalog, node, "node-role.kubernetes.io/control-plane") ||
           label_text(catalog, node, "node-role.kubernetes.io/master");
}

struct full_name inferred_pool(const struct catalog *catalog, const struct object *node)
{
    const char *name = FIRST_LABEL(
        catalog, node, "karpenter.sh/nodepool", "karpenter.sh/provisioner-name",
        "eks.amazonaws.com/nodegroup", "alpha.eksctl.io/nodegroup-name", "cloud.google.com/gke-nodepool",
        "kubernetes.azure.com/agentpool", "agentpool", "kops.k8s.io/instancegroup",
        "doks.digitalocean.com/node-pool", "alibabacloud.com/nodepool-id", "node-pool", "nodepool", "pool");
    if (*name)
        return name_of(name);
    return node_is_control_plane(catalog, node) ? name_of("control-plane") : node_type(catalog, node);
}

uint32_t pool_containing(const struct catalog *catalog, pool_list pools, const struct object *node)
{
    struct full_name inferred = inferred_pool(catalog, node);
    EACH (pool, pools)
        if (pool->nodes.len ? selector_matches(&pool->nodes, node->labels)
                            : same(catalog_text(catalog, pool->name), inferred.text))
            return (uint32_t)(pool - pools.at);
    return NONE;
}

struct full_name pool_name(const struct catalog *catalog, pool_list pools, const struct object *node)
{
    uint32_t pool = pool_containing(catalog, pools, node);
    return pool == NONE ? inferred_pool(catalog, node) : name_of(catalog_text(catalog, pools.at[pool].name));
}

bool is_autoscaler_taint(const char *key)
{
    return is_one_of(key, "ToBeDeletedByClusterAutoscaler DeletionCandidateOfClusterAutoscaler "
                          "karpenter.sh/disrupted karpenter.sh/disruption");
}

bool node_is_marked_for_removal(const struct catalog *catalog, const struct object *node)
{
    EACH (taint, node->node->taints)
        if (is_autoscaler_taint(catalog_text(catalog, taint->key)))
            return true;
    return false;
}

bool node_is_spot(const struct catalog *catalog, const struct object *node)
{
    return !strcasecmp(FIRST_LABEL(catalog, node, "karpenter.sh/capacity-type",
                                   "eks.amazonaws.com/capacityType", "kubernetes.azure.com/scalesetpriority",
                                   "node.kubernetes.io/lifecycle"),
                       "spot") ||
           same(FIRST_LABEL(catalog, node, "cloud.google.com/gke-spot", "cloud.google.com/gke-preemptible"),
                "true");
}

/* Return the number of conditions that the price states, or -1 if the node does not meet them.  A condition
 * on the node's name outweighs all others. */
static int specificity(const struct catalog *catalog, const struct price *price, const char *const *traits,
                       const struct labels *labels)
{
    int stated = (int)price->labels.len;
    for (enum trait trait = 0; trait < TRAITS; trait++) {
        if (price->traits[trait] &&
            strcasecmp(catalog_text(catalog, price->traits[trait]), traits[trait]) != 0)
            return -1;
        stated += price->traits[trait] ? (trait == TRAIT_NODE ? 1000 : 1) : 0;
    }
    return selector_matches(&price->labels, labels) ? stated : -1;
}

struct node_price pricing_lookup(const struct catalog *catalog, const struct pricing *pricing,
                                 const struct object *node)
{
    struct full_name pool = pool_name(catalog, pricing->pools, node);
    struct full_name type = node_type(catalog, node);
    const char *const traits[TRAITS] = {
        [TRAIT_NODE] = catalog_text(catalog, node->name),
        [TRAIT_POOL] = pool.text,
        [TRAIT_TYPE] = type.text,
        [TRAIT_CAPACITY] = node_is_spot(catalog, node) ? "spot" : "on-demand",
        [TRAIT_ZONE] = FIRST_LABEL(catalog, node, ZONE_LABEL),
        [TRAIT_REGION] = FIRST_LABEL(catalog, node, "topology.kubernetes.io/region"),
    };
    return pricing_lookup_traits(catalog, pricing, traits, node->labels);
}

struct node_price pricing_lookup_traits(const struct catalog *catalog, const struct pricing *pricing,
                                        const char *const traits[TRAITS], const struct labels *labels)
{
    struct node_price quote = { 0 };
    int most_specific = -1;
    for (size_t list = 0; list < ARRAY_LEN(pricing->prices) && !quote.found; list++) {
        EACH (price, pricing->prices[list]) {
            int stated = specificity(catalog, price, traits, labels);
            if (stated > most_specific)
                quote = (struct node_price){ .found = true, .per_hour = price->per_hour };
            else if (stated == most_specific && quote.found)
                quote.disputed |= price->per_hour != quote.per_hour;
            most_specific = MAX(most_specific, stated);
        }
    }
    return quote;
}
