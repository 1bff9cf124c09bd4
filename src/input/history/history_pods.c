/* history_pods.c - builds each pod's record from the writes about it
 *
 * A pod is identified by its UID if the write has one, because names can be reused.  The log's own timestamps
 * are preferred.  The timestamps stated inside a pod are in whole seconds, and are used only for what the log
 * did not record. */
#include "base/hash.h"
#include "base/text.h"
#include "input/history/pod_records.h"
#include "input/objects/phases.h"
#include "model/clients.h"

struct pods_builder {
    struct trace *trace;
    struct admission *admission;
    pod_records pod_records;
    struct map by_uid, by_name;
    struct map cordons; /* enum cordon, by node name */
    usec latest_stated; /* times stated inside a pod are ignored if they are later than this */
};

enum cordon { UNCORDONED, CORDONED, DRAINED };

/* When a scenario gives a pod again, the new pod normally replaces the old one.  Return true if the write
 * only updates the pod, as when it removes a scheduling gate or changes labels. */
static bool only_updates(const struct pod_record_builder *record, const struct write *write)
{
    const struct write *last = record->last_whole;
    return !last || record->gated ||
           (last->pod_spec == write->pod_spec && last->duration == NEVER && write->duration == NEVER) ||
           (last->source == SOURCE_MANIFEST && last->time == write->time);
}

static bool is_same_pod(const struct pod_record_builder *record, const struct write *write)
{
    if (record->uid && write->uid)
        return record->uid == write->uid;
    if (write->source == SOURCE_MANIFEST)
        return write->verb != VERB_CREATE || (record->pod.deleted == NEVER && only_updates(record, write));
    return write->source == SOURCE_SNAPSHOT || write->verb != VERB_CREATE ||
           (!record->seen[CREATED] && record->pod.deleted == NEVER);
}

static struct pod_record_builder *find_record(struct pods_builder *builder, const struct write *write)
{
    uint64_t name = key_pair(write->namespace, write->name);
    uint32_t index = write->uid ? map_index(&builder->by_uid, hash_mix(write->uid, name)) : NONE;
    uint32_t same_name = map_index(&builder->by_name, name);
    if (index == NONE && same_name != NONE &&
        is_same_pod(vec_address(builder->pod_records, same_name), write))
        index = same_name;
    if (index == NONE) {
        index = (uint32_t)builder->pod_records.len;
        vec_push(builder->pod_records, pod_record_blank(write));
        map_set_index(&builder->by_name, name, index);
    }
    struct pod_record_builder *record = vec_address(builder->pod_records, index);
    if (write->uid && !record->uid) {
        record->uid = write->uid;
        map_set_index(&builder->by_uid, hash_mix(write->uid, name), index);
    }
    return record;
}

static void set_logged_time(struct pods_builder *builder, struct pod_record_builder *record,
                            enum milestone milestone, const struct write *write)
{
    if (record->seen[milestone])
        return;
    record->seen[milestone] = write;
    *time_of(&record->pod, milestone) = trace_time(builder->trace, write, write->time);
}

/* Set a milestone from a time stated inside the pod, unless its time is known or is after `latest_stated`. */
static void set_stated_time(struct pods_builder *builder, struct pod_record_builder *record,
                            enum milestone milestone, const struct write *write, usec stated)
{
    usec *time = time_of(&record->pod, milestone);
    usec relative = trace_time(builder->trace, write, stated);
    if (*time == NEVER && relative <= builder->latest_stated)
        *time = relative;
}

static usec first_known(usec a, usec b)
{
    return a != NEVER ? a : b;
}

static void add_event(struct pods_builder *builder, const struct pod_record_builder *record,
                      enum pod_event_type type, const struct write *write)
{
    struct trace *trace = builder->trace;
    vec_push(
        trace->history.events,
        (struct pod_event){ .time = trace_time(trace, write, write->time),
                            .received = trace_time(trace, write, write->received),
                            .pod = (uint32_t)(record - builder->pod_records.at),
                            .type = type,
                            .write = write,
                            .shape = type == POD_UPDATED ? admit_pod(builder->admission, write) : NULL });
}

