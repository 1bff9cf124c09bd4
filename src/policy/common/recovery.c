#include "policy/common/recovery.h"

#include "base/hash.h"
#include "engine/actions.h"
#include "policy/common/recovery_causes.h"
#include "run/replica_changes.h"

/* A replacement that waited less than this needs no explanation. */
#define NOTABLE_WAIT (5 * SECOND)

struct followed {
    struct recovery recovery;
    uint32_t workload; /* or NONE */
    bool is_service, job_succeeded;
    usec since;
    usec last_loss; /* when the last of its lost pods stopped; NEVER if one never did */
    struct telling_pods pods;
    usec longest_wait;

    /* For a job. */
    int32_t running_at_end, succeeded, pending;
    usec last_restart;

    /* For a service, as its changes are applied. */
    int32_t ready;
    usec short_since;
};

struct following {
    struct engine *engine;
    const struct run *run;
    const struct node_loss *loss;
    VEC(struct followed) all;
    struct map indices; /* by workload, or by pod for one without an owner: see key_of */
    struct map moves;   /* by pod: how often it and the pods that it replaces were evicted */
};

static uint64_t key_of(const struct run *run, const struct run_pod *pod)
{
    return pod->workload != NONE ? pod->workload : key_pair(1, (uint32_t)(pod - run->pods.at));
}

static usec stop_time(const struct run_pod *pod)
{
    return MIN(pod->stopping, pod->ended);
}

static bool is_evicted_since(const struct run_pod *pod, usec time)
{
    return pod->stopping != NEVER && pod->stopping >= time && removal_is_eviction(pod->removal);
}

static bool is_preempted_since(const struct run_pod *pod, usec time)
{
    return is_evicted_since(pod, time) &&
           (pod->removal == REMOVAL_PREEMPTION || pod->removal == REMOVAL_RECLAIM);
}

static bool is_lost_with_node(const struct node_loss *loss, const struct run_pod *pod)
{
    bool is_hit = is_evicted_since(pod, loss->time) || (loss->is_outage && stop_time(pod) > loss->time);
    return is_hit && pod->node != NONE && map_get(loss->nodes, pod->node);
}

static struct followed followed_for(const struct following *following, const struct run_pod *pod)
{
    const struct run *run = following->run;
    const struct workload *owner =
        pod->workload == NONE ? NULL : &run->trace->demand.workloads.at[pod->workload];
    return (struct followed){
        .recovery = { .kind = owner ? owner->kind_name : 0,
                      .namespace = pod->namespace,
                      .name = owner ? owner->name : pod->name },
        .workload = pod->workload,
        .is_service = owner && !owner->batch,
        .since = following->loss->is_outage ? following->loss->time : NEVER,
        .pods = { (uint32_t)(pod - run->pods.at), NONE, NONE, NONE, false },
        .short_since = NEVER,
    };
}

static void find_workloads(struct following *following)
{
    const struct run *run = following->run;
    EACH (pod, run->pods) {
        bool with_node = is_lost_with_node(following->loss, pod);
        bool lost = with_node || is_preempted_since(pod, following->loss->time);
        if ((!lost && !is_evicted_since(pod, following->loss->time)) ||
            engine_stays_on_node(following->engine, (uint32_t)(pod - run->pods.at)))
            continue;
        if (map_index(&following->indices, key_of(run, pod)) == NONE) {
            map_set_index(&following->indices, key_of(run, pod), following->all.len);
            vec_push(following->all, followed_for(following, pod));
        }
        struct followed *followed =
            vec_address(following->all, map_index(&following->indices, key_of(run, pod)));
        followed->since = MIN(followed->since, pod->stopping);
        followed->last_loss = lost ? MAX(followed->last_loss, stop_time(pod)) : followed->last_loss;
        followed->recovery.lost_pods += lost;
        followed->recovery.was_on_nodes |= with_node;
        followed->recovery.was_preempted |= is_preempted_since(pod, following->loss->time);
    }
}

static bool follows_later_eviction(const struct run *run, const struct followed *followed,
                                   const struct run_pod *pod)
{
    return pod->extras->replaces != NONE &&
           stop_time(&run->pods.at[pod->extras->replaces]) > followed->last_loss;
}

