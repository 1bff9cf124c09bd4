#include "analysis/verify/prebind.h"

/* The claim for which the change reserves a volume or asks for one, or NONE. */
static uint32_t claim_being_bound(const struct change *change)
{
    const struct object *object = change->type == CHANGE_PUT ? change->object : NULL;
    if (object && object->kind == KIND_VOLUME)
        return object->volume->claim;
    return object && object->kind == KIND_PVC && (object->pvc->selected_node || object->pvc->volume != NONE)
               ? object->id
               : NONE;
}

struct prebinds {
    struct map first_writes; /* by claim: the entry */
    struct map decided;      /* claims whose pods have been bound, or refused since that write */
};

static bool move_if_binding(struct prebinds *prebinds, const struct recorded_pod *pod,
                            struct timeline_entry *entry)
{
    usec received = entry->received;
    bool binds = entry->change.type == CHANGE_POD_BOUND;
    EACH (claim, pod->shape->pvcs) {
        const struct timeline_entry *write = map_pointer(&prebinds->first_writes, *claim);
        /* A nomination may already have dated the binding before the write. */
        bool is_first = (write || binds) && map_add(&prebinds->decided, *claim, 1) == 1;
        if (is_first && write && binds && write->received > pod->created)
            entry->received = MIN(entry->received, write->received - 1);
    }
    return entry->received != received;
}

timeline with_bindings_before_prebind(const struct trace *trace, timeline entries)
{
    struct prebinds prebinds = { 0 };
    bool moved = false;
    EACH (entry, entries) {
        const struct change *change = &entry->change;
        uint32_t claim = claim_being_bound(change);
        if (claim != NONE && trace->demand.pvcs.at[claim].follows_first_pod &&
            !map_get(&prebinds.first_writes, claim))
            map_set_pointer(&prebinds.first_writes, claim, entry);
        if (change->type == CHANGE_DROP && change->object->kind == KIND_PVC) {
            map_set(&prebinds.first_writes, change->object->id, 0);
            map_set(&prebinds.decided, change->object->id, 0);
        }
        if (timeline_entry_is_decision(entry))
            moved |= move_if_binding(&prebinds, &trace->history.pods.at[change->id], entry);
    }
    map_release(&prebinds.first_writes);
    map_release(&prebinds.decided);
    if (moved)
        timeline_sort(&entries);
    return entries;
}