static void set_node(struct pods_builder *builder, struct pod_record_builder *record, sym name)
{
    if (name)
        record->pod.node = catalog_id(&builder->trace->catalog, KIND_NODE, 0, name);
}

/* Set the pod's earlier milestones from its own timestamps.  This is for a pod whose earlier life the log
 * does not show. */
static void apply_stated(struct pods_builder *builder, struct pod_record_builder *record,
                         const struct write *write)
{
    usec bound = first_known(write->scheduled, first_known(write->created, write->time));
    set_stated_time(builder, record, CREATED, write, first_known(write->created, write->time));
    if (write->node)
        set_stated_time(builder, record, BOUND, write, bound);
    if (write->node && phase_has_started(write->phase))
        set_stated_time(builder, record, STARTED, write, first_known(write->started, bound));
    bool is_the_end = write->source == SOURCE_LOG && write->verb == VERB_UPDATE && write->finished == NEVER;
    if (phase_has_ended(write->phase) && record->pod.ended == NEVER && !is_the_end) {
        set_stated_time(builder, record, ENDED, write,
                        first_known(write->finished, first_known(write->started, bound)));
        record->final_phase = record->pod.ended != NEVER ? write->phase : PHASE_UNKNOWN;
    }
    set_stated_time(builder, record, DELETED, write, write->deleted);
    pod_record_take_stated_readiness(builder->trace, record, write, builder->latest_stated);
}

static void follow_deletion_cost(struct trace *trace, struct recorded_pod *pod, const struct write *write)
{
    struct deletion_cost stated = { pod->first == write ? INT64_MIN : trace_time(trace, write, write->time),
                                    deletion_cost_in(catalog_text(&trace->catalog, write->pod_annotations)),
                                    pod->deletion_cost };
    if (stated.cost != (pod->deletion_cost ? pod->deletion_cost->cost : 0))
        pod->deletion_cost = arena_copy(&trace->catalog.arena, &stated, sizeof stated);
}

static void apply_whole(struct pods_builder *builder, struct pod_record_builder *record,
                        const struct write *write)
{
    const struct write *last = record->last_whole;
    if (!last) {
        record->pod.first = write;
        record->pod.shape = admit_pod(builder->admission, write);
        record->pod.already_on_node = write->node && !record->seen[BOUND] && record->pod.node == NONE;
    } else if (write->source != SOURCE_SNAPSHOT && record->pod.ended == NEVER &&
               (last->pod_spec != write->pod_spec || last->pod_labels != write->pod_labels)) {
        add_event(builder, record, POD_UPDATED, write);
    }
    if (write->source == SOURCE_SNAPSHOT ? !record->seen[CREATED] || !record->has_status
                                         : !record->seen[CREATED] && record->pod.first == write)
        apply_stated(builder, record, write);
    if (write->node && (!last || write->source != SOURCE_MANIFEST) && record->pod.node == NONE) {
        usec created = record->seen[CREATED] == write ? write->time : NEVER;
        set_stated_time(builder, record, BOUND, write,
                        first_known(created, first_known(write->scheduled, write->time)));
        set_node(builder, record, write->node);
    }
    follow_deletion_cost(builder->trace, &record->pod, write);
    record->last_whole = write;
    record->gated = decode_pod_spec(builder->admission->decoder, write->pod_spec)->gated;
    if (!record->gated && !record->pod.ungated)
        record->pod.ungated = admit_pod(builder->admission, write);
}

