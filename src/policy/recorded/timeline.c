#include "policy/recorded/timeline.h"

#include "base/hash.h"

static void add(timeline *entries, usec received, usec time, struct change change,
                const struct pod_event *event)
{
    vec_push(*entries, (struct timeline_entry){ received, time, change, event, (uint32_t)entries->len });
}

static void add_versions(timeline *entries, const struct trace *trace)
{
    EACH (change, trace->demand.implied_storage)
        add(entries, INT64_MIN, 0, *change, NULL);
    EACH (version, trace->history.versions) {
        const struct object *object = version->object;
        if (!kind_has(object->kind, KIND_IN_VIEW))
            continue;
        /* Objects that existed at the trace's start come before every pod, however old the pod is. */
        usec received = version->time == 0 ? INT64_MIN : version->received;
        add(entries, received, version->time,
            (struct change){ .type = version->gone ? CHANGE_DROP : CHANGE_PUT, .object = object }, NULL);
        if (object->kind == KIND_PDB)
            add(entries, received, version->time,
                (struct change){
                    .type = CHANGE_ALLOWANCE, .id = object->id, .value = object->pdb->recorded_allowance },
                NULL);
    }
}

/* Convert a pod event to a change.  Return false if the event changes nothing that a scheduler sees. */
static bool change_of(const struct trace *trace, const struct pod_event *event, struct change *change)
{
    const struct recorded_pod *pod = &trace->history.pods.at[event->pod];
    const struct write *write = event->write;
    *change = (struct change){ .id = event->pod, .node = NONE };
    switch (event->type) {
    case POD_CREATED:
        change->type = CHANGE_POD_CREATED;
        change->shape = pod->shape;
        change->identity = hash_mix(event->pod, 0);
        return true;
    case POD_UPDATED:
        change->type = CHANGE_POD_UPDATED;
        change->shape = event->shape;
        return true;
    case POD_REFUSED:
        change->type = CHANGE_POD_NOMINATED;
        change->node = catalog_find(&trace->catalog, KIND_NODE, 0, write->nominated);
        return true;
    case POD_BOUND:
        change->type = CHANGE_POD_BOUND;
        change->node = pod->node;
        return pod->node != NONE;
    case POD_STARTED:
        change->type = CHANGE_POD_STARTED;
        change->value = write && write->started != NEVER ? write->started
                                                         : round_down(trace->origin + event->time, SECOND);
        return true;
    case POD_DELETED:
        change->type = CHANGE_POD_STOPPING;
        change->value = pod->removal == REMOVAL_PREEMPTION;
        return true;
    case POD_ENDED:
        change->type = CHANGE_POD_GONE;
        return true;
    default:
        return false;
    }
}

static int by_receipt(const void *left, const void *right)
{
    const struct timeline_entry *a = left;
    const struct timeline_entry *b = right;
    return a->received != b->received ? COMPARE(a->received, b->received) : COMPARE(a->order, b->order);
}

void timeline_sort(timeline *entries)
{
    vec_sort(*entries, by_receipt);
}

/* An idle scheduler takes its snapshot as soon as it sees a new pod, and a single watch delivers all pod
 * changes in order.  Suppose that another pod's start is logged between a pod's creation and its prompt
 * binding.  That start came after the snapshot, so it is moved after the binding.  The order matters because
 * it decides when a node's image counts are next copied. */
static void put_starts_after_prompt_bindings(timeline *entries)
{
    size_t idle_from = 0;
    for (size_t index = 0; index < entries->len; index++) {
        const struct timeline_entry *response = &entries->at[index];
        if (!timeline_entry_is_decision(response))
            continue;
        usec created = NEVER;
        for (size_t i = idle_from; i < index && response->change.type == CHANGE_POD_BOUND; i++)
            if (entries->at[i].change.type == CHANGE_POD_CREATED &&
                entries->at[i].change.id == response->change.id)
                created = entries->at[i].time;
        for (size_t i = idle_from; i < index; i++)
            if (entries->at[i].change.type == CHANGE_POD_STARTED && entries->at[i].time > created)
                entries->at[i].received = response->received + 1;
        idle_from = index + 1;
    }
    timeline_sort(entries);
}

timeline timeline_of(const struct trace *trace)
{
    timeline entries = { 0 };
    struct map bound_claims = { 0 };
    add_versions(&entries, trace);
    EACH (event, trace->history.events) {
        const struct recorded_pod *pod = &trace->history.pods.at[event->pod];
        struct change change;
        if (!pod->shape || !change_of(trace, event, &change))
            continue;
        if (event->type == POD_CREATED && pod->devices)
            add(&entries, event->received, event->time,
                (struct change){ .type = CHANGE_DEVICES, .id = event->pod, .devices = pod->devices }, NULL);
        add(&entries, event->received, event->time, change, event);
        EACH (pvc, pod->shape->pvcs)
            if (event->type == POD_BOUND && trace->demand.pvcs.at[*pvc].guessed &&
                map_add(&bound_claims, *pvc, 1) == 1)
                add(&entries, event->received, event->time,
                    (struct change){ .type = CHANGE_PVC_BOUND, .id = *pvc, .node = pod->node, .value = NONE },
                    NULL);
    }
    map_release(&bound_claims);
    date_bindings_by_expectation(trace, &entries);
    timeline_sort(&entries);
    put_starts_after_prompt_bindings(&entries);
    return entries;
}

bool timeline_entry_is_decision(const struct timeline_entry *entry)
{
    const struct pod_event *event = entry->event;
    return event && event->write && (event->type == POD_BOUND || event->type == POD_REFUSED);
}
