/* volume_binding.c - VolumeBinding: refuse nodes that a bound claim's volume does not reach, and nodes on
 * which an unbound claim can get no volume */
#include "model/storage/binder.h"
#include "policy/kube/plugins/storage/pod_claims.h"

enum { AFFINITY_CONFLICT, NO_VOLUME };

static bool refuse_if_unusable(const struct call *call, const struct claim *claim)
{
    const struct catalog *catalog = call->cycle->cluster->catalog;
    if (claim->id == NONE)
        return false;
    if (claim->phase == CLAIM_MISSING)
        refuse_for_claim(call, claim->id, "not found");
    else if (claim->spec->is_lost)
        refuse_for_claim(call, claim->id, "bound to non-existent persistentvolume \"%s\"",
                         catalog_text(catalog, catalog->names[KIND_VOLUME].at[claim->spec->volume].name));
    else if (claim->spec->is_deleted)
        refuse_for_claim(call, claim->id, "is being deleted");
    else
        return false;
    return true;
}

static enum stage pre_filter(const struct call *call)
{
    struct cycle *cycle = call->cycle;
    bool may_refuse = false;
    for (size_t index = 0; index < shape_claim_count(cycle->shape); index++) {
        struct claim claim = shape_claim(cycle->cluster, cycle->shape, index);
        may_refuse |= !binder_provisions_anywhere(&claim);
        if (refuse_if_unusable(call, &claim))
            break;
        if (claim.phase == CLAIM_UNBOUND)
            cycle->refusal = "pod has unbound immediate PersistentVolumeClaims";
    }
    return may_refuse ? STAGE_RUN : STAGE_SKIP;
}

static filter_status filter(const struct call *call, uint32_t node)
{
    const struct cluster *cluster = call->cycle->cluster;
    const struct shape *shape = call->cycle->shape;
    filter_status status = 0;
    bool has_delayed = false;
    for (size_t index = 0; index < shape_claim_count(shape); index++) {
        struct claim claim = shape_claim(cluster, shape, index);
        has_delayed |= claim.phase == CLAIM_DELAYED;
        if (!reach_matches_affinity(cluster->catalog, &claim.reach, cluster->nodes[node]))
            status = REASON(AFFINITY_CONFLICT) | UNRESOLVABLE;
    }
    if (has_delayed && !binder_can_bind(cluster, shape, cluster->nodes[node]))
        status |= REASON(NO_VOLUME) | UNRESOLVABLE;
    return status;
}

/* Upstream hears of a volume that has become free through the volume's update.  Here the volume has none, so
 * the pod's leaving stands for it. */
static bool may_free_volume(const struct cluster *cluster, const struct shape *gone)
{
    for (size_t index = 0; index < shape_claim_count(gone); index++)
        if (shape_claim(cluster, gone, index).phase == CLAIM_DELAYED)
            return true;
    return false;
}

static bool queueing_hint(const struct call *call, const struct cluster_event *event)
{
    if (event->type == CLUSTER_EVENT_POD_GONE)
        return may_free_volume(call->cycle->cluster, event->pod_before);
    if (event->node_after)
        return has_new_labels(event);
    if (!event->object_after) /* a deleted claim frees its volume */
        return event->object_before->kind == KIND_PVC &&
               may_free_volume(call->cycle->cluster, call->cycle->shape);
    if (event->object_after->kind == KIND_PVC)
        return is_about_own_claim(call, event);
    return event->object_after->kind != KIND_CSI_NODE || !event->object_before;
}

const struct kube_plugin volume_binding_plugin = {
    .name = "VolumeBinding",
    .points = FILTERING | SCORING | BIT(AT_RESERVE) | BIT(AT_PRE_BIND), /* by default it never scores */
    .weight = 1,
    .state_size = sizeof(struct claim_refusal),
    .pre_filter = pre_filter,
    .filter = filter,
    .reasons = REASONS("node(s) didn't match PersistentVolume's node affinity",
                       "node(s) didn't find available persistent volumes to bind"),
    .retry_events = BIT(CLUSTER_EVENT_NODE_ADDED) | BIT(CLUSTER_EVENT_NODE_CHANGED) |
                    BIT(CLUSTER_EVENT_POD_GONE) | OBJECT_EVENTS,
    .retry_kinds = { [KIND_STORAGE_CLASS] = true,
                     [KIND_PVC] = true,
                     [KIND_VOLUME] = true,
                     [KIND_CSI_NODE] = true },
    .queueing_hint = queueing_hint,
};
