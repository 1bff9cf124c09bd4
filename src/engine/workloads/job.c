/* job.c - Jobs: parallelism, completions, back-off, suspension and deadlines
 *
 * A Job's first pods are created at their recorded times, because those show exactly how fast the real
 * controller was.  If the user sets controllers.qps, the model paces these pods too. */
#include "engine/workloads/batch_controllers.h"

#define SYNC_DELAY SECOND /* the Job controller batches pod events for this long */

struct job_state {
    int32_t succeeded, failed;
    int32_t planned;         /* pods that will be created at their recorded times */
    int32_t failures_in_row; /* since the last success */
    int32_t unfinalized;     /* ended pods whose finalizer is still to be removed */
    int32_t failed_indexes;
    uint32_t first_pods; /* pods that were created, and replaced no other */
    usec last_failure;
    event_handle deadline;
};

static struct job_state *job_of(const struct workload_state *owner)
{
    return owner->own_state;
}

static void cancel_deadline(struct workload_state *owner)
{
    event_queue_cancel(&owner->engine->event_queue, &job_of(owner)->deadline);
}

static void tell_cron_job(struct workload_state *owner)
{
    if (owner->workload->cron_run.cron_job)
        cron_job_observe(owner);
}

static void forget(struct workload_state *owner)
{
    cancel_deadline(owner);
    tell_cron_job(owner);
}

static void finish_job(struct workload_state *owner)
{
    owner->finished = true;
    forget(owner);
    if (workload_active_pods(owner) == 0)
        event_queue_cancel(&owner->engine->event_queue, &owner->sync);
}

static usec backoff_end(const struct job_state *job)
{
    return job->failures_in_row ? job->last_failure + job_backoff(job->failures_in_row) : 0;
}

static int32_t wanted(const struct workload_state *owner, int32_t active)
{
    const struct job_state *job = job_of(owner);
    if (owner->finished || owner->spec->paused)
        return 0;
    if (owner->spec->completions < 0)
        return job->succeeded ? active : owner->replicas;
    return MIN(owner->replicas, owner->spec->completions - job->succeeded - job->failed_indexes);
}

/* Plan to create the next task's pod at its recorded time.  Return false if the model must pace it
 * instead. */
static bool plan_recorded_pod(struct workload_state *owner)
{
    struct engine *engine = owner->engine;
    const index_vec *tasks = &owner->workload->revisions.at[0].tasks;
    size_t *taken = &owner->revisions[0].tasks_taken;
    if (engine->run->settings.origin[SET_CONTROLLERS_QPS] >= FROM_POLICY || owner->unfinished.len ||
        *taken == tasks->len)
        return false;
    const struct task *task = &engine->trace->demand.tasks.at[tasks->at[*taken]];
    if (!task->created_up_front)
        return false;
    engine_plan(engine, task->created, EVENT_TASK_DUE, owner->id, tasks->at[(*taken)++]);
    job_of(owner)->planned++;
    return true;
}

/* Give the new pods of an Indexed Job the shapes of their indexes.  A replacement keeps its index. */
static void assign_indexes(struct workload_state *owner)
{
    const struct revision *revision = &owner->workload->revisions.at[owner->revision];
    if (revision->by_ordinal.len == 0)
        return;
    sym key = symbols_find(&owner->engine->run->catalog->symbols, COMPLETION_INDEX_LABEL);
    size_t next = job_of(owner)->first_pods;
    EACH (order, owner->creations) {
        size_t index = next;
        if (order->replaces == NONE)
            next++;
        else
            EACH (label, *pod_row(owner->engine, order->replaces)->shape->labels)
                index = label->key == key ? (size_t)label->number : index;
        if (order->task == NONE)
            order->shape = revision->by_ordinal.at[index % revision->by_ordinal.len];
    }
}

static void sync_job(struct workload_state *owner)
{
    struct job_state *job = job_of(owner);
    int32_t active = workload_active_pods(owner);
    int32_t occupied = job->planned + (owner->spec->replaces_when_gone ? (int32_t)owner->pods.len : active);
    int32_t missing = wanted(owner, active) - occupied;
    owner->other_requests += job->unfinalized + (job->unfinalized > 0);
    job->unfinalized = 0;
    workload_order_scale_down(owner, NONE, active - wanted(owner, active));
    if (missing > 0 && backoff_end(job) > owner->engine->now) {
        workload_sync_at(owner, backoff_end(job));
        return;
    }
    while (missing > 0 && plan_recorded_pod(owner))
        missing--;
    workload_order_creations(owner, owner->revision, missing);
    assign_indexes(owner);
}

static bool is_ignored(const struct workload_state *owner, const struct run_pod *pod)
{
    return removal_is_eviction(pod->removal) && owner->spec->on_disruption == DISRUPTION_IGNORED;
}

