/* waits.c - the causes of recorded waits, and which of them were avoidable
 *
 * A log does not say why a pod waited, so the filters are asked after every change.  While no node can take
 * the pod, their refusal is the cause.  While one can, the time goes first to the requests that its scheduler
 * made meanwhile, then to back-off; a stretch that outlasts both was avoidable. */
#include "base/hash.h"
#include "policy/kube/framework/message.h"
#include "policy/recorded/rebuilt_cluster.h"
#include "policy/recorded/recorded.h"

/* Waiting pods that the filters cannot tell apart. */
struct crowd {
    uint64_t key;
    index_vec pods;
    struct reason reason; /* while there is no room */
    uint32_t room;        /* a node that can take them, or NONE */
    uint64_t touches;     /* of the cluster, when that was found */
    bool looks_afar;
    struct avoidable_wait opening; /* how the room came to be */
};

struct watched {
    struct crowd *crowd; /* NULL unless it is waiting and ungated */
    uint32_t slot;
    usec since;      /* when it came to be as it is */
    int64_t answers; /* of its scheduler, then */
    bool refused, unmodelled;
};

struct watch {
    struct run *run;
    const struct trace *trace;
    struct rebuilt_cluster rebuilt;
    usec now, per_answer, longest_backoff;
    struct watched *pods;
    bool has_anti_affinity; /* anywhere in the trace */
    struct map crowds_by_key;
    VEC(struct crowd *) crowds;
    struct map answers; /* by scheduler name */
    avoidable_waits *avoidable;
    struct map avoidable_by_pod;
};

static int64_t answers_of(const struct watch *watch, uint32_t pod)
{
    return map_get(&watch->answers, watch->run->pods.at[pod].shape->spec->scheduler);
}

static bool is_unmodelled(const struct watch *watch, uint32_t id)
{
    const struct recorded_pod *pod = &watch->trace->history.pods.at[id];
    const struct catalog *catalog = &watch->trace->catalog;
    const char *labels = catalog_text(catalog, pod->shape->labels->text);
    const char *annotations = catalog_text(catalog, pod->first->pod_annotations);
    bool in_gang =
        strstr(labels, "pod-group") || strstr(annotations, "group-name") || strstr(annotations, "task-group");
    bool guessed_volume = false;
    EACH (pvc, pod->shape->pvcs)
        guessed_volume |= !watch->trace->demand.pvcs.at[*pvc].nodes;
    return pod->source == SOURCE_MANIFEST || watch->trace->lacks_older_pods || in_gang || guessed_volume ||
           pod->shape->spec->unmodelled || watch->pods[id].unmodelled || watch->rebuilt.policy->notes.len;
}

static void note_avoidable(struct watch *watch, uint32_t pod, usec duration)
{
    const struct watched *watched = &watch->pods[pod];
    if (!watch->avoidable)
        return;
    if (map_index(&watch->avoidable_by_pod, pod) == NONE) {
        struct avoidable_wait wait = watched->crowd->opening;
        if (wait.from < watched->since)
            wait = (struct avoidable_wait){ .from = watched->since,
                                            .node = watched->crowd->room,
                                            .opening.type = CHANGE_POD_CREATED };
        wait.pod = pod;
        map_set_index(&watch->avoidable_by_pod, pod, watch->avoidable->len);
        vec_push(*watch->avoidable, wait);
    }
    watch->avoidable->at[map_index(&watch->avoidable_by_pod, pod)].duration += duration;
}

/* Just inside the stretch, so that the change with which it began has been made. */
static usec seen_at(const struct watch *watch, const struct watched *watched)
{
    return MIN(watched->since + 1, watch->now);
}

static void account_for_room(struct watch *watch, uint32_t pod)
{
    const struct watched *watched = &watch->pods[pod];
    usec stretch = watch->now - watched->since;
    usec busy = MIN(stretch, (answers_of(watch, pod) - watched->answers) * watch->per_answer);
    usec cycle = setting_duration(&watch->run->settings, SET_CYCLE);
    struct reason rest = because(watched->refused ? CAUSE_BACKOFF : CAUSE_BEHIND);
    if (stretch - busy > watch->longest_backoff + SECOND) {
        bool unmodelled = is_unmodelled(watch, pod);
        rest = (struct reason){ unmodelled ? CAUSE_UNOBSERVED : CAUSE_STALE_CACHE, NULL,
                                seen_at(watch, watched) };
        if (!unmodelled)
            note_avoidable(watch, pod, stretch);
    }
    /* Only a scheduler that has used up its burst is held back by its limit. */
    bool limited = 2 * busy > stretch && answers_of(watch, pod) - watched->answers >
                                             (int64_t)watch->run->settings.value[SET_SCHEDULER_BURST] / 2;
    run_charge(watch->run, pod, because(limited ? CAUSE_REQUEST_LIMIT : CAUSE_BEHIND), watched->since + busy);
    run_charge(watch->run, pod, rest, watch->now - cycle);
    run_charge(watch->run, pod, because(CAUSE_SCHEDULING), watch->now);
}

