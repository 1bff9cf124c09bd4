/* fold_pods.c - each pod's life, from the writes about it
 *
 * Pods are known by UID where a write has one, because names come back.  A log's own times win over the whole
 * seconds stated inside an object, which serve for what the log did not see. */
#include "base/hash.h"
#include "base/text.h"
#include "input/fold.h"
#include "model/clients.h"

enum milestone { CREATED, BOUND, STARTED, DELETED, ENDED, MILESTONES };

struct life {
    struct recorded_pod pod;
    uint64_t uid;
    const struct write
        *seen[MILESTONES]; /* the write that showed it happen; NULL if its time is only stated */
    const struct write *last_whole;
    uint8_t final_phase, marks;
    bool gated;
};

struct folding {
    struct trace *trace;
    struct admission *admission;
    VEC(struct life) lives;
    struct map by_uid, by_name;
    struct map cordons; /* node name to its state */
    usec horizon;       /* stated times beyond it are not taken */
    bool has_inventory;
};

enum cordon { UNCORDONED, CORDONED, DRAINED };

static void note(struct folding *folding, enum note_kind kind, const struct recorded_pod *pod,
                 const char *text)
{
    notes_add(&folding->trace->history_notes, kind, 1,
              catalog_full_name(&folding->trace->catalog, pod->namespace, pod->name).text, text);
}

/* A scenario that gives a pod again replaces it, unless all that it can mean is to lift a gate or to relabel.
 */
static bool only_updates(const struct life *life, const struct write *write)
{
    const struct write *last = life->last_whole;
    return !last || life->gated ||
           (last->pod_spec == write->pod_spec && last->duration == NEVER && write->duration == NEVER) ||
           (last->source == SOURCE_MANIFEST && last->time == write->time);
}

static bool is_same_pod(const struct life *life, const struct write *write)
{
    if (life->uid && write->uid)
        return life->uid == write->uid;
    if (write->source == SOURCE_MANIFEST)
        return write->verb != VERB_CREATE || (life->pod.deleted == NEVER && only_updates(life, write));
    return write->source == SOURCE_INVENTORY || write->verb != VERB_CREATE ||
           (!life->seen[CREATED] && life->pod.deleted == NEVER);
}

static struct life *find_life(struct folding *folding, const struct write *write)
{
    uint64_t name = key_pair(write->namespace, write->name);
    uint32_t index = write->uid ? map_index(&folding->by_uid, hash_mix(write->uid, name)) : NONE;
    uint32_t namesake = map_index(&folding->by_name, name);
    if (index == NONE && namesake != NONE && is_same_pod(vec_address(folding->lives, namesake), write))
        index = namesake;
    if (index == NONE) {
        index = (uint32_t)folding->lives.len;
        vec_push(folding->lives, (struct life){ .pod = { .namespace = write->namespace,
                                                         .name = write->name,
                                                         .source = write->source,
                                                         .created = NEVER,
                                                         .bound = NEVER,
                                                         .started = NEVER,
                                                         .deleted = NEVER,
                                                         .ended = NEVER,
                                                         .node = NONE,
                                                         .replaces = NONE } });
        map_set_index(&folding->by_name, name, index);
    }
    struct life *life = vec_address(folding->lives, index);
    if (write->uid && !life->uid) {
        life->uid = write->uid;
        map_set_index(&folding->by_uid, hash_mix(write->uid, name), index);
    }
    return life;
}

static usec *time_of(struct recorded_pod *pod, enum milestone milestone)
{
    usec *const times[MILESTONES] = { &pod->created, &pod->bound, &pod->started, &pod->deleted, &pod->ended };
    return times[milestone];
}

static void witness(struct folding *folding, struct life *life, enum milestone milestone,
                    const struct write *write)
{
    if (life->seen[milestone])
        return;
    life->seen[milestone] = write;
    *time_of(&life->pod, milestone) = trace_time(folding->trace, write, write->time);
}

