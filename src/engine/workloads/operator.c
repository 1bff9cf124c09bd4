/* operator.c - one controller for all of operators' kinds, which follows model/operator_spec.h
 *
 * Each role is a revision, and each of its pods has a task from the start. */
#include "base/hash.h"
#include "engine/workloads/batch_controllers.h"
#include "engine/workloads/controllers.h"

#define MOST_DEADLINE_RESTARTS 100 /* in a run without an end */

struct role_state {
    int32_t ended, done; /* tasks that need no further pod, and those of them that did not fail */
    bool has_started;    /* it no longer waits for other roles */
    usec not_before;     /* the end of its back-off */
    event_handle deadline;
};

struct operator_state {
    struct role_state *roles;
    int32_t restarts;
    bool restarting; /* every pod must be gone before any is created again */
    bool failed;
    bool is_released; /* admission systems have been told of the job's end */
    usec ended;
    event_handle deadline;
};

static struct operator_state *state_of(const struct workload_state *owner)
{
    struct operator_state *state = owner->own_state;
    if (!state->roles)
        state->roles =
            ARENA_NEW(&owner->engine->run->arena, struct role_state, owner->workload->revisions.len);
    return state;
}

static const struct operator_role *role_at(const struct workload_state *owner, uint32_t role)
{
    return &owner->spec->operated->roles.at[role];
}

static const struct task *task_at(const struct workload_state *owner, uint32_t task)
{
    return &owner->engine->trace->demand.tasks.at[task];
}

static void cancel_deadline(struct workload_state *owner)
{
    event_queue_cancel(&owner->engine->event_queue, &state_of(owner)->deadline);
}

static void cancel_role_deadlines(struct workload_state *owner)
{
    for (size_t role = 0; role < owner->workload->revisions.len; role++)
        event_queue_cancel(&owner->engine->event_queue, &state_of(owner)->roles[role].deadline);
}

static void finish(struct workload_state *owner, bool failed)
{
    struct operator_state *state = state_of(owner);
    owner->finished = true;
    state->failed = failed;
    state->ended = owner->engine->now;
    cancel_deadline(owner);
    cancel_role_deadlines(owner);
}

static int32_t tasks_left(const struct workload_state *owner, uint32_t role)
{
    return owner->workload->revisions.at[role].role.tasks - state_of(owner)->roles[role].ended;
}

static void finish_if_complete(struct workload_state *owner)
{
    const struct operator_spec *operated = owner->spec->operated;
    bool all_ended = true;
    bool has_ending = false;
    bool one_is_done = false;
    bool failed = false;
    if (owner->finished || !operated->is_job)
        return;
    for (uint32_t role = 0; role < operated->roles.len; role++) {
        int32_t done = state_of(owner)->roles[role].done;
        if (!operated->roles.at[role].ends_job)
            continue;
        has_ending = true;
        all_ended &= tasks_left(owner, role) <= 0;
        one_is_done |= operated->ends_with_any && done >= operated->roles.at[role].completions;
        failed |= done < owner->workload->revisions.at[role].role.successes;
    }
    if (one_is_done || (has_ending && all_ended))
        finish(owner, failed && !one_is_done);
}

static bool may_start(const struct workload_state *owner, uint32_t role)
{
    EACH (dependency, role_at(owner, role)->after) {
        int32_t left = tasks_left(owner, dependency->role);
        int32_t ready = owner->revisions[dependency->role].available;
        if (dependency->needs_completion ? left > 0
                                         : ready < MIN(left, role_at(owner, dependency->role)->pods))
            return false;
    }
    return true;
}

static struct pod_order order_for(struct workload_state *owner, uint32_t index, uint32_t replaces)
{
    const struct task *task = task_at(owner, index);
    struct pod_order order = { .task = index,
                               .workload = owner->id,
                               .revision = task->revision,
                               .place = NONE,
                               .replaces = replaces,
                               .shape = task->shape,
                               .name = task->name };
    if (task->generates_name || (replaces != NONE && role_at(owner, task->revision)->generates_names)) {
        order.name = task->generates_name ? task->name : owner->workload->revisions.at[task->revision].prefix;
        order.serial = ++owner->first_of_name->serial;
    }
    return order;
}

/* Order the task's pod, and return 1.  If the recording has deleted the task, count it as done instead. */
static int32_t order_pod(struct workload_state *owner, uint32_t task, uint32_t replaces)
{
    struct role_state *role = &state_of(owner)->roles[task_at(owner, task)->revision];
    if (owner->engine->task_pods[task] != TASK_CANCELLED) {
        vec_push(owner->creations, order_for(owner, task, replaces));
        return 1;
    }
    role->ended++;
    role->done++;
    workload_sync_at(owner, owner->engine->now);
    return 0;
}

