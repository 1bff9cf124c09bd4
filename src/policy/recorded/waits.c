/* waits.c - the causes of recorded waits, and which waits were avoidable
 *
 * A log does not say why a pod waited, so podsim runs the filter plugins after every change.  While no node
 * passes them, their rejection is the cause.  While some node passes, the time is charged first to the
 * requests that the pod's scheduler made meanwhile, and then to back-off.  A period that is longer than both
 * together was avoidable.
 *
 * Pods that the filters cannot tell apart form a class.  From the first change of its answer on, a pod has
 * the same periods as its class: it is in step.  Those periods are charged to the class's totals, and the pod
 * takes its share when it leaves. */
#include "base/hash.h"
#include "policy/kube/framework/message.h"
#include "policy/recorded/class_totals.h"
#include "policy/recorded/rebuilt_cluster.h"
#include "policy/recorded/recorded.h"

/* With fewer classes, it does not pay to look for the needs that never matter. */
enum { MANY_CLASSES = 16 };

struct period_start {
    usec time;
    int64_t responses; /* the scheduler's count of responses at that time */
};

struct pod_class {
    uint64_t key;
    index_vec pods;
    index_vec out_of_step; /* may also list pods that have left, and a pod twice */
    struct period_start start;
    struct class_totals totals;
    bool is_nominated;
    struct reason reason;   /* why no node is feasible, while that is so */
    uint32_t feasible_node; /* a node that can take these pods, or NONE */
    uint64_t touches;       /* cluster.touches when the filters last ran */
    bool depends_on_other_nodes;
    struct avoidable_wait opening; /* the change that made a node feasible */
};

struct tracked_pod {
    struct pod_class *class; /* NULL unless the pod is waiting and has no scheduling gate */
    uint32_t slot;
    sym scheduler;
    bool is_in_step;
    struct period_start start; /* of the current period, unless the pod is in step */
    bool refused, unmodelled;
};

struct wait_tracker {
    struct run *run;
    const struct trace *trace;
    const timeline *entries;
    struct rebuilt_cluster rebuilt;
    usec now, cycle, per_response, longest_backoff;
    bool waits_out_backoff; /* the release retries no pod before its back-off has ended */
    int64_t waiting_pods;
    struct tracked_pod *pods;
    bool has_anti_affinity; /* some pod in the trace has required anti-affinity */
    /* The CPU and the memory that every node has spare throughout; 0 until `knows_least_spare`. */
    int64_t least_spare[2];
    bool knows_least_spare;
    struct map classes_by_key;
    VEC(struct pod_class *) classes;
    struct map responses; /* by scheduler name: bindings and failed attempts so far */
    struct joint_waits *joint;
    avoidable_waits *avoidable;
    struct map avoidable_by_pod;
};

static int64_t responses_of(const struct wait_tracker *tracker, uint32_t pod)
{
    return map_get(&tracker->responses, tracker->pods[pod].scheduler);
}

static bool is_unmodelled(const struct wait_tracker *tracker, uint32_t id)
{
    const struct recorded_pod *pod = &tracker->trace->history.pods.at[id];
    const struct catalog *catalog = &tracker->trace->catalog;
    const char *labels = catalog_text(catalog, pod->shape->labels->text);
    const char *annotations = catalog_text(catalog, pod->first->pod_annotations);
    bool in_gang = strstr(labels, "pod-group") || strstr(annotations, "group-name") ||
                   strstr(annotations, "task-group") || pod->shape->spec->pod_group;
    /* A pod also waits while its volumes are provisioned. */
    const struct pvc_topology *pvcs = tracker->trace->demand.pvcs.at;
    bool guessed_volume = pod->shape->spec->volumes && pod->shape->spec->volumes->ephemeral.len;
    EACH (pvc, pod->shape->pvcs)
        guessed_volume |= pvcs[*pvc].guessed || pvcs[*pvc].follows_first_pod;
    return pod->source == SOURCE_MANIFEST || tracker->trace->lacks_older_pods || in_gang || guessed_volume ||
           pod->shape->spec->resource_claims.len || pod->devices || pod->shape->spec->unmodelled ||
           tracker->pods[id].unmodelled || tracker->rebuilt.policy->notes.len;
}

