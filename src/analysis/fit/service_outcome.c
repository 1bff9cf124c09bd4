/* service_outcome.c - whether a rollout completes, as `kubectl rollout status` would tell */
#include "analysis/fit/outcomes.h"

#define DEFAULT_PROGRESS_DEADLINE (600 * SECOND)

/* A change in a service's counts of pods. */
struct rollout_event {
    usec time;
    int available, updated, outdated; /* `updated` counts the available pods of the wanted template */
    bool is_progress;
};

typedef VEC(struct rollout_event) rollout_events;

struct rollout {
    struct fit_item *item;
    const struct change_replay *replay;
    const struct workload *workload;
    const struct workload_spec *spec;
    bool is_held;
    rollout_events events;
    usec last_preemption; /* of one of its pods, or 0 */
    int64_t pods_before;
    /* At the end: */
    int64_t outdated, held_back, unplaced, unready, found_unready;
};

static bool has_wanted_template(const struct rollout *rollout, const struct rollout_state *state)
{
    bool is_below_partition = rollout->workload->kind == KIND_STATEFUL_SET &&
                              (int64_t)state->place - rollout->spec->first_ordinal < rollout->spec->partition;
    return state->revision == rollout->item->step->workload.revision ||
           rollout->workload->kind == KIND_REPLICA_SET || is_below_partition;
}

/* The controller counts minReadySeconds from the time in the pod's condition, which is in whole seconds. */
static usec available_at(const struct rollout *rollout, const struct run_pod *pod)
{
    usec origin = rollout->replay->trace->origin;
    if (pod->ready == NEVER || pod->already_on_node)
        return pod->ready;
    return MAX(pod->ready, round_down(origin + pod->ready, SECOND) - origin + rollout->spec->min_ready);
}

static void add_events(struct rollout *rollout, const struct run_pod *pod, bool is_updated)
{
    usec leaves = MIN(pod->stopping, pod->ended);
    usec available = available_at(rollout, pod);
    bool serves = available < leaves;
    vec_push(rollout->events, (struct rollout_event){ pod->created, 0, 0, !is_updated, is_updated });
    if (serves && available > pod->ready)
        vec_push(rollout->events, (struct rollout_event){ .time = pod->ready, .is_progress = true });
    if (serves)
        vec_push(rollout->events, (struct rollout_event){ available, 1, is_updated, 0, true });
    if (leaves != NEVER)
        vec_push(rollout->events, (struct rollout_event){ leaves, -serves, -(serves && is_updated),
                                                          -!is_updated, !is_updated });
}

static void count_pod(struct rollout *rollout, uint32_t id)
{
    struct fit_item *item = rollout->item;
    const struct run_pod *pod = &rollout->replay->run->pods.at[id];
    const struct rollout_state *state = &rollout->replay->final_states.at[id];
    bool is_wanted = has_wanted_template(rollout, state);
    add_events(rollout, pod, is_wanted || rollout->is_held);
    item->replaced += !is_wanted && pod->created < item->from && pod->stopping >= item->from &&
                      pod->removal == REMOVAL_CONTROLLER;
    bool existed = pod->created < item->from && MIN(pod->stopping, pod->ended) >= item->from;
    rollout->pods_before += existed;
    item->had_placed += existed && pod->scheduled < item->from;
    if (pod->removal == REMOVAL_PREEMPTION)
        rollout->last_preemption = MAX(rollout->last_preemption, pod->stopping);
    if (!run_pod_is_active(pod))
        return;
    rollout->held_back += !is_wanted && rollout->is_held;
    if (!is_wanted && !rollout->is_held) {
        rollout->outdated++;
        return;
    }
    item->placed += pod->scheduled != NEVER;
    rollout->unplaced += pod->scheduled == NEVER;
    if (pod->scheduled != NEVER && !state->available)
        ++*(pod->already_on_node ? &rollout->found_unready : &rollout->unready);
}

/* A DaemonSet wants a pod on each node that has one, and those that a quota refuses. */
static int64_t daemons_wanted(const struct rollout *rollout, const struct run_gang_wait *refused)
{
    struct map nodes = { 0 };
    EACH (id, rollout->item->run_pods)
        if (rollout->replay->run->pods.at[*id].ended == NEVER)
            map_set(&nodes, rollout->replay->final_states.at[*id].place, 1);
    bool surges = rollout->outdated && rollout->spec->max_surge.value;
    int64_t wanted = (int64_t)nodes.count + (refused && !surges ? refused->pods : 0);
    map_release(&nodes);
    return wanted;
}