/* Close the stretch that a pod is in, and begin another. */
static void account(struct watch *watch, uint32_t pod)
{
    struct watched *watched = &watch->pods[pod];
    const struct pod *state = &watch->rebuilt.cluster->pods.at[pod];
    if (!watched->crowd)
        run_charge(watch->run, pod, because(state->shape->spec->gated ? CAUSE_GATED : CAUSE_UNOBSERVED),
                   watch->now);
    else if (watched->crowd->room != NONE)
        account_for_room(watch, pod);
    else if (state->nominated != NONE)
        run_charge(watch->run, pod, (struct reason){ CAUSE_VICTIMS, NULL, seen_at(watch, watched) },
                   watch->now);
    else
        run_charge(watch->run, pod,
                   (struct reason){ watched->crowd->reason.cause, watched->crowd->reason.detail,
                                    seen_at(watch, watched) },
                   watch->now);
    watched->since = watch->now;
    watched->answers = answers_of(watch, pod);
}

static void probe(struct watch *watch, struct crowd *crowd, const struct change *change,
                  const struct object *node_before)
{
    const struct cluster *cluster = watch->rebuilt.cluster;
    struct profile_ref profile_ref =
        rebuilt_cluster_profile(&watch->rebuilt, cluster->pods.at[crowd->pods.at[0]].shape);
    uint32_t room;
    const struct refusal *refusal =
        framework_probe(profile_ref.framework, crowd->pods.at[0], profile_ref.profile_index, &room);
    struct reason reason = refusal ? framework_cause(profile_ref.framework, refusal) : crowd->reason;
    if (cluster->node_count == 0)
        reason = because(CAUSE_UNOBSERVED);
    if ((room == NONE) != (crowd->room == NONE) || reason.cause != crowd->reason.cause ||
        reason.detail != crowd->reason.detail) {
        EACH (pod, crowd->pods)
            account(watch, *pod);
        crowd->opening = (struct avoidable_wait){
            .from = watch->now, .node = room, .opening = *change, .node_before = node_before
        };
    }
    crowd->reason = reason;
    crowd->room = room;
    crowd->touches = cluster->touches;
    crowd->looks_afar = framework_looked_afar(profile_ref.framework);
}

static void probe_all(struct watch *watch, const struct change *change, const struct object *node_before,
                      const struct shape *moved)
{
    const struct cluster *cluster = watch->rebuilt.cluster;
    for (size_t i = watch->crowds.len; i-- > 0;) {
        struct crowd *crowd = watch->crowds.at[i];
        bool room_holds = crowd->room != NONE && cluster->last_touch[crowd->room] <= crowd->touches;
        if (crowd->pods.len && (!room_holds || crowd->looks_afar || (moved && moved->terms.len)))
            probe(watch, crowd, change, node_before);
    }
}

/* A nominated pod may use the room that it holds, so it is a crowd of its own.  Labels, which differ from Job
 * to Job, divide crowds only where some filter might read them. */
static uint64_t crowd_key(struct watch *watch, uint32_t id)
{
    const struct pod *pod = &watch->rebuilt.cluster->pods.at[id];
    const struct pod_spec *spec = pod->shape->spec;
    if (pod->nominated != NONE)
        return ~(uint64_t)id;
    struct profile_ref profile_ref = rebuilt_cluster_profile(&watch->rebuilt, pod->shape);
    uint32_t room;
    framework_probe(profile_ref.framework, id, profile_ref.profile_index, &room);
    if (watch->has_anti_affinity || framework_looked_afar(profile_ref.framework))
        return pod->shape->id;
    return hash_mix(hash_mix(profile_ref.profile->name, key_pair(spec->requests->id, spec->node_rules->id)),
                    key_pair(spec->scheduler, (uint32_t)pod->priority));
}

static void free_crowd(struct crowd *crowd)
{
    vec_release(crowd->pods);
    free(crowd);
}

static void leave(struct watch *watch, uint32_t pod)
{
    struct watched *watched = &watch->pods[pod];
    struct crowd *crowd = watched->crowd;
    account(watch, pod);
    if (!crowd)
        return;
    watch->pods[vec_last(crowd->pods)].slot = watched->slot;
    vec_swap_out(crowd->pods, watched->slot);
    watched->crowd = NULL;
    if (crowd->pods.len)
        return;
    size_t index = 0;
    while (watch->crowds.at[index] != crowd)
        index++;
    vec_swap_out(watch->crowds, index);
    map_set(&watch->crowds_by_key, crowd->key, 0);
    free_crowd(crowd);
}

