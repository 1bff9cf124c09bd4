/* nominations.c - matching preemption victims to nominations
 *
 * The DisruptionTarget condition that marks a victim does not name the preemptor.  So each mark is matched to
 * the nomination to the same node that is nearest in time. */
#include "analysis/verify/verifier.h"
#include "base/samples.h"

/* Marks wait for the scheduler's rate limiter, so they can follow their nomination by much more than the
 * view's lag. */
#define LATEST_MARK (30 * SECOND)

static void assign_mark(struct verifier *verifier, const struct pod_event *mark)
{
    uint32_t node = verifier->trace->history.pods.at[mark->pod].node;
    struct nomination *nearest = NULL;
    EACH (nomination, verifier->nominations)
        if (nomination->node == node && (!nearest || llabs(nomination->received - mark->received) <
                                                         llabs(nearest->received - mark->received)))
            nearest = nomination;
    if (nearest && llabs(nearest->received - mark->received) <= verifier->lag)
        vec_push(nearest->marked, mark->pod);
    map_set_pointer(&verifier->marked_at, mark->pod, mark);
}

static void mark_overlaps(struct verifier *verifier)
{
    EACH (nomination, verifier->nominations)
        for (struct nomination *later = nomination + 1;
             later < verifier->nominations.at + verifier->nominations.len &&
             later->received - nomination->received <= 2 * verifier->lag;
             later++)
            if (later->node == nomination->node)
                nomination->overlaps = later->overlaps = true;
}

void find_nominations(struct verifier *verifier)
{
    struct map nominated = { 0 };
    VEC(struct timeline_entry *) moments = { 0 };
    samples earliest = { 0 };
    struct map last_seen = { 0 }; /* by pod: its latest timeline entry */
    EACH (entry, verifier->moments) {
        const struct change *change = &entry->change;
        if (change->type == CHANGE_POD_NOMINATED && change->node != NONE &&
            change->node != map_index(&nominated, change->id)) {
            const struct timeline_entry *before = map_pointer(&last_seen, change->id);
            vec_push(
                verifier->nominations,
                (struct nomination){ .pod = change->id, .node = change->node, .received = entry->received });
            vec_push(moments, entry);
            vec_push(earliest, before ? before->received : entry->received);
        }
        if (change->type == CHANGE_POD_NOMINATED)
            map_set_index(&nominated, change->id, change->node);
        if (entry->event)
            map_set_pointer(&last_seen, change->id, entry);
    }
    EACH (event, verifier->trace->history.events)
        if (event->type == POD_MARKED)
            assign_mark(verifier, event);
    mark_overlaps(verifier);
    for (size_t i = 0; i < moments.len; i++) {
        struct timeline_entry *entry = moments.at[i];
        EACH (victim, verifier->nominations.at[i].marked) {
            const struct pod_event *mark = map_pointer(&verifier->marked_at, *victim);
            entry->received = MAX(earliest.at[i], MIN(entry->received, mark->received));
        }
        map_set_pointer(&verifier->nomination_of, (uintptr_t)entry->event, &verifier->nominations.at[i]);
    }
    timeline_sort(&verifier->moments);
    vec_release(moments);
    vec_release(earliest);
    map_release(&nominated);
    map_release(&last_seen);
}

void release_nominations(struct verifier *verifier)
{
    EACH (nomination, verifier->nominations)
        vec_release(nomination->marked);
    vec_release(verifier->nominations);
    map_release(&verifier->nomination_of);
    map_release(&verifier->marked_at);
}

/* A victim that finishes before the scheduler marks it is never marked. */
bool may_be_victim(const struct verifier *verifier, const struct nomination *nomination, uint32_t pod)
{
    const struct pod_event *mark = map_pointer(&verifier->marked_at, pod);
    const struct recorded_pod *recorded = &verifier->trace->history.pods.at[pod];
    if (mark)
        return mark->received <= nomination->received + LATEST_MARK;
    return recorded->ended <= nomination->received + verifier->lag ||
           (recorded->removal == REMOVAL_PREEMPTION &&
            recorded->deleted <= nomination->received + LATEST_MARK);
}
