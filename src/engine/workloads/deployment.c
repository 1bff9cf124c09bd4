/* deployment.c - Deployments and ReplicaSets
 *
 * For example, take four replicas with the default maxSurge and maxUnavailable of 25%.  A rollout creates one
 * new pod and deletes one old pod, then creates a second new pod.  After that, each new pod that becomes
 * available allows one more old pod to be deleted.  If no new pod becomes available, the rollout stalls. */
#include <math.h>

#include "engine/workloads/workload_state.h"

struct deployment_state {
    bool has_synced;
    int32_t scaled_for; /* the replicas that its ReplicaSets were last sized for */
};

static struct deployment_state *deployment_of(const struct workload_state *owner)
{
    return owner->own_state;
}

static uint32_t set_count(const struct workload_state *owner)
{
    return (uint32_t)owner->workload->revisions.len;
}

static int32_t total_desired(const struct workload_state *owner)
{
    int32_t total = 0;
    for (uint32_t set = 0; set < set_count(owner); set++)
        total += owner->revisions[set].desired;
    return total;
}

/* The ReplicaSet's available pods, without those that are about to be deleted. */
static int32_t available_in(const struct revision_status *set)
{
    return MIN(set->available, set->desired);
}

static int32_t surge(const struct workload_state *owner, int32_t replicas)
{
    return owner->spec->strategy == UPDATE_ROLLING ? int_or_percent_of(owner->spec->max_surge, replicas, true)
                                                   : 0;
}

/* During a rollout, every ReplicaSet is scaled in proportion to its size.  The largest takes the
 * remainder. */
static void scale(struct workload_state *owner)
{
    uint32_t largest = owner->revision;
    int32_t in_use = 0;
    for (uint32_t set = 0; set < set_count(owner); set++) {
        in_use += owner->revisions[set].desired > 0;
        if (owner->revisions[set].desired > owner->revisions[largest].desired)
            largest = set;
    }
    int32_t allowed = owner->replicas + (in_use > 1 && owner->replicas ? surge(owner, owner->replicas) : 0);
    int32_t allowed_before =
        MAX(1, deployment_of(owner)->scaled_for + surge(owner, deployment_of(owner)->scaled_for));
    for (uint32_t set = 0; set < set_count(owner); set++)
        owner->revisions[set].desired =
            (int32_t)lround((double)owner->revisions[set].desired * allowed / allowed_before);
    owner->revisions[largest].desired =
        MAX(0, owner->revisions[largest].desired + allowed - total_desired(owner));
}

static bool grow_new(struct workload_state *owner)
{
    struct revision_status *new = &owner->revisions[owner->revision];
    int32_t room = owner->replicas + surge(owner, owner->replicas) - total_desired(owner);
    int32_t desired = MIN(owner->replicas, new->desired + MAX(0, room));
    bool changed = desired != new->desired;
    new->desired = desired;
    return changed;
}

static int32_t shrink_old_by(struct workload_state *owner, int32_t most, bool only_unavailable)
{
    int32_t dropped = 0;
    for (uint32_t index = 0; index < set_count(owner) && dropped < most; index++) {
        struct revision_status *set = &owner->revisions[index];
        int32_t count = index == owner->revision
                            ? 0
                            : MIN(most - dropped, set->desired - (only_unavailable ? available_in(set) : 0));
        set->desired -= count;
        dropped += count;
    }
    return dropped;
}

static bool shrink_old(struct workload_state *owner)
{
    const struct revision_status *new = &owner->revisions[owner->revision];
    int32_t may_lack = int_or_percent_of(owner->spec->max_unavailable, owner->replicas, false);
    int32_t needed = MAX(0, owner->replicas - (may_lack || surge(owner, owner->replicas) ? may_lack : 1));
    int32_t spare = total_desired(owner) - needed - (new->desired - available_in(new));
    if (spare <= 0)
        return false;
    int32_t dropped = shrink_old_by(owner, spare, true);
    int32_t available = 0;
    for (uint32_t set = 0; set < set_count(owner); set++)
        available += available_in(&owner->revisions[set]);
    return dropped + shrink_old_by(owner, available - needed, false) > 0;
}

static void recreate(struct workload_state *owner)
{
    int32_t old_pods = 0;
    for (uint32_t set = 0; set < set_count(owner); set++) {
        if (set != owner->revision) {
            owner->revisions[set].desired = 0;
            old_pods += owner->revisions[set].present;
        }
    }
    if (old_pods == 0)
        owner->revisions[owner->revision].desired = owner->replicas;
}

static void sync_deployment(struct workload_state *owner)
{
    if (!deployment_of(owner)->has_synced)
        for (uint32_t set = 0; set < set_count(owner); set++)
            owner->revisions[set].desired = owner->revisions[set].active;
    else if (deployment_of(owner)->scaled_for != owner->replicas)
        scale(owner);
    *deployment_of(owner) = (struct deployment_state){ true, owner->replicas };
    if (!owner->spec->paused && owner->spec->strategy == UPDATE_RECREATE)
        recreate(owner);
    for (bool moving = !owner->spec->paused && owner->spec->strategy == UPDATE_ROLLING; moving;)
        moving = grow_new(owner) || shrink_old(owner);
    for (uint32_t set = 0; set < set_count(owner); set++) {
        int32_t missing = owner->revisions[set].desired - owner->revisions[set].active;
        workload_order_creations(owner, set, missing);
        workload_order_scale_down(owner, set, -missing);
    }
}

/* A ReplicaSet does no rollout: a new template affects only the pods that are created afterwards. */
static void sync_replica_set(struct workload_state *owner)
{
    int32_t missing = owner->replicas - workload_active_pods(owner);
    workload_order_creations(owner, owner->revision, missing);
    workload_order_scale_down(owner, NONE, -missing);
}

const struct workload_ops deployment_ops = {
    .state_size = sizeof(struct deployment_state),
    .sync = sync_deployment,
    .observe = workload_sync_now,
    .works_through = &replica_set_ops,
};

const struct workload_ops replica_set_ops = { .sync = sync_replica_set, .observe = workload_sync_now };