/* Take a stated time, unless one is known or it lies beyond the horizon. */
static void infer(struct folding *folding, struct life *life, enum milestone milestone,
                  const struct write *write, usec stated)
{
    usec *time = time_of(&life->pod, milestone);
    usec relative = trace_time(folding->trace, write, stated);
    if (*time == NEVER && relative <= folding->horizon)
        *time = relative;
}

static usec first_known(usec a, usec b)
{
    return a != NEVER ? a : b;
}

static void add_event(struct folding *folding, const struct life *life, enum pod_event_type type,
                      const struct write *write)
{
    struct trace *trace = folding->trace;
    vec_push(
        trace->history.events,
        (struct pod_event){ .time = trace_time(trace, write, write->time),
                            .received = trace_time(trace, write, write->received),
                            .pod = (uint32_t)(life - folding->lives.at),
                            .type = type,
                            .write = write,
                            .shape = type == POD_UPDATED ? admit_pod(folding->admission, write) : NULL });
}

static void set_node(struct folding *folding, struct life *life, sym name)
{
    if (name)
        life->pod.node = catalog_id(&folding->trace->catalog, KIND_NODE, 0, name);
}

/* What the object says of its past, when that is the first that the input shows of it. */
static void fold_stated(struct folding *folding, struct life *life, const struct write *write)
{
    usec bound = first_known(write->scheduled, first_known(write->created, write->time));
    infer(folding, life, CREATED, write, first_known(write->created, write->time));
    if (write->node)
        infer(folding, life, BOUND, write, bound);
    if (write->node && write->phase >= PHASE_RUNNING)
        infer(folding, life, STARTED, write, first_known(write->started, bound));
    bool is_the_end = write->source == SOURCE_LOG && write->verb == VERB_UPDATE && write->finished == NEVER;
    if (write->phase >= PHASE_SUCCEEDED && life->pod.ended == NEVER && !is_the_end) {
        infer(folding, life, ENDED, write, first_known(write->finished, first_known(write->started, bound)));
        life->final_phase = life->pod.ended != NEVER ? write->phase : PHASE_UNKNOWN;
    }
    infer(folding, life, DELETED, write, write->deleted);
}

static void fold_whole(struct folding *folding, struct life *life, const struct write *write)
{
    const struct write *last = life->last_whole;
    if (!last) {
        life->pod.first = write;
        life->pod.shape = admit_pod(folding->admission, write);
        life->pod.in_place = write->node && !life->seen[BOUND];
    } else if (write->source != SOURCE_INVENTORY && life->pod.ended == NEVER &&
               (last->pod_spec != write->pod_spec || last->pod_labels != write->pod_labels)) {
        add_event(folding, life, POD_UPDATED, write);
    }
    if (!life->seen[CREATED] && (!last || write->source == SOURCE_INVENTORY))
        fold_stated(folding, life, write);
    if (write->node && (!last || write->source != SOURCE_MANIFEST) && life->pod.node == NONE) {
        usec created = life->seen[CREATED] == write ? write->time : NEVER;
        infer(folding, life, BOUND, write, first_known(created, first_known(write->scheduled, write->time)));
        set_node(folding, life, write->node);
    }
    life->last_whole = write;
    life->gated = decode_pod_spec(folding->admission->decoder, write->pod_spec)->gated;
    if (!life->gated && !life->pod.ungated)
        life->pod.ungated = admit_pod(folding->admission, write);
}

static void fold_status(struct folding *folding, struct life *life, const struct write *write)
{
    struct recorded_pod *pod = &life->pod;
    if (pod->ended != NEVER)
        return;
    if (write->flags & WRITE_REFUSAL)
        add_event(folding, life, POD_REFUSED, write);
    if (write->flags & ~life->marks & WRITE_PREEMPTED)
        add_event(folding, life, POD_MARKED, write);
    life->marks |= write->flags;
    if (write->reason && pod->started == NEVER &&
        (!pod->reason || !is_one_of(catalog_text(&folding->trace->catalog, write->reason),
                                    "ContainerCreating PodInitializing")))
        pod->reason = write->reason;
    if (write->phase == PHASE_RUNNING && pod->started == NEVER)
        witness(folding, life, STARTED, write);
    if (write->phase >= PHASE_SUCCEEDED) {
        witness(folding, life, ENDED, write);
        life->final_phase = write->phase;
        if (pod->bound != NEVER) /* a short pod can end before it is ever reported running */
            infer(folding, life, STARTED, write, write->started);
    }
}

