/* deployment.c - Deployments and ReplicaSets
 *
 * Four replicas with the default 25% limits: a rollout adds one new pod and drops one old, then adds another.
 * From there each new pod that becomes available lets an old one go.  If none does, the rollout stalls. */
#include <math.h>

#include "engine/workloads/workload_state.h"

static uint32_t set_count(const struct workload_state *controlled)
{
    return (uint32_t)controlled->workload->revisions.len;
}

static int32_t total_desired(const struct workload_state *controlled)
{
    int32_t total = 0;
    for (uint32_t set = 0; set < set_count(controlled); set++)
        total += controlled->revisions[set].desired;
    return total;
}

/* Pods that are about to be deleted no longer count. */
static int32_t available_in(const struct revision_status *set)
{
    return MIN(set->available, set->desired);
}

static int32_t surge(const struct workload_state *controlled, int32_t replicas)
{
    return controlled->spec->strategy == UPDATE_ROLLING
               ? int_or_percent_of(controlled->spec->max_surge, replicas, true)
               : 0;
}

/* In the middle of a rollout every set grows or shrinks in proportion, and the largest takes what is left
 * over. */
static void scale(struct workload_state *controlled)
{
    uint32_t largest = controlled->revision;
    int32_t in_use = 0;
    for (uint32_t set = 0; set < set_count(controlled); set++) {
        in_use += controlled->revisions[set].desired > 0;
        if (controlled->revisions[set].desired > controlled->revisions[largest].desired)
            largest = set;
    }
    int32_t allowed = controlled->replicas +
                      (in_use > 1 && controlled->replicas ? surge(controlled, controlled->replicas) : 0);
    int32_t allowed_before = MAX(1, controlled->scaled_for + surge(controlled, controlled->scaled_for));
    for (uint32_t set = 0; set < set_count(controlled); set++)
        controlled->revisions[set].desired =
            (int32_t)lround((double)controlled->revisions[set].desired * allowed / allowed_before);
    controlled->revisions[largest].desired =
        MAX(0, controlled->revisions[largest].desired + allowed - total_desired(controlled));
}

static bool grow_new(struct workload_state *controlled)
{
    struct revision_status *new = &controlled->revisions[controlled->revision];
    int32_t room = controlled->replicas + surge(controlled, controlled->replicas) - total_desired(controlled);
    int32_t desired = MIN(controlled->replicas, new->desired + MAX(0, room));
    bool changed = desired != new->desired;
    new->desired = desired;
    return changed;
}

static int32_t shrink_old_by(struct workload_state *controlled, int32_t most, bool only_unavailable)
{
    int32_t dropped = 0;
    for (uint32_t index = 0; index < set_count(controlled) && dropped < most; index++) {
        struct revision_status *set = &controlled->revisions[index];
        int32_t count = index == controlled->revision
                            ? 0
                            : MIN(most - dropped, set->desired - (only_unavailable ? available_in(set) : 0));
        set->desired -= count;
        dropped += count;
    }
    return dropped;
}

static bool shrink_old(struct workload_state *controlled)
{
    const struct revision_status *new = &controlled->revisions[controlled->revision];
    int32_t may_lack = int_or_percent_of(controlled->spec->max_unavailable, controlled->replicas, false);
    int32_t needed =
        MAX(0, controlled->replicas - (may_lack || surge(controlled, controlled->replicas) ? may_lack : 1));
    int32_t spare = total_desired(controlled) - needed - (new->desired - available_in(new));
    if (spare <= 0)
        return false;
    int32_t dropped = shrink_old_by(controlled, spare, true);
    int32_t available = 0;
    for (uint32_t set = 0; set < set_count(controlled); set++)
        available += available_in(&controlled->revisions[set]);
    return dropped + shrink_old_by(controlled, available - needed, false) > 0;
}

static void recreate(struct workload_state *controlled)
{
    int32_t old_pods = 0;
    for (uint32_t set = 0; set < set_count(controlled); set++) {
        if (set != controlled->revision) {
            controlled->revisions[set].desired = 0;
            old_pods += controlled->revisions[set].present;
        }
    }
    if (old_pods == 0)
        controlled->revisions[controlled->revision].desired = controlled->replicas;
}

static void sync_deployment(struct workload_state *controlled)
{
    if (controlled->scaled_for < 0)
        for (uint32_t set = 0; set < set_count(controlled); set++)
            controlled->revisions[set].desired = controlled->revisions[set].active;
    else if (controlled->scaled_for != controlled->replicas)
        scale(controlled);
    controlled->scaled_for = controlled->replicas;
    if (!controlled->spec->paused && controlled->spec->strategy == UPDATE_RECREATE)
        recreate(controlled);
    for (bool moving = !controlled->spec->paused && controlled->spec->strategy == UPDATE_ROLLING; moving;)
        moving = grow_new(controlled) || shrink_old(controlled);
    for (uint32_t set = 0; set < set_count(controlled); set++) {
        int32_t missing = controlled->revisions[set].desired - controlled->revisions[set].active;
        workload_order_creations(controlled, set, missing);
        workload_order_scale_down(controlled, set, -missing);
    }
}

/* A new template changes only the pods that are made from then on. */
static void sync_replica_set(struct workload_state *controlled)
{
    int32_t missing = controlled->replicas - workload_active_pods(controlled);
    workload_order_creations(controlled, controlled->revision, missing);
    workload_order_scale_down(controlled, NONE, -missing);
}

const struct controller_ops deployment_ops = { .sync = sync_deployment, .observe = workload_sync_now };
const struct controller_ops replica_set_ops = { .sync = sync_replica_set, .observe = workload_sync_now };
