/* volume_binding.c - a pod can go only where all its volumes reach */
#include "policy/kube/framework/plugin.h"

static enum stage pre_filter(const struct call *call)
{
    struct cycle *cycle = call->cycle;
    EACH (claim, cycle->shape->claims)
        if (cycle->cluster->claims[*claim].unbound)
            cycle->refusal = "pod has unbound immediate PersistentVolumeClaims";
    return cycle->shape->claims.len ? STAGE_RUN : STAGE_SKIP;
}

static verdict filter(const struct call *call, uint32_t node)
{
    const struct cluster *cluster = call->cycle->cluster;
    const struct object *object = cluster->nodes[node];
    EACH (claim, call->cycle->shape->claims) {
        const struct claim_reach *reach = &cluster->claims[*claim];
        if ((reach->nodes && !node_selector_matches(reach->nodes, object)) ||
            (reach->zone && labels_get(object->labels, cluster->catalog->zone_key) != reach->zone))
            return REASON(0) | UNRESOLVABLE;
    }
    return 0;
}

static bool hint(const struct call *call, const struct wake *wake)
{
    (void)call;
    return !wake->node_before || wake->node_before->labels != wake->node_after->labels;
}

const struct kube_plugin volume_binding_plugin = {
    .name = "VolumeBinding",
    .points = FILTERING | SCORING | BIT(AT_RESERVE) | BIT(AT_PRE_BIND), /* by default it never scores */
    .weight = 1,
    .pre_filter = pre_filter,
    .filter = filter,
    .reasons = REASONS("node(s) didn't match PersistentVolume's node affinity"),
    .wakes_on = BIT(WAKE_NODE_ADDED) | BIT(WAKE_NODE_CHANGED),
    .hint = hint,
};