/* An eviction from a cordoned node is part of a drain, which is demand, unless a descheduler made it. */
static enum removal fold_eviction(struct folding *folding, const struct life *life, const struct write *write)
{
    struct trace *trace = folding->trace;
    trace->history.eviction_calls++;
    if (life->pod.node == NONE || client_is_descheduler(catalog_text(&trace->catalog, write->client)))
        return REMOVAL_EVICTION;
    sym node = trace->catalog.names[KIND_NODE].at[life->pod.node].name;
    if (map_get(&folding->cordons, node) == UNCORDONED)
        return REMOVAL_EVICTION;
    if (map_get(&folding->cordons, node) == CORDONED)
        vec_push(trace->history.drains,
                 (struct drain){ trace_time(trace, write, write->time), life->pod.node });
    map_set(&folding->cordons, node, DRAINED);
    return REMOVAL_DRAIN;
}

static enum removal deleter(const char *client)
{
    if (client_is_descheduler(client))
        return REMOVAL_EVICTION;
    if (client_is_scheduler(client))
        return REMOVAL_PREEMPTION;
    if (client_clears_lost_nodes(client))
        return REMOVAL_NODE_LOST;
    return client_is_controller(client) ? REMOVAL_CONTROLLER : REMOVAL_USER;
}

static void fold_removal(struct folding *folding, struct life *life, const struct write *write)
{
    struct recorded_pod *pod = &life->pod;
    enum removal removal = write->verb == VERB_EVICT
                               ? fold_eviction(folding, life, write)
                               : deleter(catalog_text(&folding->trace->catalog, write->client));
    if (pod->ended != NEVER)
        return;
    if (!life->seen[DELETED]) {
        witness(folding, life, DELETED, write);
        pod->removal = removal;
        pod->remover = write->client;
    }
    bool graceless = write->verb == VERB_EVICT && pod->shape && pod->shape->spec->grace == 0;
    bool confirmed =
        !(write->flags & WRITE_WHOLE) && write->verb == VERB_DELETE && life->seen[DELETED] != write;
    if ((pod->bound == NEVER && pod->node == NONE) || graceless || confirmed)
        witness(folding, life, ENDED, write);
}

static void retire_replaced(struct folding *folding, uint32_t index, const struct write *replacement)
{
    struct life *life = vec_address(folding->lives, index);
    if (life->pod.ended != NEVER)
        return;
    witness(folding, life, DELETED, replacement);
    witness(folding, life, ENDED, replacement);
}

static void fold_write(struct folding *folding, const struct write *write)
{
    uint32_t namesake = map_index(&folding->by_name, key_pair(write->namespace, write->name));
    struct life *life = find_life(folding, write);
    if (write_is_superseded(write, life->last_whole))
        return;
    if (write->source == SOURCE_MANIFEST && namesake != NONE && life != folding->lives.at + namesake)
        retire_replaced(folding, namesake, write);
    if (write->verb == VERB_CREATE && write->source != SOURCE_INVENTORY)
        witness(folding, life, CREATED, write);
    if (write->verb == VERB_BIND) {
        folding->trace->history.bindings += !life->seen[BOUND];
        witness(folding, life, BOUND, write);
        set_node(folding, life, write->node);
        life->pod.in_place = false;
    }
    if (write->flags & WRITE_WHOLE)
        fold_whole(folding, life, write);
    folding->has_inventory |= write->source == SOURCE_INVENTORY;
    if (write->source == SOURCE_INVENTORY)
        return;
    fold_status(folding, life, write);
    if (write->verb == VERB_DELETE || write->verb == VERB_EVICT)
        fold_removal(folding, life, write);
    if ((write->flags & WRITE_GONE) && life->pod.ended == NEVER)
        witness(folding, life, ENDED, write);
}

