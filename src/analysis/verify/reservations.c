#include "analysis/verify/reservations.h"

#include "base/hash.h"
#include "model/clients.h"
#include "run/release_detection.h"

enum holding { HOLDS_NOTHING, HOLDS_RESERVATION, IS_BOUND_OR_GONE };

struct merge {
    const struct trace *trace;
    timeline entries;
    struct map pods_by_name; /* the latest pod that had each name */
    uint8_t *holdings;       /* by pod */
};

static bool withdraws_nomination(const struct catalog *catalog, const struct write *write)
{
    return write->kind == KIND_POD && write->verb == VERB_UPDATE && !write->nominated && !write->node &&
           !(write->flags & WRITE_REFUSAL) && client_is_kube_scheduler(catalog_text(catalog, write->client));
}

/* Add an entry for each announcement and each withdrawal.  Its `id` is the write's index, because the pod
 * that had the name then is not yet known.  Return whether there was an announcement. */
static bool add_nomination_writes(const struct trace *trace, timeline *entries)
{
    bool has_announcements = false;
    EACH (write, trace->writes) {
        struct change change = { .type = CHANGE_POD_NOMINATED,
                                 .id = (uint32_t)(write - trace->writes.at),
                                 .node = NONE };
        if (write_announces_binding(&trace->catalog, write))
            change.node = catalog_find(&trace->catalog, KIND_NODE, 0, write->nominated);
        has_announcements |= change.node != NONE;
        if (change.node != NONE || (has_announcements && withdraws_nomination(&trace->catalog, write)))
            vec_push(*entries, (struct timeline_entry){ trace_time(trace, write, write->received),
                                                        trace_time(trace, write, write->time), change, NULL,
                                                        (uint32_t)entries->len });
    }
    return has_announcements;
}

static void append(struct merge *merge, struct timeline_entry entry)
{
    entry.order = (uint32_t)merge->entries.len;
    vec_push(merge->entries, entry);
}

static void end_reservation(struct merge *merge, struct timeline_entry at)
{
    uint32_t pod = at.change.id;
    if (merge->holdings[pod] != HOLDS_RESERVATION)
        return;
    merge->holdings[pod] = HOLDS_NOTHING;
    append(merge, (struct timeline_entry){ .received = at.received,
                                           .time = at.time,
                                           .change = { .type = CHANGE_POD_UNBOUND, .id = pod } });
}

/* An announcement that led to a binding is dropped, because the binding already has its time. */
static void merge_nomination_write(struct merge *merge, struct timeline_entry entry)
{
    const struct write *write = &merge->trace->writes.at[entry.change.id];
    uint32_t pod = entry.change.id = map_index(&merge->pods_by_name, key_pair(write->namespace, write->name));
    if (pod == NONE || merge->holdings[pod] == IS_BOUND_OR_GONE)
        return;
    end_reservation(merge, entry);
    if (entry.change.node != NONE) {
        entry.change.type = CHANGE_POD_BOUND;
        merge->holdings[pod] = HOLDS_RESERVATION;
    }
    append(merge, entry);
}

static void merge_pod_event(struct merge *merge, struct timeline_entry entry)
{
    const struct recorded_pod *pod = &merge->trace->history.pods.at[entry.change.id];
    if (entry.change.type == CHANGE_POD_CREATED)
        map_set_index(&merge->pods_by_name, key_pair(pod->namespace, pod->name), entry.change.id);
    if (timeline_entry_is_decision(&entry))
        end_reservation(merge, entry);
    if (entry.change.type == CHANGE_POD_BOUND || entry.change.type == CHANGE_POD_GONE)
        merge->holdings[entry.change.id] = IS_BOUND_OR_GONE;
    append(merge, entry);
}

timeline with_reservations(const struct trace *trace, timeline entries)
{
    if (!add_nomination_writes(trace, &entries))
        return entries;
    struct merge merge = { .trace = trace, .holdings = NEW(uint8_t, trace->history.pods.len) };
    timeline_sort(&entries);
    EACH (entry, entries) {
        if (entry->event)
            merge_pod_event(&merge, *entry);
        else if (entry->change.type == CHANGE_POD_NOMINATED)
            merge_nomination_write(&merge, *entry);
        else
            append(&merge, *entry);
    }
    free(merge.holdings);
    map_release(&merge.pods_by_name);
    vec_release(entries);
    return merge.entries;
}