static void note_avoidable(struct wait_tracker *tracker, uint32_t pod, usec duration)
{
    const struct tracked_pod *tracked = &tracker->pods[pod];
    if (!tracker->avoidable)
        return;
    if (map_index(&tracker->avoidable_by_pod, pod) == NONE) {
        struct avoidable_wait wait = tracked->class->opening;
        if (wait.from < tracked->start.time)
            wait = (struct avoidable_wait){ .from = tracked->start.time,
                                            .node = tracked->class->feasible_node,
                                            .opening.type = CHANGE_POD_CREATED };
        wait.pod = pod;
        map_set_index(&tracker->avoidable_by_pod, pod, tracker->avoidable->len);
        vec_push(*tracker->avoidable, wait);
    }
    tracker->avoidable->at[map_index(&tracker->avoidable_by_pod, pod)].duration += duration;
}

/* A time in which the filters gave a pod the same answer, up to now. */
struct period {
    usec since;
    usec busy;        /* how much of it the scheduler's responses explain */
    bool limited;     /* by the rate limit */
    bool is_overlong; /* if a node is feasible: back-off does not explain the rest */
};

static struct period period_since(const struct wait_tracker *tracker, struct period_start start, uint32_t pod)
{
    const struct settings *settings = &tracker->run->settings;
    usec length = tracker->now - start.time;
    int64_t responses = responses_of(tracker, pod) - start.responses;
    usec busy = MIN(length, responses * tracker->per_response);
    /* Such back-offs end together, and then every other pod may go first with a retry that no log shows. */
    usec silent_retries = tracker->waits_out_backoff ? tracker->waiting_pods * tracker->cycle : 0;
    return (struct period){
        .since = start.time,
        .busy = busy,
        /* The rate limit delays only a scheduler that has used up its burst. */
        .limited = 2 * busy > length && responses > (int64_t)settings->value[SET_SCHEDULER_BURST] / 2,
        .is_overlong = length - busy > tracker->longest_backoff + SECOND + silent_retries,
    };
}

/* The cause is shown at an instant just inside the period, after the change that began it. */
static struct reason seen_in(const struct wait_tracker *tracker, struct period period, struct reason reason)
{
    return (struct reason){ reason.cause, reason.detail, MIN(period.since + 1, tracker->now) };
}

/* The causes of a period, each with the time at which it ends. */
struct charges {
    struct {
        struct reason reason;
        usec until;
    } at[3];
    size_t len;
};

static struct charges only(const struct wait_tracker *tracker, struct reason reason)
{
    return (struct charges){ { { reason, tracker->now } }, 1 };
}

static struct charges while_feasible(const struct wait_tracker *tracker, struct period period,
                                     struct reason rest)
{
    struct reason busy = because(period.limited ? CAUSE_REQUEST_LIMIT : CAUSE_BEHIND);
    return (struct charges){ { { busy, period.since + period.busy },
                               { rest, tracker->now - tracker->cycle },
                               { because(CAUSE_SCHEDULING), tracker->now } },
                             3 };
}

static struct charges judge_period(struct wait_tracker *tracker, uint32_t pod)
{
    const struct tracked_pod *tracked = &tracker->pods[pod];
    const struct pod *state = cluster_pod(tracker->rebuilt.cluster, pod);
    struct period period = period_since(tracker, tracked->start, pod);
    if (!tracked->class)
        return only(tracker, because(state->shape->spec->gated ? CAUSE_GATED : CAUSE_UNOBSERVED));
    if (tracked->class->feasible_node == NONE)
        return only(tracker,
                    seen_in(tracker, period,
                            state->nominated != NONE ? because(CAUSE_VICTIMS) : tracked->class->reason));
    if (!period.is_overlong)
        return while_feasible(tracker, period, because(tracked->refused ? CAUSE_BACKOFF : CAUSE_BEHIND));
    if (is_unmodelled(tracker, pod))
        return while_feasible(tracker, period, seen_in(tracker, period, because(CAUSE_UNOBSERVED)));
    note_avoidable(tracker, pod, tracker->now - period.since);
    return while_feasible(tracker, period, seen_in(tracker, period, because(CAUSE_STALE_CACHE)));
}

/* Charge a pod that is in step for its class's earlier periods.  Its current period is then its own. */
static void take_out_of_step(struct wait_tracker *tracker, uint32_t pod)
{
    struct tracked_pod *tracked = &tracker->pods[pod];
    struct pod_class *class = tracked->class;
    if (!tracked->is_in_step)
        return;
    class_totals_settle(&class->totals, tracker->run, pod, tracked->refused, tracker->joint);
    tracked->is_in_step = false;
    tracked->start = class->start;
    vec_push(class->out_of_step, pod);
}