static void follow_cordon(struct folding *folding, const struct write *write)
{
    const struct node_spec *node = decode_body(folding->admission->decoder, KIND_NODE, write->body);
    bool cordoned = node->unschedulable;
    EACH (taint, node->taints)
        cordoned |=
            is_one_of(catalog_text(&folding->trace->catalog, taint->key),
                      "ToBeDeletedByClusterAutoscaler karpenter.sh/disrupted karpenter.sh/disruption");
    if (!cordoned || map_get(&folding->cordons, write->name) == UNCORDONED)
        map_set(&folding->cordons, write->name, cordoned ? CORDONED : UNCORDONED);
}

/* Clocks differ and lines race, so a later milestone can carry an earlier time. */
static void put_in_order(struct recorded_pod *pod)
{
    if (pod->created == NEVER)
        pod->created = MIN(0, pod->bound);
    if (pod->bound == NEVER && pod->started != NEVER)
        pod->bound = pod->created;
    pod->bound = MAX(pod->bound, pod->created);
    pod->started = MAX(pod->started, pod->bound);
    pod->deleted = MAX(pod->deleted, pod->created);
    pod->ended = MAX(pod->ended, pod->created);
    if (pod->bound != NEVER)
        pod->ended = MAX(pod->ended, pod->started == NEVER ? pod->bound : pod->started);
    else
        pod->ended = MIN(pod->ended, pod->deleted);
}

static void settle(struct folding *folding, struct life *life)
{
    struct recorded_pod *pod = &life->pod;
    put_in_order(pod);
    /* The pod collector fails a lost node's pods before it deletes them. */
    bool collected = (life->marks & WRITE_NODE_LOST) && life->final_phase == PHASE_FAILED;
    bool removed = collected || (life->seen[DELETED] && life->seen[ENDED]) ||
                   (pod->deleted != NEVER && pod->deleted <= pod->ended) ||
                   (pod->ended != NEVER && !life->final_phase);
    pod->deleted = removed ? MIN(pod->deleted, pod->ended) : NEVER;
    const struct write *deletion = life->seen[DELETED];
    pod->deletion_asked = deletion ? trace_time(folding->trace, deletion, deletion->received) : pod->deleted;
    if (removed && (life->marks & WRITE_PREEMPTED))
        pod->removal = REMOVAL_PREEMPTION;
    else if (removed && (life->marks & WRITE_NODE_LOST))
        pod->removal = REMOVAL_NODE_LOST;
    else if (removed && pod->removal == REMOVAL_NONE)
        pod->removal = REMOVAL_USER;

    if (pod->ended == NEVER)
        pod->outcome = pod->bound == NEVER ? OUTCOME_PENDING : OUTCOME_RUNNING;
    else if (removed)
        pod->outcome = removal_is_eviction(pod->removal) ? OUTCOME_EVICTED : OUTCOME_DELETED;
    else
        pod->outcome = life->final_phase == PHASE_SUCCEEDED ? OUTCOME_SUCCEEDED : OUTCOME_FAILED;
    if (pod->bound == NEVER)
        pod->node = NONE;
    pod->in_place &= pod->node != NONE;
    if (pod->bound != NEVER && !life->seen[BOUND] && !pod->in_place)
        note(folding, NOTE_GUESS, pod,
             "pods' bindings are not in the log, and are timed from their status; log pods/binding too");
}

static bool belongs(struct folding *folding, const struct life *life)
{
    const struct recorded_pod *pod = &life->pod;
    struct trace *trace = folding->trace;
    trace->lacks_older_pods |= pod->source == SOURCE_LOG && !life->seen[CREATED] && pod->created <= 0;
    if (!pod->first && !life->seen[CREATED] && !life->seen[BOUND])
        note(folding, NOTE_WARNING, pod,
             "pods are named in the log but never shown, and are left out; give `kubectl get pods -A -o "
             "yaml` beside it");
    else if (pod->source == SOURCE_INVENTORY && pod->first &&
             trace_time(trace, pod->first, pod->first->created) > trace->end)
        note(folding, NOTE_SKIPPED, pod, "pods in an inventory that were created after the log ends");
    else if (pod->ended < 0)
        note(folding, NOTE_SKIPPED, pod, "pods that had ended before the trace's start");
    else
        return true;
    return false;
}

