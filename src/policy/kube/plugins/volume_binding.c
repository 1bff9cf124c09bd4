/* volume_binding.c - VolumeBinding: refuse nodes to which one of the pod's volumes cannot be attached */
#include "policy/kube/framework/plugin.h"

static enum stage pre_filter(const struct call *call)
{
    struct cycle *cycle = call->cycle;
    EACH (pvc, cycle->shape->pvcs)
        if (cycle->cluster->pvcs[*pvc].unbound)
            cycle->refusal = "pod has unbound immediate PersistentVolumeClaims";
    return cycle->shape->pvcs.len ? STAGE_RUN : STAGE_SKIP;
}

static filter_status filter(const struct call *call, uint32_t node)
{
    const struct cluster *cluster = call->cycle->cluster;
    const struct object *object = cluster->nodes[node];
    EACH (pvc, call->cycle->shape->pvcs) {
        const struct pvc_topology *topology = &cluster->pvcs[*pvc];
        if ((topology->nodes && !node_selector_matches(topology->nodes, object)) ||
            (topology->zone && labels_get(object->labels, cluster->catalog->zone_key) != topology->zone))
            return REASON(0) | UNRESOLVABLE;
    }
    return 0;
}

static bool queueing_hint(const struct call *call, const struct cluster_event *event)
{
    (void)call;
    return !event->node_before || event->node_before->labels != event->node_after->labels;
}

const struct kube_plugin volume_binding_plugin = {
    .name = "VolumeBinding",
    .points = FILTERING | SCORING | BIT(AT_RESERVE) | BIT(AT_PRE_BIND), /* by default it never scores */
    .weight = 1,
    .pre_filter = pre_filter,
    .filter = filter,
    .reasons = REASONS("node(s) didn't match PersistentVolume's node affinity"),
    .retry_events = BIT(CLUSTER_EVENT_NODE_ADDED) | BIT(CLUSTER_EVENT_NODE_CHANGED),
    .queueing_hint = queueing_hint,
};
