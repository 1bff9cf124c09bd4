/* stateful_set.c - pods with fixed names: made from the lowest ordinal up, removed and updated from the
 * highest down
 *
 * Each step returns false when an ordered set must wait before the next. */
#include "engine/workloads/owner.h"

struct roster {
    uint32_t first, count;
    uint32_t *pods;      /* by ordinal less `first`; NONE where one is missing */
    index_vec condemned; /* pods beyond the range */
};

static uint32_t revision_for(const struct owner *owner, uint32_t index)
{
    bool held_back = owner->spec->strategy == UPDATE_ROLLING && index < (uint32_t)owner->spec->partition;
    return held_back ? owner->settled_revision : owner->revision;
}

static bool create_missing(struct owner *owner, const struct roster *roster)
{
    for (uint32_t index = 0; index < roster->count; index++) {
        uint32_t pod = roster->pods[index];
        if (pod == NONE)
            owner_order_creation(owner, revision_for(owner, index), roster->first + index);
        if (owner->spec->ordered && (pod == NONE || !owner->engine->lives.at[pod].available))
            return false;
    }
    return true;
}

static bool remove_condemned(struct owner *owner, const struct roster *roster)
{
    const struct life *lives = owner->engine->lives.at;
    uint32_t highest = NONE;
    EACH (pod, roster->condemned)
        if (highest == NONE || lives[*pod].place > lives[highest].place)
            highest = *pod;
    EACH (pod, roster->condemned)
        if ((!owner->spec->ordered || *pod == highest) && pod_is_active(owner->engine, *pod))
            vec_push(owner->deletions, *pod);
    return !owner->spec->ordered || highest == NONE;
}

static void update_one(struct owner *owner, const struct roster *roster)
{
    const struct life *lives = owner->engine->lives.at;
    for (uint32_t index = roster->count; index-- > (uint32_t)owner->spec->partition;) {
        uint32_t pod = roster->pods[index];
        bool outdated = pod != NONE && lives[pod].revision != owner->revision;
        if (outdated && pod_is_active(owner->engine, pod))
            vec_push(owner->deletions, pod);
        if (pod == NONE || outdated || !lives[pod].available)
            return;
    }
}

static void sync_ordinals(struct owner *owner)
{
    struct roster roster = { (uint32_t)owner->spec->first_ordinal, (uint32_t)owner->replicas, NULL, { 0 } };
    roster.pods = memset(NEW(uint32_t, roster.count), 0xff, roster.count * sizeof(uint32_t));
    EACH (pod, owner->pods) {
        uint32_t index = owner->engine->lives.at[*pod].place - roster.first;
        if (index < roster.count)
            roster.pods[index] = *pod;
        else
            vec_push(roster.condemned, *pod);
    }
    if (owner->settled_revision == NONE || owner->sets[owner->revision].available >= owner->replicas)
        owner->settled_revision = owner->revision;
    if (create_missing(owner, &roster) && remove_condemned(owner, &roster) &&
        owner->spec->strategy == UPDATE_ROLLING)
        update_one(owner, &roster);
    free(roster.pods);
    vec_release(roster.condemned);
}

const struct controller_ops stateful_set_ops = { .sync = sync_ordinals, .observe = owner_sync_now };