static void add_milestones(struct trace *trace, struct life *life, uint32_t index)
{
    static const enum pod_event_type types[MILESTONES] = { POD_CREATED, POD_BOUND, POD_STARTED, POD_DELETED,
                                                           POD_ENDED };
    usec received = INT64_MIN;
    for (enum milestone milestone = CREATED; milestone < MILESTONES; milestone++) {
        const struct write *write = life->seen[milestone];
        usec time = *time_of(&life->pod, milestone);
        if (time == NEVER)
            continue;
        received = MAX(received, write ? trace_time(trace, write, write->received) : time);
        vec_push(trace->history.events,
                 (struct pod_event){ time, received, index, types[milestone], write, NULL });
    }
}

static int by_receipt(const void *left, const void *right)
{
    const struct pod_event *a = left;
    const struct pod_event *b = right;
    if (a->received != b->received)
        return COMPARE(a->received, b->received);
    if (a->pod != b->pod)
        return COMPARE(a->pod, b->pod);
    return a->type != b->type ? COMPARE(a->type, b->type) : COMPARE((uintptr_t)a->write, (uintptr_t)b->write);
}

static int by_creation(const void *left, const void *right)
{
    const struct life *a = *(const struct life *const *)left;
    const struct life *b = *(const struct life *const *)right;
    return a->pod.created != b->pod.created ? COMPARE(a->pod.created, b->pod.created) : COMPARE(a, b);
}

static void publish(struct folding *folding)
{
    struct history *history = &folding->trace->history;
    uint32_t *index = NEW(uint32_t, folding->lives.len);
    VEC(struct life *) ordered = { 0 };
    EACH (life, folding->lives) {
        settle(folding, life);
        index[life - folding->lives.at] = NONE;
        if (belongs(folding, life))
            vec_push(ordered, life);
    }
    vec_sort(ordered, by_creation);
    EACH (life, ordered) {
        index[*life - folding->lives.at] = (uint32_t)history->pods.len;
        vec_push(history->pods, (*life)->pod);
    }
    vec_release(ordered);
    size_t kept = 0;
    EACH (event, history->events) {
        event->pod = index[event->pod];
        if (event->pod != NONE)
            history->events.at[kept++] = *event;
    }
    history->events.len = kept;
    for (size_t i = 0; i < folding->lives.len; i++)
        if (index[i] != NONE)
            add_milestones(folding->trace, &folding->lives.at[i], index[i]);
    vec_sort(history->events, by_receipt);
    free(index);
}

void fold_pods(struct admission *admission)
{
    struct trace *trace = admission->trace;
    struct folding folding = { .trace = trace, .admission = admission };
    /* An inventory is read twice: first for how things stood when the log began, and last for what the log
     * lacks. */
    EACH (write, trace->writes)
        if (write->kind == KIND_POD && write->source == SOURCE_INVENTORY && trace->log_events &&
            write->created < trace->origin - SECOND)
            fold_write(&folding, write);
    folding.horizon = trace->end;
    EACH (write, trace->writes) {
        if (write->kind == KIND_NODE && (write->flags & WRITE_WHOLE))
            follow_cordon(&folding, write);
        if (write->kind == KIND_POD && write->source != SOURCE_INVENTORY)
            fold_write(&folding, write);
    }
    EACH (write, trace->writes)
        if (write->kind == KIND_POD && write->source == SOURCE_INVENTORY)
            fold_write(&folding, write);
    publish(&folding);
    trace->lacks_older_pods &= !folding.has_inventory;
    if (trace->lacks_older_pods)
        notes_add(&trace->history_notes, NOTE_WARNING, 1, "",
                  "logs begin in mid-life, so nodes look emptier than they were and no wait is called "
                  "avoidable; give `kubectl get pods -A -o yaml` beside the log");
    vec_release(folding.lives);
    map_release(&folding.by_uid);
    map_release(&folding.by_name);
    map_release(&folding.cordons);
}