static void find_telling_pods(const struct following *following, struct followed *followed, uint32_t id)
{
    const struct run_pod *pod = &following->run->pods.at[id];
    bool is_active = stop_time(pod) == NEVER;
    usec wait = pod->scheduled == NEVER ? NEVER : pod->scheduled - pod->created;
    if ((is_active || wait != NEVER) && wait >= MAX(NOTABLE_WAIT, followed->longest_wait) &&
        (wait == NEVER ||
         (pod->created >= followed->since && !follows_later_eviction(following->run, followed, pod)))) {
        followed->longest_wait = wait;
        followed->pods.pending = id;
    }
    if (pod->on_silent_node)
        followed->pods.on_silent_node = id;
    else if (is_active && pod->node != NONE && !engine_pod_is_ready(following->engine, id))
        followed->pods.unready = id;
}

static void count_job_pod(const struct run *run, struct followed *followed, const struct run_pod *pod)
{
    bool was_running = pod->started <= followed->since &&
                       (stop_time(pod) > followed->since || is_evicted_since(pod, followed->since));
    followed->recovery.ready_before += was_running;
    followed->running_at_end += pod->started != NEVER && stop_time(pod) == NEVER && !pod->on_silent_node;
    followed->succeeded += pod->outcome == OUTCOME_SUCCEEDED && pod->ended > followed->since;
    followed->pending += pod->outcome == OUTCOME_PENDING;
    if (pod->extras->replaces != NONE && pod->started != NEVER && !follows_later_eviction(run, followed, pod))
        followed->last_restart = MAX(followed->last_restart, pod->started);
}

static bool was_just_moved(const struct run_pod *pod, usec time)
{
    return pod->ready != NEVER && pod->stopping < time && pod->stopping >= time - SECOND &&
           (pod->removal == REMOVAL_EVICTION || pod->removal == REMOVAL_DRAIN);
}

/* A snapshot's nodes are lost after its one second.  A pod that a descheduler moves in that second still
 * counts as ready before the loss, once. */
static void count_moving_pod(const struct run *run, struct followed *followed, const struct run_pod *pod)
{
    followed->recovery.ready_before += was_just_moved(pod, followed->since);
    followed->recovery.ready_before -= pod->extras->replaces != NONE && pod->ready <= followed->since &&
                                       was_just_moved(&run->pods.at[pod->extras->replaces], followed->since);
}

static void follow_pods(struct following *following)
{
    const struct run *run = following->run;
    for (uint32_t id = 0; id < run->pods.len; id++) {
        const struct run_pod *pod = &run->pods.at[id];
        uint32_t index = map_index(&following->indices, key_of(run, pod));
        if (index == NONE)
            continue;
        struct followed *followed = vec_address(following->all, index);
        bool moved = is_evicted_since(pod, following->loss->time) && pod->node != NONE;
        int64_t moves = map_get(&following->moves, pod->extras->replaces) + moved;
        map_set(&following->moves, id, moves);
        followed->recovery.moved_again += moved && moves == 2;
        find_telling_pods(following, followed, id);
        if (!followed->is_service)
            count_job_pod(run, followed, pod);
        else if (following->loss->is_outage)
            count_moving_pod(run, followed, pod);
    }
    EACH (job, run->jobs) {
        uint32_t workload = (uint32_t)(job->workload - run->trace->demand.workloads.at);
        uint32_t index = map_index(&following->indices, workload);
        if (index == NONE || (job->finished == NEVER && !engine_job_is_decided(following->engine, workload)))
            continue;
        vec_address(following->all, index)->pods.job_failed = job->failed;
        vec_address(following->all, index)->job_succeeded = !job->failed && job->workload->modelled;
    }
}

/* Pods that have succeeded make up for lost ones, unless the job still waits for pods. */
static void conclude_job(struct followed *followed, usec end)
{
    struct recovery *recovery = &followed->recovery;
    int32_t fewer = MAX(0, recovery->ready_before - followed->running_at_end);
    int32_t lacking = MAX(fewer - followed->succeeded, MIN(fewer, followed->pending));
    if (followed->job_succeeded || followed->pods.job_failed)
        lacking = followed->pods.job_failed ? MAX(lacking, MIN(1, fewer)) : 0;
    recovery->desired = recovery->ready_before;
    recovery->ready_at_end = recovery->ready_before - lacking;
    recovery->lowest_ready =
        MAX(0, recovery->ready_before - MAX(lacking, recovery->lost_pods - recovery->moved_again));
    recovery->recovered = lacking ? NEVER : MAX(followed->since, followed->last_restart);
    recovery->time_short = MIN(recovery->recovered, end) - followed->since;
}