/* A pod with a fixed name cannot be created until the old pod of that name is gone. */
static void order_replacements(struct workload_state *owner, int32_t *missing)
{
    size_t waiting = 0;
    EACH (work, owner->unfinished) {
        bool name_is_taken = work->replaces != NONE && !role_at(owner, work->revision)->generates_names &&
                             pod_row(owner->engine, work->replaces)->ended == NEVER;
        if (missing[work->revision] <= 0 || name_is_taken) {
            missing[work->revision] -= name_is_taken;
            owner->unfinished.at[waiting++] = *work;
        } else {
            missing[work->revision] -= order_pod(owner, work->task, work->replaces);
        }
    }
    owner->unfinished.len = waiting;
}

/* A role's deadline counts from its first pod.  The event's detail is the role plus 1. */
static void plan_role_deadline(struct workload_state *owner, uint32_t role)
{
    struct engine *engine = owner->engine;
    struct role_state *state = &state_of(owner)->roles[role];
    const struct operator_role *spec = role_at(owner, role);
    if (spec->deadline == NEVER || state->deadline || owner->revisions[role].active == 0 ||
        gang_is_held(engine, owner->workload->gang))
        return;
    usec left = MAX(0, spec->deadline - (state->has_started ? 0 : spec->elapsed));
    state->deadline = engine_plan(engine, engine->now + left, EVENT_DEADLINE, owner->id, role + 1);
}

/* Return how many pods the role may create now, and order the deletion of any that it has too many. */
static int32_t count_missing(struct workload_state *owner, uint32_t role)
{
    struct role_state *state = &state_of(owner)->roles[role];
    int32_t missing = role_at(owner, role)->pods - owner->revisions[role].active;
    workload_order_scale_down(owner, role, -missing);
    plan_role_deadline(owner, role);
    state->has_started |= owner->revisions[role].active > 0 || may_start(owner, role);
    if (missing > 0 && state->not_before > owner->engine->now)
        workload_sync_at(owner, state->not_before);
    return state->has_started && state->not_before <= owner->engine->now && !owner->frozen ? missing : 0;
}

static void order_pods(struct workload_state *owner)
{
    uint32_t roles = (uint32_t)owner->workload->revisions.len;
    int32_t *missing = NEW(int32_t, roles);
    for (uint32_t role = 0; role < roles; role++)
        missing[role] = count_missing(owner, role);
    order_replacements(owner, missing);
    for (uint32_t role = 0; role < roles; role++) {
        const index_vec *tasks = &owner->workload->revisions.at[role].tasks;
        for (size_t *taken = &owner->revisions[role].tasks_taken; missing[role] > 0 && *taken < tasks->len;)
            missing[role] -= order_pod(owner, tasks->at[(*taken)++], NONE);
    }
    free(missing);
}

static void start_over(struct workload_state *owner)
{
    for (size_t role = 0; role < owner->workload->revisions.len; role++)
        state_of(owner)->roles[role].has_started = false;
    cancel_role_deadlines(owner);
}

/* Kueue frees a job's quota when the job ends, even if some of its pods stay. */
static void release_quota(struct workload_state *owner)
{
    if (state_of(owner)->is_released)
        return;
    state_of(owner)->is_released = true;
    EACH (informer, owner->engine->informers)
        if (!informer->scheduler && informer->controller->ops->forget_gang)
            informer->controller->ops->forget_gang(informer->controller, owner->workload->gang);
}

static void clean_up(struct workload_state *owner)
{
    const struct operator_state *state = state_of(owner);
    usec delay = owner->spec->operated->cleanup_delay;
    if (workload_active_pods(owner) == 0)
        return;
    if (delay != NEVER && state->ended + delay <= owner->engine->now) {
        workload_order_scale_down(owner, NONE, workload_active_pods(owner));
        return;
    }
    release_quota(owner);
    if (delay != NEVER)
        workload_sync_at(owner, state->ended + delay);
}

static void sync_operator(struct workload_state *owner)
{
    struct operator_state *state = state_of(owner);
    finish_if_complete(owner);
    state->restarting &= owner->pods.len > 0;
    if (owner->finished) {
        clean_up(owner);
    } else if (state->restarting || owner->spec->paused) {
        workload_order_scale_down(owner, NONE, workload_active_pods(owner));
        start_over(owner);
    } else {
        order_pods(owner);
    }
}

static void fail_replica(struct workload_state *owner)
{
    struct operator_state *state = state_of(owner);
    struct run *run = owner->engine->run;
    workload_note_unmodelled(&run->notes, run->catalog, owner->workload,
                             owner->spec->operated->unmodelled_at_failure);
    if (state->restarts < owner->spec->operated->max_restarts) {
        state->restarts++;
        state->restarting = true;
        map_reset(&owner->placed_tasks);
        cancel_role_deadlines(owner);
    } else {
        finish(owner, true);
    }
}

