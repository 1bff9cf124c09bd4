/* volume_restrictions.c - VolumeRestrictions: one pod at a time for a ReadWriteOncePod claim, and one pod on
 * a node for an inline disk
 *
 * Preemption can resolve both.  The claim's user blocks every node, so only its own node has a victim that
 * helps. */
#include "policy/kube/plugins/storage/pod_claims.h"

enum { DISK_IN_USE, CLAIM_IN_USE };

static bool has_claim_in_use(const struct cycle *cycle)
{
    EACH (id, cycle->shape->pvcs) {
        const struct object *claim = cluster_object(cycle->cluster, KIND_PVC, *id);
        if (claim && (claim->pvc->modes & BIT(READ_WRITE_ONCE_POD)) && claim_users(cycle->cluster, *id))
            return true;
    }
    return false;
}

static bool disks_conflict(const struct pod_volumes *a, const struct pod_volumes *b)
{
    if (!a || !b)
        return false;
    EACH (left, a->disks)
        EACH (right, b->disks)
            if (left->excludes_others && left->driver == right->driver && left->handle == right->handle &&
                !(left->read_only && right->read_only))
                return true;
    return false;
}

static enum stage pre_filter(const struct call *call)
{
    const struct cycle *cycle = call->cycle;
    if (!cycle->shape->spec->volumes)
        return STAGE_SKIP;
    EACH (id, cycle->shape->pvcs) {
        if (cluster_claim(cycle->cluster, *id).phase == CLAIM_MISSING) {
            refuse_for_claim(call, *id, "not found");
            break;
        }
    }
    return cycle->shape->spec->volumes->disks.len || has_claim_in_use(cycle) ? STAGE_RUN : STAGE_SKIP;
}

static filter_status filter(const struct call *call, uint32_t node)
{
    const struct cluster *cluster = call->cycle->cluster;
    const struct pod_volumes *volumes = call->cycle->shape->spec->volumes;
    if (volumes && volumes->disks.len)
        EACH (pod, cluster->pods_on_node[node])
            if (disks_conflict(volumes, cluster_pod(cluster, *pod)->shape->spec->volumes))
                return REASON(DISK_IN_USE);
    return has_claim_in_use(call->cycle) ? REASON(CLAIM_IN_USE) : 0;
}

static bool share_claim(const struct shape *a, const struct shape *b)
{
    EACH (left, a->pvcs)
        EACH (right, b->pvcs)
            if (*left == *right)
                return true;
    return false;
}

static bool queueing_hint(const struct call *call, const struct cluster_event *event)
{
    const struct shape *shape = call->cycle->shape;
    const struct shape *gone = event->pod_before;
    if (event->object_after)
        return is_about_own_claim(call, event);
    return !gone || (gone->namespace == shape->namespace &&
                     (share_claim(shape, gone) || disks_conflict(shape->spec->volumes, gone->spec->volumes)));
}

const struct kube_plugin volume_restrictions_plugin = {
    .name = "VolumeRestrictions",
    .points = FILTERING,
    .state_size = sizeof(struct claim_refusal),
    .pre_filter = pre_filter,
    .filter = filter,
    .reasons = REASONS("node(s) had no available disk",
                       "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode "
                       "already in-use by another pod"),
    .retry_events =
        BIT(CLUSTER_EVENT_POD_GONE) | BIT(CLUSTER_EVENT_NODE_ADDED) | BIT(CLUSTER_EVENT_OBJECT_ADDED),
    .retry_kinds = { [KIND_PVC] = true },
    .queueing_hint = queueing_hint,
};