static bool is_before_loss(const struct followed *followed, const struct replica_change *change)
{
    return change->time < followed->since || (change->time == followed->since && !change->by_eviction);
}

/* Call this once all of an instant's changes have been applied.  A dip that begins after the workload has got
 * over its last lost pod has another cause, such as a scale-down, and counts only if it lasts to the end. */
static void check_service(struct followed *followed, usec now)
{
    struct recovery *recovery = &followed->recovery;
    bool is_short = followed->ready < MIN(recovery->ready_before, recovery->desired);
    bool is_from_loss = MIN(followed->short_since, now) <= followed->last_loss;
    if ((is_short && is_from_loss) || now == followed->since)
        recovery->lowest_ready = MIN(recovery->lowest_ready, followed->ready);
    if (!is_short && followed->short_since != NEVER && is_from_loss) {
        recovery->time_short += now - followed->short_since;
        recovery->recovered = now;
    }
    followed->short_since = is_short ? MIN(followed->short_since, now) : NEVER;
}

static void follow_services(struct following *following)
{
    replica_changes changes = replica_changes_of(following->run, &following->indices);
    /* An empty change has each service checked at the loss, as it may be short already. */
    EACH (followed, following->all)
        if (followed->is_service)
            vec_push(changes,
                     (struct replica_change){ .time = followed->since, .workload = followed->workload });
    vec_sort(changes, replica_changes_in_order);
    EACH (change, changes) {
        struct followed *followed =
            vec_address(following->all, map_index(&following->indices, change->workload));
        followed->recovery.ready_before += is_before_loss(followed, change) ? change->ready : 0;
        followed->recovery.lowest_ready = followed->recovery.ready_before;
        followed->recovery.recovered = followed->since;
    }
    EACH (change, changes) {
        struct followed *followed =
            vec_address(following->all, map_index(&following->indices, change->workload));
        followed->recovery.desired += change->desired;
        followed->ready += change->ready;
        if (change->time >= followed->since &&
            (change == &vec_last(changes) || replica_changes_in_order(change, change + 1)))
            check_service(followed, change->time);
    }
    vec_release(changes);
}

static void conclude_service(struct followed *followed, usec end)
{
    followed->recovery.ready_at_end = followed->ready;
    if (followed->short_since == NEVER)
        return;
    followed->recovery.lowest_ready = MIN(followed->recovery.lowest_ready, followed->ready);
    followed->recovery.time_short += end - followed->short_since;
    followed->recovery.recovered = NEVER;
}

static double share_left(const struct recovery *recovery)
{
    int32_t left = recovery->recovered == NEVER ? recovery->ready_at_end : recovery->lowest_ready;
    return recovery->ready_before ? (double)left / recovery->ready_before : 1;
}

static int worst_first(const void *left, const void *right, void *catalog)
{
    const struct recovery *a = left;
    const struct recovery *b = right;
    int order = COMPARE(b->recovered == NEVER, a->recovered == NEVER);
    order = order ? order : COMPARE(share_left(a), share_left(b));
    order = order ? order : COMPARE(b->time_short, a->time_short);
    order = order ? order : strcmp(catalog_text(catalog, a->namespace), catalog_text(catalog, b->namespace));
    order = order ? order : strcmp(catalog_text(catalog, a->name), catalog_text(catalog, b->name));
    return order ? order : strcmp(catalog_text(catalog, a->kind), catalog_text(catalog, b->kind));
}

recoveries recoveries_after(struct engine *engine, const struct node_loss *loss)
{
    struct following following = { .engine = engine, .run = engine_run(engine), .loss = loss };
    recoveries list = { 0 };
    find_workloads(&following);
    follow_pods(&following);
    follow_services(&following);
    EACH (followed, following.all) {
        struct recovery *recovery = &followed->recovery;
        (followed->is_service ? conclude_service : conclude_job)(followed, following.run->end);
        if (recovery->recovered == NEVER)
            explain_no_recovery(engine, loss, &followed->pods, recovery);
        else if (followed->pods.pending != NONE && followed->longest_wait != NEVER)
            recovery->cause = why_delayed(engine, followed->pods.pending);
        if (recovery->lost_pods || recovery->recovered == NEVER)
            vec_push(list, *recovery);
    }
    vec_sort_with(list, worst_first, following.run->catalog);
    vec_release(following.all);
    map_release(&following.indices);
    map_release(&following.moves);
    return list;
}