static void apply_status(struct pods_builder *builder, struct pod_record_builder *record,
                         const struct write *write)
{
    struct recorded_pod *pod = &record->pod;
    record->has_status |= phase_has_started(write->phase);
    /* If the log records the change of phase, its timestamp replaces the one stated inside the pod. */
    enum milestone reached = write->phase == PHASE_RUNNING ? STARTED : ENDED;
    if ((write->flags & WRITE_NEW_PHASE) && phase_has_started(write->phase) && !record->seen[reached] &&
        pod->deleted == NEVER &&
        *time_of(pod, reached) > trace_time(builder->trace, write, write->time) - MINUTE)
        *time_of(pod, reached) = NEVER;
    if (pod->ended != NEVER)
        return;
    if (write->flags & WRITE_REFUSAL)
        add_event(builder, record, POD_REFUSED, write);
    if (write->flags & ~record->marks & WRITE_PREEMPTED)
        add_event(builder, record, POD_MARKED, write);
    record->marks |= write->flags;
    record->is_reclaimed |= (write->flags & WRITE_PREEMPTED) &&
                            same(catalog_text(&builder->trace->catalog, write->reason), "Reclaimed");
    if (write->reason && pod->started == NEVER &&
        (!pod->reason || !is_one_of(catalog_text(&builder->trace->catalog, write->reason),
                                    "ContainerCreating PodInitializing")))
        pod->reason = write->reason;
    if (write->phase == PHASE_RUNNING && pod->started == NEVER)
        set_logged_time(builder, record, STARTED, write);
    pod_record_follow_readiness(builder->trace, record, (uint32_t)(record - builder->pod_records.at), write);
    if (phase_has_ended(write->phase)) {
        set_logged_time(builder, record, ENDED, write);
        record->final_phase = write->phase;
        if (pod->bound != NEVER) /* a short-lived pod may never be reported as Running */
            set_stated_time(builder, record, STARTED, write, write->started);
    }
}

/* An eviction from a cordoned node counts as part of a drain, which is demand.  A descheduler's evictions
 * never do. */
static enum removal apply_eviction(struct pods_builder *builder, const struct pod_record_builder *record,
                                   const struct write *write)
{
    struct trace *trace = builder->trace;
    trace->history.eviction_calls++;
    if (client_is_scheduler(catalog_text(&trace->catalog, write->client)))
        return REMOVAL_PREEMPTION;
    if (record->pod.node == NONE || client_is_descheduler(catalog_text(&trace->catalog, write->client)))
        return REMOVAL_EVICTION;
    sym node = trace->catalog.names[KIND_NODE].at[record->pod.node].name;
    if (map_get(&builder->cordons, node) == UNCORDONED)
        return REMOVAL_EVICTION;
    if (map_get(&builder->cordons, node) == CORDONED)
        vec_push(trace->history.drains,
                 (struct drain){ trace_time(trace, write, write->time), record->pod.node });
    map_set(&builder->cordons, node, DRAINED);
    return REMOVAL_DRAIN;
}

static enum removal removal_by_client(const char *client)
{
    if (client_is_descheduler(client) || client_is_autoscaler(client))
        return REMOVAL_EVICTION;
    if (client_is_scheduler(client))
        return REMOVAL_PREEMPTION;
    if (client_clears_lost_nodes(client))
        return REMOVAL_NODE_LOST;
    return client_is_controller(client) ? REMOVAL_CONTROLLER : REMOVAL_USER;
}

static void apply_removal(struct pods_builder *builder, struct pod_record_builder *record,
                          const struct write *write)
{
    struct recorded_pod *pod = &record->pod;
    enum removal removal = write->verb == VERB_EVICT
                               ? apply_eviction(builder, record, write)
                               : removal_by_client(catalog_text(&builder->trace->catalog, write->client));
    if (pod->ended != NEVER)
        return;
    if (!record->seen[DELETED]) {
        set_logged_time(builder, record, DELETED, write);
        pod->removal = removal;
        pod->remover = write->client;
    }
    bool no_grace_period = write->verb == VERB_EVICT && pod->shape && pod->shape->spec->grace == 0;
    bool confirmed =
        !(write->flags & WRITE_WHOLE) && write->verb == VERB_DELETE && record->seen[DELETED] != write;
    if ((pod->bound == NEVER && pod->node == NONE) || no_grace_period || confirmed)
        set_logged_time(builder, record, ENDED, write);
}

