/* stateful_set.c - pods with fixed names: made from the lowest ordinal up, removed and updated from the
 * highest down
 *
 * Each step returns false when an ordered set must wait before the next. */
#include "engine/workloads/workload_state.h"

struct ordinals {
    uint32_t first, count;
    uint32_t *pods;      /* by ordinal less `first`; NONE where one is missing */
    index_vec condemned; /* pods beyond the range */
};

static uint32_t revision_for(const struct workload_state *controlled, uint32_t index)
{
    bool held_back =
        controlled->spec->strategy == UPDATE_ROLLING && index < (uint32_t)controlled->spec->partition;
    return held_back ? controlled->settled_revision : controlled->revision;
}

static bool create_missing(struct workload_state *controlled, const struct ordinals *ordinals)
{
    for (uint32_t index = 0; index < ordinals->count; index++) {
        uint32_t pod = ordinals->pods[index];
        if (pod == NONE)
            workload_order_creation(controlled, revision_for(controlled, index), ordinals->first + index);
        if (controlled->spec->ordered && (pod == NONE || !controlled->engine->pod_states.at[pod].available))
            return false;
    }
    return true;
}

static bool remove_condemned(struct workload_state *controlled, const struct ordinals *ordinals)
{
    const struct pod_state *pod_states = controlled->engine->pod_states.at;
    uint32_t highest = NONE;
    EACH (pod, ordinals->condemned)
        if (highest == NONE || pod_states[*pod].place > pod_states[highest].place)
            highest = *pod;
    EACH (pod, ordinals->condemned)
        if ((!controlled->spec->ordered || *pod == highest) && pod_is_active(controlled->engine, *pod))
            vec_push(controlled->deletions, *pod);
    return !controlled->spec->ordered || highest == NONE;
}

static void update_one(struct workload_state *controlled, const struct ordinals *ordinals)
{
    const struct pod_state *pod_states = controlled->engine->pod_states.at;
    for (uint32_t index = ordinals->count; index-- > (uint32_t)controlled->spec->partition;) {
        uint32_t pod = ordinals->pods[index];
        bool outdated = pod != NONE && pod_states[pod].revision != controlled->revision;
        if (outdated && pod_is_active(controlled->engine, pod))
            vec_push(controlled->deletions, pod);
        if (pod == NONE || outdated || !pod_states[pod].available)
            return;
    }
}

static void sync_ordinals(struct workload_state *controlled)
{
    struct ordinals ordinals = {
        (uint32_t)controlled->spec->first_ordinal, (uint32_t)controlled->replicas, NULL, { 0 }
    };
    ordinals.pods = memset(NEW(uint32_t, ordinals.count), 0xff, ordinals.count * sizeof(uint32_t));
    EACH (pod, controlled->pods) {
        uint32_t index = controlled->engine->pod_states.at[*pod].place - ordinals.first;
        if (index < ordinals.count)
            ordinals.pods[index] = *pod;
        else
            vec_push(ordinals.condemned, *pod);
    }
    if (controlled->settled_revision == NONE ||
        controlled->revisions[controlled->revision].available >= controlled->replicas)
        controlled->settled_revision = controlled->revision;
    if (create_missing(controlled, &ordinals) && remove_condemned(controlled, &ordinals) &&
        controlled->spec->strategy == UPDATE_ROLLING)
        update_one(controlled, &ordinals);
    free(ordinals.pods);
    vec_release(ordinals.condemned);
}

const struct controller_ops stateful_set_ops = { .sync = sync_ordinals, .observe = workload_sync_now };
