/* stateful_set.c - StatefulSets: pods are created from the lowest ordinal, and replaced from the highest
 *
 * create_missing and remove_condemned return false if an OrderedReady StatefulSet must wait before its next
 * step. */
#include "engine/workloads/workload_state.h"

struct stateful_set_state {
    bool has_synced;
    uint32_t current_revision; /* the last revision that was fully rolled out */
};

static struct stateful_set_state *set_of(const struct workload_state *owner)
{
    return owner->own_state;
}

struct ordinals {
    uint32_t first, count;
    uint32_t *pods;      /* by ordinal minus `first`; NONE for a missing pod */
    index_vec condemned; /* pods whose ordinals are out of range */
};

static uint32_t revision_for(const struct workload_state *owner, uint32_t index)
{
    bool held_back = owner->spec->strategy == UPDATE_ROLLING && index < (uint32_t)owner->spec->partition;
    return held_back ? set_of(owner)->current_revision : owner->revision;
}

static bool create_missing(struct workload_state *owner, const struct ordinals *ordinals)
{
    for (uint32_t index = 0; index < ordinals->count; index++) {
        uint32_t pod = ordinals->pods[index];
        if (pod == NONE)
            workload_order_creation(owner, revision_for(owner, index), ordinals->first + index);
        if (owner->spec->ordered && (pod == NONE || !pod_state(owner->engine, pod)->available))
            return false;
    }
    return true;
}

static bool remove_condemned(struct workload_state *owner, const struct ordinals *ordinals)
{
    uint32_t highest = NONE;
    EACH (pod, ordinals->condemned)
        if (highest == NONE ||
            pod_origin(owner->engine, *pod)->place > pod_origin(owner->engine, highest)->place)
            highest = *pod;
    EACH (pod, ordinals->condemned)
        if ((!owner->spec->ordered || *pod == highest) && pod_is_active(owner->engine, *pod))
            vec_push(owner->deletions, *pod);
    return !owner->spec->ordered || highest == NONE;
}

static void update_one(struct workload_state *owner, const struct ordinals *ordinals)
{
    for (uint32_t index = ordinals->count; index-- > (uint32_t)owner->spec->partition;) {
        uint32_t pod = ordinals->pods[index];
        bool outdated = pod != NONE && pod_origin(owner->engine, pod)->revision != owner->revision;
        if (outdated && pod_is_active(owner->engine, pod))
            vec_push(owner->deletions, pod);
        if (pod == NONE || outdated || !pod_state(owner->engine, pod)->available)
            return;
    }
}

static void sync_ordinals(struct workload_state *owner)
{
    struct ordinals ordinals = {
        (uint32_t)owner->spec->first_ordinal, (uint32_t)owner->replicas, NULL, { 0 }
    };
    ordinals.pods = memset(NEW(uint32_t, ordinals.count), 0xff, ordinals.count * sizeof(uint32_t));
    EACH (pod, owner->pods) {
        uint32_t index = pod_origin(owner->engine, *pod)->place - ordinals.first;
        if (index < ordinals.count)
            ordinals.pods[index] = *pod;
        else
            vec_push(ordinals.condemned, *pod);
    }
    if (!set_of(owner)->has_synced || owner->revisions[owner->revision].available >= owner->replicas)
        *set_of(owner) = (struct stateful_set_state){ true, owner->revision };
    if (create_missing(owner, &ordinals) && remove_condemned(owner, &ordinals) &&
        owner->spec->strategy == UPDATE_ROLLING)
        update_one(owner, &ordinals);
    free(ordinals.pods);
    vec_release(ordinals.condemned);
}

/* The shape of each ordinal's pod is built when the trace is loaded.  Every revision has the same number. */
static int32_t most_replicas(const struct workload_state *owner)
{
    return (int32_t)owner->workload->revisions.at[owner->revision].by_ordinal.len -
           owner->spec->first_ordinal;
}

const struct workload_ops stateful_set_ops = {
    .state_size = sizeof(struct stateful_set_state),
    .sync = sync_ordinals,
    .observe = workload_sync_now,
    .most_replicas = most_replicas,
};