static void end_replaced_pod(struct pods_builder *builder, uint32_t index, const struct write *replacement)
{
    struct pod_record_builder *record = vec_address(builder->pod_records, index);
    if (record->pod.ended != NEVER)
        return;
    set_logged_time(builder, record, DELETED, replacement);
    set_logged_time(builder, record, ENDED, replacement);
}

/* Infer the pod's node from the client.  A kubelet has the user name system:node:NAME, and writes only to its
 * own pods. */
static void infer_node(struct pods_builder *builder, struct pod_record_builder *record,
                       const struct write *write)
{
    struct catalog *catalog = &builder->trace->catalog;
    const char *client = catalog_text(catalog, write->client);
    if (!starts_with(client, KUBELET_USER_PREFIX))
        return;
    const char *name = client + strlen(KUBELET_USER_PREFIX);
    set_node(builder, record, symbols_intern_bytes(&catalog->symbols, name, strcspn(name, " ")));
    if (record->seen[CREATED])
        set_stated_time(builder, record, BOUND, write, write->time);
    history_note(builder->trace, NOTE_GUESS, write,
                 "pods have no logged binding that names a node, so podsim uses the node of the kubelet that "
                 "updated them; log pods/binding at level Request");
}

/* A batch trace records when a pod started and ended, but not its node. */
static void apply_batch_times(struct pod_record_builder *record, const struct write *write)
{
    record->from_batch_trace = true;
    record->pod.bound = record->pod.started = write->scheduled;
    record->pod.ended = write->finished;
    record->final_phase = write->finished == NEVER ? PHASE_UNKNOWN : write->phase;
}

/* Handle a pod that a scenario gives twice for one instant.  A pod's shape comes from its first write, so the
 * record must start again for the later write to count. */
static void apply_repeat(struct pods_builder *builder, struct pod_record_builder *record,
                         const struct write *write)
{
    const struct write *last = record->last_whole;
    if (!last || last->source != SOURCE_MANIFEST || last->time != write->time)
        return;
    if (last->pod_spec != write->pod_spec || last->pod_labels != write->pod_labels ||
        last->pod_annotations != write->pod_annotations || last->duration != write->duration ||
        last->node != write->node || last->finished != write->finished || last->deleted != write->deleted)
        history_note(builder->trace, NOTE_WARNING, write, GIVEN_TWICE_NOTE);
    if (last == record->pod.first)
        *record = pod_record_blank(write);
}

static void apply_write(struct pods_builder *builder, const struct write *write)
{
    uint32_t same_name = map_index(&builder->by_name, key_pair(write->namespace, write->name));
    struct pod_record_builder *record = find_record(builder, write);
    if (write_is_superseded(write, record->last_whole))
        return;
    if (write->source == SOURCE_MANIFEST && same_name != NONE &&
        record != builder->pod_records.at + same_name)
        end_replaced_pod(builder, same_name, write);
    if (write->verb == VERB_CREATE && write->source == SOURCE_MANIFEST)
        apply_repeat(builder, record, write);
    if (write->verb == VERB_CREATE && write->source != SOURCE_SNAPSHOT)
        set_logged_time(builder, record, CREATED, write);
    if (write->verb == VERB_BIND) {
        builder->trace->history.bindings += !record->seen[BOUND];
        set_logged_time(builder, record, BOUND, write);
        set_node(builder, record, write->node);
        record->pod.already_on_node = false;
    }
    if (write->flags & WRITE_WHOLE)
        apply_whole(builder, record, write);
    if (write->source == SOURCE_SNAPSHOT)
        return;
    if (write->source == SOURCE_MANIFEST && write->scheduled != NEVER) {
        apply_batch_times(record, write);
        return;
    }
    if (record->pod.node == NONE)
        infer_node(builder, record, write);
    apply_status(builder, record, write);
    if (write->verb == VERB_DELETE || write->verb == VERB_EVICT)
        apply_removal(builder, record, write);
    if ((write->flags & WRITE_GONE) && record->pod.ended == NEVER)
        set_logged_time(builder, record, ENDED, write);
}

