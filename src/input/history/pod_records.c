#include "input/history/pod_records.h"

struct pod_record_builder pod_record_blank(const struct write *write)
{
    return (struct pod_record_builder){ .pod = { .namespace = write->namespace,
                                                 .name = write->name,
                                                 .source = write->source,
                                                 .created = NEVER,
                                                 .bound = NEVER,
                                                 .started = NEVER,
                                                 .ready = NEVER,
                                                 .deleted = NEVER,
                                                 .ended = NEVER,
                                                 .node = NONE,
                                                 .replaces = NONE } };
}

void pod_records_add_job(pod_records *all, struct admission *admission, const struct write *job)
{
    struct catalog *catalog = &admission->trace->catalog;
    const struct workload_spec *spec = decode_body(admission->decoder, KIND_JOB, job->body);
    struct write *member = write_copy(admission->trace, job);
    member->kind = KIND_POD;
    member->owner_kind = catalog_intern(catalog, kind_name(KIND_JOB));
    member->owner_name = job->name;
    struct pod_record_builder record = pod_record_blank(member);
    record.pod.source = SOURCE_LOG; /* so that the modelled Job controller creates the pod */
    record.pod.first = member;
    record.pod.shape = record.pod.ungated = admit_pod(admission, member);
    record.pod.created = job->time;
    record.pod.bound = record.pod.started = job->scheduled;
    record.pod.ended = job->finished;
    record.final_phase = PHASE_SUCCEEDED;
    record.from_batch_trace = true;
    for (int32_t index = 0; index < spec->replicas; index++) {
        record.pod.name = symbols_format(&catalog->symbols, "%s-%d", catalog_text(catalog, job->name), index);
        vec_push(*all, record);
    }
}

static void note(struct trace *trace, enum note_id kind, const struct recorded_pod *pod, const char *text)
{
    notes_add(&trace->history_notes, kind, 1,
              catalog_full_name(&trace->catalog, pod->namespace, pod->name).text, text);
}

/* Clocks differ and requests race, so a later milestone can have an earlier time.  Correct that, and fill in
 * a missing creation or binding. */
static void put_in_order(struct recorded_pod *pod)
{
    if (pod->created == NEVER)
        pod->created = MIN(0, pod->bound);
    if (pod->bound == NEVER && pod->started != NEVER)
        pod->bound = pod->created;
    pod->bound = MAX(pod->bound, pod->created);
    pod->started = MAX(pod->started, pod->bound);
    pod->ready = pod->shows_readiness ? MAX(pod->ready, pod->started) : pod->started;
    pod->deleted = MAX(pod->deleted, pod->created);
    pod->ended = MAX(pod->ended, pod->created);
    if (pod->bound != NEVER)
        pod->ended = MAX(pod->ended, pod->started == NEVER ? pod->bound : pod->started);
    else
        pod->ended = MIN(pod->ended, pod->deleted);
}

static void decide_outcome(struct trace *trace, struct pod_record_builder *record)
{
    struct recorded_pod *pod = &record->pod;
    put_in_order(pod);
    /* The pod garbage collector marks the pods of a lost node as Failed before it deletes them. */
    bool failed_by_pod_gc = (record->marks & WRITE_NODE_LOST) && record->final_phase == PHASE_FAILED;
    bool removed = failed_by_pod_gc || (record->seen[DELETED] && record->seen[ENDED]) ||
                   (pod->deleted != NEVER && pod->deleted <= pod->ended) ||
                   (pod->ended != NEVER && !record->final_phase);
    pod->deleted = removed ? MIN(pod->deleted, pod->ended) : NEVER;
    const struct write *deletion = record->seen[DELETED];
    pod->deletion_asked = deletion ? trace_time(trace, deletion, deletion->received) : pod->deleted;
    if (removed && (record->marks & WRITE_PREEMPTED))
        pod->removal = record->is_reclaimed ? REMOVAL_RECLAIM : REMOVAL_PREEMPTION;
    else if (removed && (record->marks & WRITE_NODE_LOST))
        pod->removal = REMOVAL_NODE_LOST;
    else if (removed && pod->removal == REMOVAL_NONE)
        pod->removal = REMOVAL_USER;
    /* As in a replay, a pod that belongs to its node is not evicted when that node is deleted. */
    if (failed_by_pod_gc && pod->first &&
        is_one_of(catalog_text(&trace->catalog, pod->first->owner_kind), "DaemonSet Node"))
        pod->removal = REMOVAL_CONTROLLER;

    if (pod->ended == NEVER)
        pod->outcome = pod->bound == NEVER ? OUTCOME_PENDING : OUTCOME_RUNNING;
    else if (removed)
        pod->outcome = removal_is_eviction(pod->removal) ? OUTCOME_EVICTED : OUTCOME_DELETED;
    else
        pod->outcome = record->final_phase == PHASE_SUCCEEDED ? OUTCOME_SUCCEEDED : OUTCOME_FAILED;
    if (pod->bound == NEVER)
        pod->node = NONE;
    pod->already_on_node &= pod->node != NONE;
    pod->start_is_timed |= record->seen[BOUND] && record->seen[STARTED];
    if (record->seen[BOUND] && pod->node == NONE)
        note(trace, NOTE_INCOMPLETE_INPUT, pod,
             "pods are bound to a node that the log does not name, so they count against no node; log "
             "pods/binding at level Request");
    if (pod->bound != NEVER && !record->seen[BOUND] && !pod->already_on_node && !record->from_batch_trace)
        note(trace, NOTE_GUESS, pod,
             "pods have no binding in the log, so podsim takes its time from their status; log pods/binding "
             "too");
}