/* A replica's losses are counted in `placed_tasks`, which this controller has no other use for. */
static void count_loss(struct workload_state *owner, uint32_t role, uint32_t task)
{
    struct operator_state *state = state_of(owner);
    int32_t limit = role_at(owner, role)->backoff_limit;
    if (limit < 0 || state->restarting)
        return;
    int64_t losses = map_add(&owner->placed_tasks, key_pair(role, task_at(owner, task)->replica), 1);
    if (losses <= limit)
        state->roles[role].not_before =
            MAX(state->roles[role].not_before, owner->engine->now + job_backoff(losses));
    else
        fail_replica(owner);
}

static void count_inactive_pod(struct workload_state *owner, uint32_t pod)
{
    const struct run_pod *row = pod_row(owner->engine, pod);
    const struct pod_origin *origin = pod_origin(owner->engine, pod);
    struct role_state *role = &state_of(owner)->roles[origin->revision];
    if (row->removal == REMOVAL_CONTROLLER && owner->engine->task_pods[origin->task] == pod) {
        workload_keep_work(owner, pod);
    } else if (removal_is_eviction(row->removal) ||
               (row->outcome == OUTCOME_FAILED && row->started == NEVER)) {
        if (!gang_is_held(owner->engine, row->member.gang))
            count_loss(owner, origin->revision, origin->task);
    } else {
        role->ended++;
        role->done += row->outcome != OUTCOME_FAILED;
        if (tasks_left(owner, origin->revision) <= 0)
            event_queue_cancel(&owner->engine->event_queue, &role->deadline);
        finish_if_complete(owner);
    }
}

static void observe(struct workload_state *owner, uint32_t pod, enum pod_transition transition)
{
    if (transition == TRANSITION_INACTIVE && !owner->finished)
        count_inactive_pod(owner, pod);
    if (transition == TRANSITION_CREATED && owner->spec && !owner->finished && !state_of(owner)->restarting)
        plan_role_deadline(owner, pod_origin(owner->engine, pod)->revision);
    workload_sync_now(owner, pod, transition);
}

static void reconfigure(struct workload_state *owner)
{
    struct engine *engine = owner->engine;
    struct operator_state *state = state_of(owner);
    if (owner->spec->paused || gang_is_held(engine, owner->workload->gang)) {
        cancel_deadline(owner);
        start_over(owner);
    } else if (owner->spec->deadline != NEVER && !state->deadline && !owner->finished) {
        state->deadline =
            engine_plan(engine, engine->now + owner->spec->deadline, EVENT_DEADLINE, owner->id, 0);
    }
}

static void guard_against_endless_restarts(struct workload_state *owner)
{
    struct engine *engine = owner->engine;
    if (owner->finished || engine->options.until != NEVER || engine->now <= engine->trace->end ||
        state_of(owner)->restarts <= MOST_DEADLINE_RESTARTS)
        return;
    owner->frozen = true;
    notes_add(&engine->run->notes, NOTE_WARNING, 1,
              catalog_full_name(engine->run->catalog, owner->workload->namespace, owner->workload->name).text,
              "jobs restart at every deadline, so podsim stopped replacing their pods; give them a shorter "
              "podsim/duration, or use --until to simulate for longer");
}

static void reach_deadline(struct workload_state *owner, struct event event)
{
    if (event.detail) {
        state_of(owner)->roles[event.detail - 1].deadline = 0;
        fail_replica(owner);
        guard_against_endless_restarts(owner);
    } else {
        state_of(owner)->deadline = 0;
        finish(owner, true);
    }
    workload_sync_at(owner, owner->engine->now);
}

static void forget(struct workload_state *owner)
{
    if (owner->workload->batch && !owner->finished)
        finish(owner, true);
    cancel_deadline(owner);
    cancel_role_deadlines(owner);
}

void operator_jobs_finish(struct engine *engine)
{
    EACH (job, engine->run->jobs) {
        if (job->workload->kind != KIND_OPERATOR_WORKLOAD || !job->workload->modelled)
            continue;
        const struct workload_state *owner =
            controllers_workload(engine, (uint32_t)(job->workload - engine->trace->demand.workloads.at));
        job->finished = owner->finished ? state_of(owner)->ended : NEVER;
        job->failed = state_of(owner)->failed;
    }
}

const struct workload_ops operator_ops = {
    .state_size = sizeof(struct operator_state),
    .sync = sync_operator,
    .observe = observe,
    .reconfigure = reconfigure,
    .forget = forget,
    .handle = reach_deadline,
};