static void join(struct watch *watch, const struct change *change)
{
    uint32_t pod = change->id;
    account(watch, pod);
    if (watch->rebuilt.cluster->pods.at[pod].shape->spec->gated || watch->run->pods.at[pod].in_place)
        return;
    uint64_t key = crowd_key(watch, pod);
    struct crowd *crowd = map_pointer(&watch->crowds_by_key, key);
    bool is_new = !crowd;
    if (is_new) {
        crowd = NEW(struct crowd, 1);
        *crowd = (struct crowd){ .key = key, .room = NONE };
        vec_push(watch->crowds, crowd);
        map_set_pointer(&watch->crowds_by_key, key, crowd);
    }
    watch->pods[pod].crowd = crowd;
    watch->pods[pod].slot = (uint32_t)crowd->pods.len;
    vec_push(crowd->pods, pod);
    if (is_new)
        probe(watch, crowd, change, NULL);
}

static bool is_waiting(const struct watch *watch, uint32_t id)
{
    const struct cluster *cluster = watch->rebuilt.cluster;
    return id < cluster->pods.len && cluster->pods.at[id].shape && cluster->pods.at[id].node == NONE;
}

static void follow_pod(struct watch *watch, const struct moment *moment)
{
    const struct change *change = &moment->change;
    uint32_t id = change->id;
    bool was_waiting = is_waiting(watch, id);
    bool regroups = !was_waiting || change->type != CHANGE_POD_NOMINATED ||
                    change->node != watch->rebuilt.cluster->pods.at[id].nominated;
    if (moment->event->type == POD_REFUSED) {
        watch->pods[id].refused = true;
        if (moment->event->write->message)
            watch->pods[id].unmodelled =
                !message_is_modelled(catalog_text(&watch->trace->catalog, moment->event->write->message));
    }
    if (was_waiting && regroups)
        leave(watch, id);
    rebuilt_cluster_apply(&watch->rebuilt, change);
    if (is_waiting(watch, id) && regroups)
        join(watch, change);
    if (moment_is_answer(moment))
        map_add(&watch->answers, watch->run->pods.at[id].shape->spec->scheduler, 1);
}

static void follow(struct watch *watch, const struct moment *moment)
{
    const struct change *change = &moment->change;
    const struct cluster *cluster = watch->rebuilt.cluster;
    uint64_t revision = cluster->revision;
    const struct object *node_before = change->type == CHANGE_PUT && change->object->kind == KIND_NODE
                                           ? cluster->nodes[change->object->id]
                                           : NULL;
    watch->now = MAX(watch->now, moment->received);
    if (moment->event)
        follow_pod(watch, moment);
    else
        rebuilt_cluster_apply(&watch->rebuilt, change);
    if (cluster->revision != revision && change->type != CHANGE_POD_STARTED)
        probe_all(watch, change, node_before, moment->event ? watch->run->pods.at[change->id].shape : NULL);
}

void account_recorded_waits(const struct policy *policy, struct run *run, const timeline *moments,
                            avoidable_waits *avoidable)
{
    const struct settings *settings = &run->settings;
    struct watch watch = {
        .run = run,
        .trace = run->trace,
        .per_answer =
            MAX((usec)((double)SECOND / settings->value[SET_SCHEDULER_QPS]),
                setting_duration(settings, SET_CYCLE) + setting_duration(settings, SET_API_LATENCY)),
        .longest_backoff = policy->schedulers.at[0]->longest_backoff,
        .now = run->trace->snapshot, /* an inventory alone does not show what was in a pod's way */
        .pods = NEW(struct watched, run->pods.len),
        .avoidable = avoidable,
    };
    EACH (shape, run->catalog->shapes)
        EACH (term, (*shape)->terms)
            watch.has_anti_affinity |= term->kind == TERM_FORBIDDEN;
    rebuilt_cluster_init(&watch.rebuilt, policy, run->catalog, run->trace->demand.pvcs.at, DECIDE_FAST);
    rebuilt_cluster_report_to(&watch.rebuilt, run);
    EACH (moment, *moments)
        if (moment->received <= run->end && (!moment->event || moment->change.id < run->pods.len))
            follow(&watch, moment);
    watch.now = run->end;
    for (uint32_t pod = 0; pod < run->pods.len; pod++) {
        if (is_waiting(&watch, pod))
            leave(&watch, pod);
        /* What remains is the binding request itself, unless the pod's spec was never seen. */
        run_charge(run, pod, because(run->pods.at[pod].shape ? CAUSE_SCHEDULING : CAUSE_UNOBSERVED), NEVER);
    }
    rebuilt_cluster_release(&watch.rebuilt);
    vec_release(watch.crowds);
    map_release(&watch.crowds_by_key);
    map_release(&watch.answers);
    map_release(&watch.avoidable_by_pod);
    free(watch.pods);
}
