#include "policy/descheduler/node_fit.h"

#include "base/hash.h"
#include "model/gpus.h"

bool term_repels(const struct affinity_term *term, const struct shape *owner, const struct shape *other)
{
    bool covered = term->pods.namespaces.len == 0 && other->namespace == owner->namespace;
    EACH (namespace, term->pods.namespaces)
        covered |= *namespace == other->namespace;
    return term->kind == TERM_FORBIDDEN && covered && selector_matches(&term->pods.labels, other->labels);
}

static bool has_room(const struct cluster *cluster, const struct shape *shape, uint32_t node,
                     enum fit_rules rules)
{
    EACH (need, shape->spec->requests->needs)
        if (need->value > cluster_spare(cluster, need->resource, node) &&
            (need->resource != RESOURCE_PODS || rules == FIT_KUBERNETES))
            return false;
    return !shape->spec->requests->gpu_milli || gpus_fit(cluster, shape->spec->requests, node);
}

static bool is_repelled(const struct cluster *cluster, const struct pod_info *info, uint32_t node)
{
    EACH (term, info->shape->terms)
        if (labels_get(cluster->nodes[node]->labels, term->topology) != NONE)
            EACH (other, cluster->pods_on_node[node])
                if (*other != info->pod &&
                    term_repels(term, info->shape, cluster_pod(cluster, *other)->shape))
                    return true;
    return false;
}

bool node_fits(const struct cluster *cluster, const struct pod_info *info, uint32_t node,
               enum fit_rules rules)
{
    const struct object *object = cluster->nodes[node];
    const struct node_rules *asked = info->shape->spec->node_rules;
    return (node == info->node || has_room(cluster, info->shape, node, rules)) &&
           !object->node->unschedulable && node_rules_select(asked, object) &&
           node_rules_tolerate_node(asked, object) &&
           (rules == FIT_KOORDINATOR || !is_repelled(cluster, info, node));
}

/* Equal for pods that fit the same nodes. */
static uint64_t fit_key(const struct shape *shape)
{
    return shape->terms.len ? key_pair(NONE, shape->id)
                            : key_pair(shape->spec->requests->id, shape->spec->node_rules->id);
}

bool destinations_take(struct destinations *destinations, const struct cluster *cluster,
                       const struct pod_info *info, bool reference)
{
    if (destinations->misses.count && (reference || destinations->revision != cluster->revision))
        map_reset(&destinations->misses);
    destinations->revision = cluster->revision;
    if (map_get(&destinations->misses, fit_key(info->shape)))
        return false;
    size_t count = destinations->nodes.len;
    bool own_has_room = false;
    for (size_t i = 0, slot = reference ? 0 : destinations->last_hit; i < count; i++, slot++) {
        slot = slot < count ? slot : 0;
        uint32_t node = destinations->nodes.at[slot];
        if (!node_fits(cluster, info, node, destinations->rules))
            continue;
        destinations->last_hit = slot;
        if (node != info->node)
            return true;
        own_has_room = has_room(cluster, info->shape, node, destinations->rules);
    }
    /* If this pod's own node has room, an identical pod on another node could fit there, so the miss is not
     * cached. */
    if (!own_has_room)
        map_set(&destinations->misses, fit_key(info->shape), 1);
    return false;
}

void destinations_reset(struct destinations *destinations)
{
    destinations->nodes.len = destinations->last_hit = 0;
    map_reset(&destinations->misses);
}

void destinations_release(struct destinations *destinations)
{
    vec_release(destinations->nodes);
    map_release(&destinations->misses);
}