/* With backoffLimitPerIndex, each index has its own count of failures, which sets its back-off. */
static void count_index_failure(struct workload_state *owner, uint32_t pod)
{
    struct job_state *job = job_of(owner);
    int32_t failures = 0;
    for (uint32_t each = pod; each != NONE; each = pod_row(owner->engine, each)->extras->replaces) {
        const struct run_pod *row = pod_row(owner->engine, each);
        failures += row->removal != REMOVAL_CONTROLLER && !is_ignored(owner, row);
    }
    job->failures_in_row = MAX(failures, 1);
    if (failures <= owner->spec->backoff_limit_per_index)
        return;
    job->failed_indexes++;
    job->failures_in_row = 0;
    if (owner->unfinished.len && vec_last(owner->unfinished).replaces == pod)
        owner->unfinished.len--;
}

/* A failure that the podFailurePolicy ignores does not count against a limit, but still delays the next pod.
 */
static void count_failure(struct workload_state *owner, uint32_t pod)
{
    struct job_state *job = job_of(owner);
    const struct run_pod *row = pod_row(owner->engine, pod);
    job->failed += !is_ignored(owner, row);
    job->failures_in_row++;
    job->last_failure = owner->engine->now;
    if (owner->spec->backoff_limit_per_index >= 0)
        count_index_failure(owner, pod);
    if (job->failed > owner->spec->backoff_limit || job->failed_indexes > owner->spec->max_failed_indexes ||
        (removal_is_eviction(row->removal) && owner->spec->on_disruption == DISRUPTION_FAILS_JOB))
        finish_job(owner);
}

static void count_inactive_pod(struct workload_state *owner, uint32_t pod)
{
    struct job_state *job = job_of(owner);
    const struct run_pod *row = pod_row(owner->engine, pod);
    if (row->outcome == OUTCOME_SUCCEEDED) {
        job->succeeded++;
        job->failures_in_row = 0;
    } else if (row->removal == REMOVAL_CONTROLLER) {
        workload_keep_work(owner, pod); /* the Job was suspended or scaled down */
    } else if (!(removal_is_eviction(row->removal) || row->already_on_node) ||
               !gang_is_held(owner->engine, row->member.gang)) {
        count_failure(owner, pod);
    }
}

static bool is_complete(const struct workload_state *owner)
{
    const struct job_state *job = job_of(owner);
    if (owner->spec->enough_successes && job->succeeded >= owner->spec->enough_successes)
        return true;
    if (owner->spec->completions < 0)
        return job->succeeded > 0 && workload_active_pods(owner) + job->planned == 0;
    return job->succeeded + job->failed_indexes >= owner->spec->completions;
}

static void observe(struct workload_state *owner, uint32_t pod, enum pod_transition transition)
{
    struct job_state *job = job_of(owner);
    const struct run_pod *row = pod_row(owner->engine, pod);
    job->first_pods += transition == TRANSITION_CREATED && row->extras->replaces == NONE;
    if (owner->finished || (transition != TRANSITION_INACTIVE && transition != TRANSITION_GONE) ||
        (transition == TRANSITION_GONE && !owner->spec->replaces_when_gone))
        return;
    workload_sync_at(owner, owner->engine->now + SYNC_DELAY);
    if (transition == TRANSITION_INACTIVE) {
        count_inactive_pod(owner, pod);
        job->unfinalized++;
    } else if (removal_is_eviction(row->removal) && !gang_is_held(owner->engine, row->member.gang)) {
        job->last_failure = owner->engine->now; /* such a Job counts from when the containers stopped */
    }
    if (is_complete(owner))
        finish_job(owner);
}

static void reconfigure(struct workload_state *owner)
{
    struct engine *engine = owner->engine;
    if (owner->spec->paused || gang_is_held(engine, owner->workload->gang))
        cancel_deadline(owner);
    else if (owner->spec->deadline != NEVER && !job_of(owner)->deadline && !owner->finished)
        job_of(owner)->deadline =
            engine_plan(engine, engine->now + owner->spec->deadline, EVENT_DEADLINE, owner->id, 0);
    if (is_complete(owner))
        finish_job(owner);
}

static void handle(struct workload_state *owner, struct event event)
{
    struct engine *engine = owner->engine;
    if (event.type == EVENT_DEADLINE && event.detail == EVENT_FOR_CRON_JOB) {
        cron_job_start_missed(owner);
        return;
    }
    if (event.type == EVENT_DEADLINE) {
        job_of(owner)->deadline = 0;
        finish_job(owner);
        workload_sync_at(owner, engine->now);
        return;
    }
    const struct task *task = &engine->trace->demand.tasks.at[event.detail];
    struct pod_order order = {
        event.detail, owner->id, task->revision, NONE, NONE, task->shape, task->name, 0
    };
    job_of(owner)->planned--;
    if (!owner->spec || owner->finished)
        return;
    if (owner->spec->paused)
        vec_push(owner->unfinished, order);
    else if (engine->task_pods[event.detail] != TASK_CANCELLED)
        workload_create_pod(owner, &order);
    else
        workload_sync_at(owner, engine->now);
}

const struct workload_ops job_ops = {
    .state_size = sizeof(struct job_state),
    .sync = sync_job,
    .observe = observe,
    .reconfigure = reconfigure,
    .forget = forget,
    .handle = handle,
    .retries = { SECOND, MINUTE, SYNC_DELAY },
};