/* Charge the pod's current period to its causes, and begin a new period. */
static void account(struct wait_tracker *tracker, uint32_t pod)
{
    take_out_of_step(tracker, pod);
    struct charges charges = judge_period(tracker, pod);
    for (size_t i = 0; i < charges.len; i++)
        run_charge(tracker->run, pod, charges.at[i].reason, charges.at[i].until);
    tracker->pods[pod].start = (struct period_start){ tracker->now, responses_of(tracker, pod) };
}

/* Account for the current period of all the class's pods.  Whether an overlong period was avoidable differs
 * from pod to pod, and a run that keeps wait periods lists them for each pod. */
static void account_class(struct wait_tracker *tracker, struct pod_class *class)
{
    uint32_t first = class->pods.at[0];
    struct period period = period_since(tracker, class->start, first);
    bool is_feasible = class->feasible_node != NONE;
    if (tracker->run->keeps_wait_periods || class->is_nominated || (is_feasible && period.is_overlong)) {
        EACH (pod, class->pods)
            account(tracker, *pod);
    } else {
        struct charges charges = is_feasible ? while_feasible(tracker, period, because(CAUSE_BACKOFF))
                                             : only(tracker, seen_in(tracker, period, class->reason));
        for (size_t i = 0; i < charges.len; i++)
            class_totals_charge(&class->totals, charges.at[i].reason, charges.at[i].until);
        EACH (pod, class->out_of_step) {
            struct tracked_pod *tracked = &tracker->pods[*pod];
            if (tracked->class == class && !tracked->is_in_step) {
                account(tracker, *pod);
                tracked->is_in_step = true;
            }
        }
        class->out_of_step.len = 0;
    }
    class->totals.accounted_to = tracker->now;
    class->start = (struct period_start){ tracker->now, responses_of(tracker, first) };
}

static void probe(struct wait_tracker *tracker, struct pod_class *class, const struct change *change,
                  const struct object *node_before)
{
    const struct cluster *cluster = tracker->rebuilt.cluster;
    struct profile_ref profile_ref =
        rebuilt_cluster_profile(&tracker->rebuilt, cluster_pod(cluster, class->pods.at[0])->shape);
    uint32_t feasible_node;
    const struct refusal *refusal =
        framework_probe(profile_ref.framework, class->pods.at[0], profile_ref.profile_index, &feasible_node);
    struct reason reason = refusal ? framework_cause(profile_ref.framework, refusal) : class->reason;
    if (cluster->node_count == 0)
        reason = because(CAUSE_UNOBSERVED);
    if ((feasible_node == NONE) != (class->feasible_node == NONE) || reason.cause != class->reason.cause ||
        reason.detail != class->reason.detail) {
        account_class(tracker, class);
        class->opening = (struct avoidable_wait){
            .from = tracker->now, .node = feasible_node, .opening = *change, .node_before = node_before
        };
    }
    class->reason = reason;
    class->feasible_node = feasible_node;
    class->touches = cluster->touches;
    class->depends_on_other_nodes = framework_used_other_nodes(profile_ref.framework);
}

static void probe_all(struct wait_tracker *tracker, const struct change *change,
                      const struct object *node_before, const struct shape *moved)
{
    const struct cluster *cluster = tracker->rebuilt.cluster;
    for (size_t i = tracker->classes.len; i-- > 0;) {
        struct pod_class *class = tracker->classes.at[i];
        bool still_feasible =
            class->feasible_node != NONE && cluster->last_touch[class->feasible_node] <= class->touches;
        if (class->pods.len &&
            (!still_feasible || class->depends_on_other_nodes || (moved && moved->terms.len)))
            probe(tracker, class, change, node_before);
    }
}

static bool is_followed(const struct run *run, const struct timeline_entry *entry)
{
    return entry->received <= run->end && (!entry->event || entry->change.id < run->pods.len);
}

static int64_t spare_beside_nominees(const struct cluster *cluster, uint32_t resource, uint32_t node)
{
    int64_t spare = cluster_spare(cluster, resource, node);
    EACH (pod, cluster->nominated_pods[node])
        spare -= amount_of(cluster_pod(cluster, *pod)->shape->spec->requests->needs, resource);
    return spare;
}

static void find_least_spare(struct wait_tracker *tracker)
{
    struct cluster *cluster =
        cluster_create(tracker->run->catalog, tracker->trace->demand.pvcs.at, TOPOLOGY_COUNTS_NONE);
    int64_t *least = tracker->least_spare;
    index_vec touched = { 0 };
    uint64_t cursor = 0;
    least[RESOURCE_CPU] = least[RESOURCE_MEMORY] = INT64_MAX;
    EACH (entry, *tracker->entries) {
        if (!is_followed(tracker->run, entry))
            continue;
        cluster_apply(cluster, &entry->change);
        cluster_touched_since(cluster, &cursor, &touched);
        EACH (node, touched)
            for (uint32_t resource = 0; resource < ARRAY_LEN(tracker->least_spare) && cluster->nodes[*node];
                 resource++) {
                int64_t spare = spare_beside_nominees(cluster, resource, *node);
                least[resource] = MIN(least[resource], spare);
            }
    }
    tracker->knows_least_spare = true;
    vec_release(touched);
    cluster_destroy(cluster);
}

