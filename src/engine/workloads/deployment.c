/* deployment.c - Deployments and ReplicaSets
 *
 * Four replicas with the default 25% limits: a rollout adds one new pod and drops one old, then adds another.
 * From there each new pod that becomes available lets an old one go.  If none does, the rollout stalls. */
#include <math.h>

#include "engine/workloads/owner.h"

static uint32_t set_count(const struct owner *owner)
{
    return (uint32_t)owner->workload->revisions.len;
}

static int32_t total_desired(const struct owner *owner)
{
    int32_t total = 0;
    for (uint32_t set = 0; set < set_count(owner); set++)
        total += owner->sets[set].desired;
    return total;
}

/* Pods that are about to be deleted no longer count. */
static int32_t available_in(const struct set *set)
{
    return MIN(set->available, set->desired);
}

static int32_t surge(const struct owner *owner, int32_t replicas)
{
    return owner->spec->strategy == UPDATE_ROLLING ? share_of(owner->spec->max_surge, replicas, true) : 0;
}

/* In the middle of a rollout every set grows or shrinks in proportion, and the largest takes what is left
 * over. */
static void scale(struct owner *owner)
{
    uint32_t largest = owner->revision;
    int32_t in_use = 0;
    for (uint32_t set = 0; set < set_count(owner); set++) {
        in_use += owner->sets[set].desired > 0;
        if (owner->sets[set].desired > owner->sets[largest].desired)
            largest = set;
    }
    int32_t allowed = owner->replicas + (in_use > 1 && owner->replicas ? surge(owner, owner->replicas) : 0);
    int32_t allowed_before = MAX(1, owner->scaled_for + surge(owner, owner->scaled_for));
    for (uint32_t set = 0; set < set_count(owner); set++)
        owner->sets[set].desired =
            (int32_t)lround((double)owner->sets[set].desired * allowed / allowed_before);
    owner->sets[largest].desired = MAX(0, owner->sets[largest].desired + allowed - total_desired(owner));
}

static bool grow_new(struct owner *owner)
{
    struct set *new = &owner->sets[owner->revision];
    int32_t room = owner->replicas + surge(owner, owner->replicas) - total_desired(owner);
    int32_t desired = MIN(owner->replicas, new->desired + MAX(0, room));
    bool changed = desired != new->desired;
    new->desired = desired;
    return changed;
}

static int32_t shrink_old_by(struct owner *owner, int32_t most, bool only_unavailable)
{
    int32_t dropped = 0;
    for (uint32_t index = 0; index < set_count(owner) && dropped < most; index++) {
        struct set *set = &owner->sets[index];
        int32_t count = index == owner->revision
                            ? 0
                            : MIN(most - dropped, set->desired - (only_unavailable ? available_in(set) : 0));
        set->desired -= count;
        dropped += count;
    }
    return dropped;
}

static bool shrink_old(struct owner *owner)
{
    const struct set *new = &owner->sets[owner->revision];
    int32_t may_lack = share_of(owner->spec->max_unavailable, owner->replicas, false);
    int32_t needed = MAX(0, owner->replicas - (may_lack || surge(owner, owner->replicas) ? may_lack : 1));
    int32_t spare = total_desired(owner) - needed - (new->desired - available_in(new));
    if (spare <= 0)
        return false;
    int32_t dropped = shrink_old_by(owner, spare, true);
    int32_t available = 0;
    for (uint32_t set = 0; set < set_count(owner); set++)
        available += available_in(&owner->sets[set]);
    return dropped + shrink_old_by(owner, available - needed, false) > 0;
}

static void recreate(struct owner *owner)
{
    int32_t old_pods = 0;
    for (uint32_t set = 0; set < set_count(owner); set++) {
        if (set != owner->revision) {
            owner->sets[set].desired = 0;
            old_pods += owner->sets[set].present;
        }
    }
    if (old_pods == 0)
        owner->sets[owner->revision].desired = owner->replicas;
}

static void sync_deployment(struct owner *owner)
{
    if (owner->scaled_for < 0)
        for (uint32_t set = 0; set < set_count(owner); set++)
            owner->sets[set].desired = owner->sets[set].active;
    else if (owner->scaled_for != owner->replicas)
        scale(owner);
    owner->scaled_for = owner->replicas;
    if (!owner->spec->paused && owner->spec->strategy == UPDATE_RECREATE)
        recreate(owner);
    for (bool moving = !owner->spec->paused && owner->spec->strategy == UPDATE_ROLLING; moving;)
        moving = grow_new(owner) || shrink_old(owner);
    for (uint32_t set = 0; set < set_count(owner); set++) {
        int32_t missing = owner->sets[set].desired - owner->sets[set].active;
        owner_order_creations(owner, set, missing);
        owner_order_scale_down(owner, set, -missing);
    }
}

/* A new template changes only the pods that are made from then on. */
static void sync_replica_set(struct owner *owner)
{
    int32_t missing = owner->replicas - owner_active_pods(owner);
    owner_order_creations(owner, owner->revision, missing);
    owner_order_scale_down(owner, NONE, -missing);
}

const struct controller_ops deployment_ops = { .sync = sync_deployment, .observe = owner_sync_now };
const struct controller_ops replica_set_ops = { .sync = sync_replica_set, .observe = owner_sync_now };
