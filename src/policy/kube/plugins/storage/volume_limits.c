/* volume_limits.c - NodeVolumeLimits: refuse nodes that cannot attach the pod's volumes beside their own */
#include "model/storage/attachments.h"
#include "policy/kube/plugins/storage/pod_claims.h"

static enum stage pre_filter(const struct call *call)
{
    return call->cycle->shape->spec->volumes && attachments_have_limits(call->cycle->cluster) ? STAGE_RUN
                                                                                              : STAGE_SKIP;
}

static filter_status filter(const struct call *call, uint32_t node)
{
    const struct cycle *cycle = call->cycle;
    struct attachments found;
    if (!cycle->shape->spec->volumes ||
        (!cycle->reference && attachments_surely_fit(cycle->cluster, cycle->shape, node)))
        return 0;
    if (cycle->reference)
        attachments_forget(cycle->cluster, node);
    return attachments_exceed_limit(cycle->cluster, cycle->shape, node, &found) ? REASON(0) : 0;
}

static bool raises_a_limit(const struct csi_node_spec *before, const struct csi_node_spec *after)
{
    EACH (now, after->drivers) {
        int32_t earlier = 0;
        EACH (then, before->drivers)
            earlier = then->name == now->name ? then->limit : earlier;
        if (now->limit > earlier)
            return true;
    }
    return false;
}

/* Upstream hears of a new node through its CSINode, which a copy of a node does not get here. */
static bool queueing_hint(const struct call *call, const struct cluster_event *event)
{
    const struct object *before = event->object_before;
    const struct object *after = event->object_after;
    if (!after)
        return event->node_after || event->pod_before->spec->volumes;
    if (after->kind == KIND_PVC)
        return !before && is_about_own_claim(call, event);
    return !before || raises_a_limit(before->csi_node, after->csi_node);
}

const struct kube_plugin volume_limits_plugin = {
    .name = "NodeVolumeLimits",
    .points = FILTERING,
    .pre_filter = pre_filter,
    .filter = filter,
    .reasons = REASONS("node(s) exceed max volume count"),
    .retry_events = BIT(CLUSTER_EVENT_POD_GONE) | BIT(CLUSTER_EVENT_NODE_ADDED) |
                    BIT(CLUSTER_EVENT_OBJECT_ADDED) | BIT(CLUSTER_EVENT_OBJECT_CHANGED),
    .retry_kinds = { [KIND_PVC] = true, [KIND_CSI_NODE] = true },
    .queueing_hint = queueing_hint,
};