/* In a backlog nearly every Job has its own requests.  A need that no node ever lacks does not tell pods
 * apart. */
static uint64_t requests_key(struct wait_tracker *tracker, const struct profile *profile,
                             const struct requests *requests)
{
    if (!tracker->knows_least_spare && tracker->classes.len >= MANY_CLASSES)
        find_least_spare(tracker);
    if (!tracker->knows_least_spare || !profile_is_builtin(profile))
        return requests->id;
    uint64_t key = 0;
    EACH (need, requests->needs)
        if (need->resource >= ARRAY_LEN(tracker->least_spare) ||
            need->value > tracker->least_spare[need->resource])
            key = hash_mix(hash_mix(key, need->resource), (uint64_t)need->value);
    return key;
}

/* A nominated pod may use the room that is kept for it, so it is in a class of its own.  Labels differ from
 * Job to Job, so they separate classes only if some filter might read them. */
static uint64_t class_key(struct wait_tracker *tracker, uint32_t id)
{
    const struct pod *pod = cluster_pod(tracker->rebuilt.cluster, id);
    const struct pod_spec *spec = pod->shape->spec;
    if (pod->nominated != NONE)
        return ~(uint64_t)id;
    struct profile_ref profile_ref = rebuilt_cluster_profile(&tracker->rebuilt, pod->shape);
    uint32_t feasible_node;
    framework_probe(profile_ref.framework, id, profile_ref.profile_index, &feasible_node);
    if (tracker->has_anti_affinity || framework_used_other_nodes(profile_ref.framework))
        return pod->shape->id;
    return hash_mix(hash_mix(requests_key(tracker, profile_ref.profile, spec->requests),
                             key_pair(profile_ref.profile->name, spec->node_rules->id)),
                    key_pair(spec->scheduler, (uint32_t)pod->priority));
}

static void free_class(struct wait_tracker *tracker, struct pod_class *class)
{
    class_totals_close(&class->totals, tracker->joint);
    vec_release(class->out_of_step);
    vec_release(class->pods);
    free(class);
}

static void leave_class(struct wait_tracker *tracker, uint32_t pod)
{
    struct tracked_pod *tracked = &tracker->pods[pod];
    struct pod_class *class = tracked->class;
    account(tracker, pod);
    if (!class)
        return;
    tracker->pods[vec_last(class->pods)].slot = tracked->slot;
    vec_swap_out(class->pods, tracked->slot);
    tracker->waiting_pods--;
    tracked->class = NULL;
    if (class->pods.len)
        return;
    size_t index = 0;
    while (tracker->classes.at[index] != class)
        index++;
    vec_swap_out(tracker->classes, index);
    map_set(&tracker->classes_by_key, class->key, 0);
    free_class(tracker, class);
}

static void join_class(struct wait_tracker *tracker, const struct change *change)
{
    uint32_t pod = change->id;
    tracker->pods[pod].scheduler = tracker->run->pods.at[pod].shape->spec->scheduler;
    account(tracker, pod);
    const struct pod *state = cluster_pod(tracker->rebuilt.cluster, pod);
    if (state->shape->spec->gated || tracker->run->pods.at[pod].already_on_node)
        return;
    uint64_t key = class_key(tracker, pod);
    struct pod_class *class = map_pointer(&tracker->classes_by_key, key);
    bool is_new = !class;
    if (is_new) {
        class = NEW(struct pod_class, 1);
        *class = (struct pod_class){ .key = key,
                                     .start = tracker->pods[pod].start,
                                     .totals.accounted_to = tracker->now,
                                     .is_nominated = state->nominated != NONE,
                                     .feasible_node = NONE };
        vec_push(tracker->classes, class);
        map_set_pointer(&tracker->classes_by_key, key, class);
    }
    tracker->pods[pod].class = class;
    tracker->pods[pod].slot = (uint32_t) class->pods.len;
    vec_push(class->pods, pod);
    vec_push(class->out_of_step, pod);
    tracker->waiting_pods++;
    if (is_new)
        probe(tracker, class, change, NULL);
}