/* The end of a pod may be the latest time in a snapshot, which is time 0. */
static bool had_ended(const struct trace *trace, const struct recorded_pod *pod)
{
    return pod->ended < 0 || (pod->ended == 0 && trace->starts_at_snapshot && pod->source == SOURCE_SNAPSHOT);
}

static bool is_in_trace(struct trace *trace, const struct pod_record_builder *record)
{
    const struct recorded_pod *pod = &record->pod;
    trace->lacks_older_pods |=
        pod->source == SOURCE_LOG && !record->seen[CREATED] && !record->from_batch_trace && pod->created <= 0;
    if (!pod->first && !record->seen[CREATED] && !record->seen[BOUND])
        note(trace, NOTE_INCOMPLETE_INPUT, pod,
             "pods are named in the log, but the input never shows the objects, so they are left out; add "
             "`kubectl get pods -A -o yaml` to the input");
    else if (pod->source == SOURCE_SNAPSHOT && pod->first &&
             trace_time(trace, pod->first, pod->first->created) > trace->end)
        note(trace, NOTE_SKIPPED, pod, "pods in a snapshot that were created after the log ends");
    else if (had_ended(trace, pod))
        note(trace, NOTE_SKIPPED, pod, "pods that had ended before the trace's start");
    else
        return true;
    return false;
}

static void add_milestones(struct trace *trace, struct pod_record_builder *record, uint32_t index)
{
    static const enum pod_event_type types[MILESTONES] = { POD_CREATED, POD_BOUND, POD_STARTED, POD_DELETED,
                                                           POD_ENDED };
    usec received = INT64_MIN;
    for (enum milestone milestone = CREATED; milestone < MILESTONES; milestone++) {
        const struct write *write = record->seen[milestone];
        usec time = *time_of(&record->pod, milestone);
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
    if (a->type != b->type || !a->write || !b->write)
        return COMPARE(a->type, b->type);
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->write->id, b->write->id);
}

static int by_creation(const void *left, const void *right)
{
    const struct pod_record_builder *a = *(const struct pod_record_builder *const *)left;
    const struct pod_record_builder *b = *(const struct pod_record_builder *const *)right;
    return a->pod.created != b->pod.created ? COMPARE(a->pod.created, b->pod.created) : COMPARE(a, b);
}

void pod_records_publish(pod_records *all, struct trace *trace)
{
    struct history *history = &trace->history;
    uint32_t *index = NEW(uint32_t, all->len);
    VEC(struct pod_record_builder *) ordered = { 0 };
    EACH (record, *all) {
        decide_outcome(trace, record);
        index[record - all->at] = NONE;
        const struct recorded_pod *pod = &record->pod;
        if (is_in_trace(trace, record))
            vec_push(ordered, record);
        else if (pod->first && pod->outcome == OUTCOME_SUCCEEDED && pod->started != NEVER &&
                 had_ended(trace, pod))
            vec_push(history->earlier_pods, (struct earlier_pod){ pod->first, pod->ended - pod->started });
    }
    vec_sort(ordered, by_creation);
    EACH (record, ordered) {
        index[*record - all->at] = (uint32_t)history->pods.len;
        vec_push(history->pods, (*record)->pod);
    }
    vec_release(ordered);
    size_t kept = 0;
    EACH (event, history->events) {
        event->pod = index[event->pod];
        if (event->pod != NONE)
            history->events.at[kept++] = *event;
    }
    history->events.len = kept;
    for (size_t i = 0; i < all->len; i++)
        if (index[i] != NONE)
            add_milestones(trace, &all->at[i], index[i]);
    vec_sort(history->events, by_receipt);
    free(index);
}