static int by_time(const void *left, const void *right)
{
    const struct rollout_event *a = left;
    const struct rollout_event *b = right;
    return COMPARE(a->time, b->time);
}

/* Follow the rollout until it is complete and loses no more pods to preemption, and return whether it ever
 * is. */
static bool follow_events(struct rollout *rollout)
{
    struct fit_item *item = rollout->item;
    struct rollout_event sum = { .time = item->from }; /* its time is that of the last progress */
    vec_push(rollout->events, (struct rollout_event){ .time = item->from });
    vec_sort(rollout->events, by_time);
    item->lowest_ready = INT32_MAX;
    EACH (event, rollout->events) {
        sum.available += event->available;
        sum.updated += event->updated;
        sum.outdated += event->outdated;
        if (event->is_progress && event->time - sum.time > item->longest_wait) {
            item->longest_wait = event->time - sum.time;
            item->stuck_at = sum.time + item->longest_wait / 2;
        }
        sum.time = event->is_progress ? MAX(sum.time, event->time) : sum.time;
        if (event->time < item->from || (event < &vec_last(rollout->events) && event[1].time == event->time))
            continue;
        item->lowest_ready = MIN(item->lowest_ready, sum.available);
        item->took = event->time - item->from;
        if (sum.updated >= item->pods && sum.outdated == 0 && event->time >= rollout->last_preemption)
            return true;
    }
    return false;
}

/* Only a Deployment has one, and it does not apply to scaling. */
static usec progress_deadline(const struct rollout *rollout)
{
    const struct fit_item *item = rollout->item;
    if (!item->applied || item->applied->write->kind != KIND_DEPLOYMENT || item->effect == APPLY_CONFIGURED)
        return NEVER;
    json_t *body =
        json_loads(catalog_text(&rollout->replay->trace->catalog, item->applied->write->body), 0, NULL);
    const json_t *stated = json_object_get(json_object_get(body, "spec"), "progressDeadlineSeconds");
    usec deadline =
        stated ? MAX(0, MIN(json_integer_value(stated), INT32_MAX)) * SECOND : DEFAULT_PROGRESS_DEADLINE;
    json_decref(body);
    return deadline;
}

static enum item_outcome outcome_of(const struct rollout *rollout, bool was_complete, bool is_refused)
{
    const struct fit_item *item = rollout->item;
    if (rollout->unplaced || is_refused)
        return ITEM_LACKS_ROOM;
    if (rollout->held_back || (rollout->spec->paused && item->pods > item->placed))
        return ITEM_HELD_BACK;
    if (rollout->found_unready && !rollout->unready && !rollout->outdated)
        return ITEM_ALREADY_UNREADY;
    if (was_complete)
        return item->longest_wait > item->deadline ? ITEM_PAST_DEADLINE : ITEM_COMPLETES;
    return rollout->unready || rollout->found_unready ? ITEM_NEVER_READY : ITEM_OLD_PODS_STAY;
}

void service_judge(struct fit_item *item, const struct change_replay *replay)
{
    const struct workload_spec *spec = item->step->workload.spec;
    const struct run_gang_wait *wait = gang_wait_at(replay->run, &item->gangs, replay->run->end);
    struct rollout rollout = { .item = item,
                               .replay = replay,
                               .workload = &replay->trace->demand.workloads.at[item->workloads.at[0]],
                               .spec = spec,
                               .is_held = spec->paused || spec->strategy == UPDATE_ON_DELETE };
    EACH (pod, item->run_pods)
        count_pod(&rollout, *pod);
    if (rollout.workload->kind == KIND_DAEMON_SET) {
        item->had = rollout.pods_before;
        item->pods = daemons_wanted(&rollout, wait);
    }
    item->deadline = progress_deadline(&rollout);
    bool was_complete = follow_events(&rollout);
    item->outcome = outcome_of(&rollout, was_complete, wait && wait->held);
    if (item->outcome == ITEM_LACKS_ROOM)
        item->stuck_at = replay->run->end;
    vec_release(rollout.events);
}