static bool is_waiting(const struct wait_tracker *tracker, uint32_t id)
{
    const struct cluster *cluster = tracker->rebuilt.cluster;
    return cluster_pod(cluster, id)->shape && cluster_pod(cluster, id)->node == NONE;
}

static void follow_pod(struct wait_tracker *tracker, const struct timeline_entry *entry)
{
    const struct change *change = &entry->change;
    uint32_t id = change->id;
    bool was_waiting = is_waiting(tracker, id);
    bool regroups = !was_waiting || change->type != CHANGE_POD_NOMINATED ||
                    change->node != cluster_pod(tracker->rebuilt.cluster, id)->nominated;
    if (entry->event->type == POD_REFUSED) {
        if (!tracker->pods[id].refused)
            take_out_of_step(tracker, id);
        tracker->pods[id].refused = true;
        const char *message = catalog_text(&tracker->trace->catalog, entry->event->write->message);
        /* A node can be at its attach limit by a CSINode or by attachments that the input lacks. */
        if (*message)
            tracker->pods[id].unmodelled =
                !message_is_modelled(message) || strstr(message, volume_limits_plugin.reasons[0]);
    }
    if (was_waiting && regroups)
        leave_class(tracker, id);
    rebuilt_cluster_apply(&tracker->rebuilt, change);
    if (is_waiting(tracker, id) && regroups)
        join_class(tracker, change);
    if (timeline_entry_is_decision(entry))
        map_add(&tracker->responses, tracker->run->pods.at[id].shape->spec->scheduler, 1);
}

static void follow(struct wait_tracker *tracker, const struct timeline_entry *entry)
{
    const struct change *change = &entry->change;
    const struct cluster *cluster = tracker->rebuilt.cluster;
    uint64_t revision = cluster->revision;
    const struct object *node_before = change->type == CHANGE_PUT && change->object->kind == KIND_NODE
                                           ? cluster->nodes[change->object->id]
                                           : NULL;
    tracker->now = MAX(tracker->now, entry->received);
    if (entry->event)
        follow_pod(tracker, entry);
    else
        rebuilt_cluster_apply(&tracker->rebuilt, change);
    if (cluster->revision != revision && change->type != CHANGE_POD_STARTED)
        probe_all(tracker, change, node_before,
                  entry->event ? tracker->run->pods.at[change->id].shape : NULL);
}

void account_recorded_waits(const struct policy *policy, struct run *run, const timeline *entries,
                            struct joint_waits *joint, avoidable_waits *avoidable)
{
    const struct settings *settings = &run->settings;
    struct wait_tracker tracker = {
        .run = run,
        .trace = run->trace,
        .entries = entries,
        .cycle = setting_duration(settings, SET_CYCLE),
        .per_response =
            MAX((usec)((double)SECOND / settings->value[SET_SCHEDULER_QPS]),
                setting_duration(settings, SET_CYCLE) + setting_duration(settings, SET_API_LATENCY)),
        .longest_backoff = policy->schedulers.at[0]->longest_backoff,
        .waits_out_backoff = !release_has(policy->schedulers.at[0]->release, FEATURE_POP_FROM_BACKOFF),
        /* A snapshot does not show what blocked a pod before it was taken. */
        .now = run->trace->snapshot,
        .pods = NEW(struct tracked_pod, run->pods.len),
        .joint = joint,
        .avoidable = avoidable,
    };
    EACH (shape, run->catalog->shapes)
        EACH (term, (*shape)->terms)
            tracker.has_anti_affinity |= term->kind == TERM_FORBIDDEN;
    rebuilt_cluster_init(&tracker.rebuilt, policy, run->catalog, run->trace->demand.pvcs.at, DECIDE_FAST);
    rebuilt_cluster_report_to(&tracker.rebuilt, run);
    EACH (entry, *entries)
        if (is_followed(run, entry))
            follow(&tracker, entry);
    tracker.now = run->end;
    for (uint32_t pod = 0; pod < run->pods.len; pod++) {
        if (is_waiting(&tracker, pod))
            leave_class(&tracker, pod);
        /* The remaining time is the binding request itself, unless the input never shows the pod's spec. */
        run_charge(run, pod, because(run->pods.at[pod].shape ? CAUSE_SCHEDULING : CAUSE_UNOBSERVED), NEVER);
    }
    rebuilt_cluster_release(&tracker.rebuilt);
    vec_release(tracker.classes);
    map_release(&tracker.classes_by_key);
    map_release(&tracker.responses);
    map_release(&tracker.avoidable_by_pod);
    free(tracker.pods);
}
