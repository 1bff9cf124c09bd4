#include "policy/karpenter/hosts.h"

#include "model/storage/binder.h"

/* A node that has not joined has no pods. */
static const index_vec *residents_of(const struct cluster *cluster, const struct host *host)
{
    static const index_vec none = { 0 };
    return cluster_object(cluster, KIND_NODE, host->node->id) ? &cluster->pods_on_node[host->node->id]
                                                              : &none;
}

static const struct offer_index *index_of(const struct planner *planner, const struct host *host)
{
    return &planner->indices[host->pool - planner->config->pools.at];
}

/* A booting node keeps room for all its DaemonSet pods, whether or not it has them yet. */
static int64_t spare_on(const struct planner *planner, const struct host *host, uint32_t resource)
{
    const struct cluster *cluster = planner->cluster;
    uint32_t node = host->node->id;
    if (!host->is_booting || !host->pool)
        return cluster_object(cluster, KIND_NODE, node) ? cluster_spare(cluster, resource, node) : 0;
    const struct offer_index *index = index_of(planner, host);
    int64_t spare = amount_of(host->node->node->allocatable, resource) -
                    daemon_overhead(&index->daemons, host->node, resource);
    EACH (pod, *residents_of(cluster, host))
        if (cluster_pod(cluster, *pod)->only_node == NONE)
            spare -= amount_of(cluster_pod(cluster, *pod)->shape->spec->requests->needs, resource);
    return spare;
}

bool ports_are_taken(const struct planner *planner, const index_vec *pods, const struct shape *shape)
{
    for (size_t i = 0; shape->spec->ports.len && i < pods->len; i++)
        if (host_ports_conflict(planner->release, shape->spec,
                                cluster_pod(planner->cluster, pods->at[i])->shape->spec))
            return true;
    return false;
}

bool daemons_take_ports(const struct planner *planner, const struct offer_index *index,
                        const struct object *node, const struct shape *shape)
{
    for (size_t i = 0; shape->spec->ports.len && i < index->daemons.len; i++) {
        const struct pod_spec *daemon = index->daemons.at[i]->spec;
        if (host_ports_conflict(planner->release, shape->spec, daemon) &&
            node_rules_select(daemon->node_rules, node) && node_rules_tolerate_node(daemon->node_rules, node))
            return true;
    }
    return false;
}

/* Count the shape's claims for the driver that are not in `seen`, and add them to it. */
static int32_t new_attachments(const struct cluster *cluster, const struct shape *shape, sym driver,
                               struct map *seen)
{
    int32_t count = 0;
    for (size_t i = 0; i < shape_claim_count(shape); i++) {
        struct claim claim = shape_claim(cluster, shape, i);
        count += claim.driver == driver && (claim.id == NONE || map_add(seen, claim.id, 1) == 1);
    }
    return count;
}

static bool can_attach(const struct cluster *cluster, const struct host *host, const struct shape *shape)
{
    const struct csi_node_spec *csi_node = node_csi_drivers(cluster, host->node);
    bool fits = true;
    for (size_t i = 0; csi_node && i < csi_node->drivers.len && fits; i++) {
        const struct csi_driver *driver = &csi_node->drivers.at[i];
        struct map seen = { 0 };
        int32_t attached = 0;
        EACH (pod, *residents_of(cluster, host))
            attached += new_attachments(cluster, cluster_pod(cluster, *pod)->shape, driver->name, &seen);
        EACH (pod, host->pods)
            attached += new_attachments(cluster, cluster_pod(cluster, *pod)->shape, driver->name, &seen);
        int32_t more = new_attachments(cluster, shape, driver->name, &seen);
        fits = driver->limit < 0 || more == 0 || attached + more <= driver->limit;
        map_release(&seen);
    }
    return fits;
}

bool host_has_room(const struct planner *planner, const struct host *host, const struct requests *requests)
{
    EACH (need, requests->needs)
        if (need->value + (host->taken ? host->taken[need->resource] : 0) >
            spare_on(planner, host, need->resource))
            return false;
    return true;
}

bool host_takes(const struct planner *planner, const struct host *host, const struct shape *shape,
                const struct node_wishes *wishes)
{
    const struct cluster *cluster = planner->cluster;
    if (host->is_booting && host->pool &&
        daemons_take_ports(planner, index_of(planner, host), host->node, shape))
        return false;
    return !host->node->node->unschedulable && node_wishes_met(wishes, host->node) &&
           !ports_are_taken(planner, residents_of(cluster, host), shape) &&
           !ports_are_taken(planner, &host->pods, shape) &&
           (!shape_claim_count(shape) ||
            (binder_allows(cluster, shape, host->node) && can_attach(cluster, host, shape)));
}