static void follow_cordon(struct pods_builder *builder, const struct write *write)
{
    const struct node_spec *node = decode_body(builder->admission->decoder, KIND_NODE, write->body);
    bool cordoned = node->unschedulable;
    EACH (taint, node->taints)
        cordoned |=
            is_one_of(catalog_text(&builder->trace->catalog, taint->key),
                      "ToBeDeletedByClusterAutoscaler karpenter.sh/disrupted karpenter.sh/disruption");
    if (!cordoned || map_get(&builder->cordons, write->name) == UNCORDONED)
        map_set(&builder->cordons, write->name, cordoned ? CORDONED : UNCORDONED);
}

/* Whether the pod existed when the log began.  A creationTimestamp is rounded down to the second, so a pod
 * from the log's first second can appear to be older. */
static bool is_older_than_log(const struct trace *trace, const struct map *created, const struct write *write)
{
    return trace->log_events && write->kind == KIND_POD && write->source != SOURCE_MANIFEST &&
           (write->flags & WRITE_WHOLE) && write->created <= trace->origin && !map_get(created, write->uid) &&
           (write->created < trace->origin - SECOND ||
            !map_get(created, key_pair(write->namespace, write->name)));
}

/* Add the pods that are older than the log before applying any other write.  The log may name such a pod long
 * before it shows the whole pod, and sometimes only a later snapshot shows it. */
static void add_pods_older_than_log(struct pods_builder *builder, const sorted_writes *sorted)
{
    struct map created = { 0 }; /* pods whose creation is logged, by UID and by name */
    EACH (entry, *sorted) {
        if ((*entry)->kind != KIND_POD || (*entry)->source != SOURCE_LOG || (*entry)->verb != VERB_CREATE)
            continue;
        map_set(&created, key_pair((*entry)->namespace, (*entry)->name), 1);
        map_set(&created, (*entry)->uid, (*entry)->uid != 0);
    }
    EACH (entry, *sorted) {
        struct pod_record_builder *record =
            is_older_than_log(builder->trace, &created, *entry) ? find_record(builder, *entry) : NULL;
        if (record && !record->last_whole)
            apply_whole(builder, record, *entry);
    }
    map_release(&created);
}

void history_add_pods(struct admission *admission, const sorted_writes *sorted)
{
    struct trace *trace = admission->trace;
    struct pods_builder builder = { .trace = trace, .admission = admission };
    bool has_snapshot = false;
    add_pods_older_than_log(&builder, sorted);
    builder.latest_stated = trace->end;
    EACH (entry, *sorted) {
        const struct write *write = *entry;
        if (write->kind == KIND_NODE && (write->flags & WRITE_WHOLE))
            follow_cordon(&builder, write);
        if (write->kind == KIND_JOB && write->source == SOURCE_MANIFEST && write->scheduled != NEVER)
            pod_records_add_job(&builder.pod_records, admission, write);
        if (write->kind == KIND_POD && write->source != SOURCE_SNAPSHOT)
            apply_write(&builder, write);
    }
    /* Snapshots are applied last, so that they only fill in what the log lacks. */
    EACH (entry, *sorted) {
        if ((*entry)->kind == KIND_POD && (*entry)->source == SOURCE_SNAPSHOT) {
            apply_write(&builder, *entry);
            has_snapshot = true;
        }
    }
    pod_records_publish(&builder.pod_records, trace);
    trace->lacks_older_pods &= !has_snapshot;
    if (trace->lacks_older_pods)
        notes_add(&trace->history_notes, NOTE_INCOMPLETE_INPUT, 1, "",
                  "logs start on a running cluster and lack its older pods, so nodes look too empty and no "
                  "wait counts as avoidable; add `kubectl get pods -A -o yaml` to the input");
    vec_release(builder.pod_records);
    map_release(&builder.by_uid);
    map_release(&builder.by_name);
    map_release(&builder.cordons);
}
