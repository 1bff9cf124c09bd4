/* volume_zone.c - VolumeZone: refuse nodes outside the zone or region that a volume's labels name */
#include "policy/kube/plugins/storage/pod_claims.h"

static enum stage pre_filter(const struct call *call)
{
    const struct cluster *cluster = call->cycle->cluster;
    EACH (id, call->cycle->shape->pvcs)
        if (volume_zone_label(cluster->catalog, cluster_claim(cluster, *id).reach.volume))
            return STAGE_RUN;
    return STAGE_SKIP;
}

static filter_status filter(const struct call *call, uint32_t node)
{
    const struct cluster *cluster = call->cycle->cluster;
    EACH (id, call->cycle->shape->pvcs)
        if (!volume_zone_matches(cluster->catalog, cluster_claim(cluster, *id).reach.volume,
                                 cluster->nodes[node]))
            return REASON(0) | UNRESOLVABLE;
    return 0;
}

static bool queueing_hint(const struct call *call, const struct cluster_event *event)
{
    const struct object *before = event->object_before;
    const struct object *after = event->object_after;
    if (event->node_after)
        return has_new_labels(event);
    if (after->kind == KIND_VOLUME)
        return !before || before->labels != after->labels;
    return after->kind == KIND_PVC ? is_about_own_claim(call, event)
                                   : !before && after->storage_class->waits_for_pod;
}

const struct kube_plugin volume_zone_plugin = {
    .name = "VolumeZone",
    .points = FILTERING,
    .pre_filter = pre_filter,
    .filter = filter,
    .reasons = REASONS("node(s) had no available volume zone"),
    .retry_events = BIT(CLUSTER_EVENT_NODE_ADDED) | BIT(CLUSTER_EVENT_NODE_CHANGED) |
                    BIT(CLUSTER_EVENT_OBJECT_ADDED) | BIT(CLUSTER_EVENT_OBJECT_CHANGED),
    .retry_kinds = { [KIND_STORAGE_CLASS] = true, [KIND_PVC] = true, [KIND_VOLUME] = true },
    .queueing_hint = queueing_hint,
};
