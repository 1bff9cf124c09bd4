/* expectations.c - bindings that the scheduler announced before it sent them
 *
 * A pod may wait between the choice of its node and its binding, as for a volume or for its gang.  Newer
 * schedulers first set the pod's nominatedNodeName, which dates the choice. */
#include "base/hash.h"
#include "policy/recorded/timeline.h"
#include "run/release_detection.h"

/* The announcements, by the pod's name and the node's. */
struct expectations {
    struct map lists;
    VEC(index_vec) writes;
};

static uint64_t key_of(sym namespace, sym name, sym node)
{
    return hash_mix(key_pair(namespace, name), node);
}

static struct expectations find_expectations(const struct trace *trace)
{
    struct expectations found = { 0 };
    EACH (write, trace->writes) {
        if (!write_announces_binding(&trace->catalog, write))
            continue;
        uint64_t key = key_of(write->namespace, write->name, write->nominated);
        if (map_index(&found.lists, key) == NONE) {
            map_set_index(&found.lists, key, found.writes.len);
            vec_push(found.writes, (index_vec){ 0 });
        }
        index_vec *list = vec_address(found.writes, map_index(&found.lists, key));
        vec_push(*list, (uint32_t)(write - trace->writes.at));
    }
    return found;
}

/* The last announcement of the binding that came after `since`; otherwise the binding's own time. */
static usec announced_at(const struct trace *trace, const struct expectations *expectations,
                         const struct timeline_entry *binding, usec since)
{
    const struct recorded_pod *pod = &trace->history.pods.at[binding->change.id];
    sym node = trace->catalog.names[KIND_NODE].at[pod->node].name;
    uint32_t list = map_index(&expectations->lists, key_of(pod->namespace, pod->name, node));
    usec latest = since;
    for (size_t i = 0; list != NONE && i < expectations->writes.at[list].len; i++) {
        const struct write *write = &trace->writes.at[expectations->writes.at[list].at[i]];
        usec received = trace_time(trace, write, write->received);
        latest = received <= binding->received ? MAX(latest, received) : latest;
    }
    return latest > since ? latest : binding->received;
}

void date_bindings_by_expectation(const struct trace *trace, timeline *entries)
{
    struct expectations expectations = find_expectations(trace);
    usec *last_queued = expectations.writes.len ? NEW(usec, trace->history.pods.len) : NULL; /* by pod */
    for (size_t i = 0; last_queued && i < entries->len; i++) {
        struct timeline_entry *entry = &entries->at[i];
        if (!entry->event)
            continue;
        if (entry->event->type == POD_CREATED || entry->event->type == POD_REFUSED)
            last_queued[entry->event->pod] = entry->received;
        else if (entry->event->type == POD_BOUND)
            entry->received = announced_at(trace, &expectations, entry, last_queued[entry->event->pod]);
    }
    free(last_queued);
    EACH (list, expectations.writes)
        vec_release(*list);
    vec_release(expectations.writes);
    map_release(&expectations.lists);
}
