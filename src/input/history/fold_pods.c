/* fold_pods.c - each pod's life, from the writes about it
 *
 * Pods are known by UID where a write has one, because names come back.  A log's own times win over the whole
 * seconds stated inside an object, which serve for what the log did not see. */
#include "base/hash.h"
#include "base/text.h"
#include "input/history/fold_lives.h"
#include "model/clients.h"

struct folding {
    struct trace *trace;
    struct admission *admission;
    lives lives;
    struct map by_uid, by_name;
    struct map cordons; /* node name to its state */
    usec horizon;       /* stated times beyond it are not taken */
};

enum cordon { UNCORDONED, CORDONED, DRAINED };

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
        vec_push(folding->lives, life_blank(write));
        map_set_index(&folding->by_name, name, index);
    }
    struct life *life = vec_address(folding->lives, index);
    if (write->uid && !life->uid) {
        life->uid = write->uid;
        map_set_index(&folding->by_uid, hash_mix(write->uid, name), index);
    }
    return life;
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
        life->pod.in_place = write->node && !life->seen[BOUND] && life->pod.node == NONE;
    } else if (write->source != SOURCE_INVENTORY && life->pod.ended == NEVER &&
               (last->pod_spec != write->pod_spec || last->pod_labels != write->pod_labels)) {
        add_event(folding, life, POD_UPDATED, write);
    }
    if (write->source == SOURCE_INVENTORY ? !life->seen[CREATED] || !life->has_status
                                          : !life->seen[CREATED] && life->pod.first == write)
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
    life->has_status |= write->phase >= PHASE_RUNNING;
    /* The log's own time for a change of phase replaces a stated one. */
    enum milestone reached = write->phase == PHASE_RUNNING ? STARTED : ENDED;
    if ((write->flags & WRITE_NEW_PHASE) && write->phase >= PHASE_RUNNING && !life->seen[reached] &&
        pod->deleted == NEVER &&
        *time_of(pod, reached) > trace_time(folding->trace, write, write->time) - MINUTE)
        *time_of(pod, reached) = NEVER;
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

/* A kubelet writes only to its own pods, as system:node:NAME. */
static void infer_node(struct folding *folding, struct life *life, const struct write *write)
{
    struct catalog *catalog = &folding->trace->catalog;
    const char *client = catalog_text(catalog, write->client);
    if (!starts_with(client, "system:node:"))
        return;
    const char *name = client + strlen("system:node:");
    set_node(folding, life, symbols_intern_bytes(&catalog->symbols, name, strcspn(name, " ")));
    if (life->seen[CREATED])
        infer(folding, life, BOUND, write, write->time);
    fold_note(folding->trace, NOTE_GUESS, write,
              "pods' nodes are known only from the kubelet that wrote to them");
}

/* A batch trace says when a pod started and ended, and not where. */
static void fold_tabulated(struct life *life, const struct write *write)
{
    life->tabulated = true;
    life->pod.bound = life->pod.started = write->scheduled;
    life->pod.ended = write->finished;
    life->final_phase = write->finished == NEVER ? PHASE_UNKNOWN : write->phase;
}

/* A pod's shape is that of its first write, so the later of two for one instant must start its life afresh.
 */
static void fold_repeat(struct folding *folding, struct life *life, const struct write *write)
{
    const struct write *last = life->last_whole;
    if (!last || last->source != SOURCE_MANIFEST || last->time != write->time)
        return;
    if (last->pod_spec != write->pod_spec || last->pod_labels != write->pod_labels ||
        last->pod_annotations != write->pod_annotations || last->duration != write->duration ||
        last->node != write->node || last->finished != write->finished || last->deleted != write->deleted)
        fold_note(folding->trace, NOTE_WARNING, write, GIVEN_TWICE_NOTE);
    if (last == life->pod.first)
        *life = life_blank(write);
}

static void fold_write(struct folding *folding, const struct write *write)
{
    uint32_t namesake = map_index(&folding->by_name, key_pair(write->namespace, write->name));
    struct life *life = find_life(folding, write);
    if (write_is_superseded(write, life->last_whole))
        return;
    if (write->source == SOURCE_MANIFEST && namesake != NONE && life != folding->lives.at + namesake)
        retire_replaced(folding, namesake, write);
    if (write->verb == VERB_CREATE && write->source == SOURCE_MANIFEST)
        fold_repeat(folding, life, write);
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
    if (write->source == SOURCE_INVENTORY)
        return;
    if (write->source == SOURCE_MANIFEST && write->scheduled != NEVER) {
        fold_tabulated(life, write);
        return;
    }
    if (life->pod.node == NONE)
        infer_node(folding, life, write);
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

/* Whether the pod was there when the log began.  A stated time is rounded down. */
static bool is_older_than_log(const struct trace *trace, const struct map *created, const struct write *write)
{
    return trace->log_events && write->kind == KIND_POD && write->source != SOURCE_MANIFEST &&
           (write->flags & WRITE_WHOLE) && write->created <= trace->origin && !map_get(created, write->uid) &&
           (write->created < trace->origin - SECOND ||
            !map_get(created, key_pair(write->namespace, write->name)));
}

/* Such a pod may first be shown whole long after the log has begun to name it, or only in a later inventory.
 */
static void fold_past(struct folding *folding, const script *lines)
{
    struct map created = { 0 }; /* by UID and by name */
    EACH (line, *lines) {
        if ((*line)->kind != KIND_POD || (*line)->source != SOURCE_LOG || (*line)->verb != VERB_CREATE)
            continue;
        map_set(&created, key_pair((*line)->namespace, (*line)->name), 1);
        map_set(&created, (*line)->uid, (*line)->uid != 0);
    }
    EACH (line, *lines) {
        struct life *life =
            is_older_than_log(folding->trace, &created, *line) ? find_life(folding, *line) : NULL;
        if (life && !life->last_whole)
            fold_whole(folding, life, *line);
    }
    map_release(&created);
}

void fold_pods(struct admission *admission, const script *lines)
{
    struct trace *trace = admission->trace;
    struct folding folding = { .trace = trace, .admission = admission };
    bool has_inventory = false;
    fold_past(&folding, lines);
    folding.horizon = trace->end;
    EACH (line, *lines) {
        const struct write *write = *line;
        if (write->kind == KIND_NODE && (write->flags & WRITE_WHOLE))
            follow_cordon(&folding, write);
        if (write->kind == KIND_JOB && write->source == SOURCE_MANIFEST && write->scheduled != NEVER)
            lives_add_job(&folding.lives, admission, write);
        if (write->kind == KIND_POD && write->source != SOURCE_INVENTORY)
            fold_write(&folding, write);
    }
    /* An inventory comes last, for what the log lacks. */
    EACH (line, *lines) {
        if ((*line)->kind == KIND_POD && (*line)->source == SOURCE_INVENTORY) {
            fold_write(&folding, *line);
            has_inventory = true;
        }
    }
    lives_publish(&folding.lives, trace);
    trace->lacks_older_pods &= !has_inventory;
    if (trace->lacks_older_pods)
        notes_add(&trace->history_notes, NOTE_WARNING, 1, "",
                  "logs begin in mid-life, so nodes look emptier than they were and no wait is called "
                  "avoidable; give `kubectl get pods -A -o yaml` beside the log");
    vec_release(folding.lives);
    map_release(&folding.by_uid);
    map_release(&folding.by_name);
    map_release(&folding.cordons);
}
