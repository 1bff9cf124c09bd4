/* job.c - Jobs: parallelism, completions, back-off, suspension and deadlines
 *
 * A Job's first pods come at their recorded instants, which is the exact measure of how fast its controller
 * was. Setting controllers.qps asks what another pace would do, so then they too are paced by the model. */
#include "engine/workloads/workload_state.h"

#define SYNC_DELAY SECOND /* the controller batches pod events */
#define FIRST_BACKOFF (10 * SECOND)
#define LONGEST_BACKOFF (10 * MINUTE)

static void conclude(struct workload_state *controlled)
{
    controlled->job.finished = true;
    event_queue_cancel(&controlled->engine->event_queue, &controlled->job.deadline);
    if (workload_active_pods(controlled) == 0)
        event_queue_cancel(&controlled->engine->event_queue, &controlled->sync);
}

static usec backoff_end(const struct job_state *job)
{
    if (job->failures_in_row == 0)
        return 0;
    return job->last_failure + MIN(LONGEST_BACKOFF, FIRST_BACKOFF << MIN(job->failures_in_row - 1, 10));
}

static int32_t wanted(const struct workload_state *controlled, int32_t active)
{
    const struct job_state *job = &controlled->job;
    if (job->finished || controlled->spec->paused)
        return 0;
    if (controlled->spec->completions < 0)
        return job->succeeded ? active : controlled->replicas;
    return MIN(controlled->replicas, controlled->spec->completions - job->succeeded);
}

/* Promise the next task's pod for its recorded instant, if that is how it should come. */
static bool promise_next(struct workload_state *controlled)
{
    struct engine *engine = controlled->engine;
    const index_vec *tasks = &controlled->workload->revisions.at[0].tasks;
    size_t *taken = &controlled->revisions[0].tasks_taken;
    if (engine->run->settings.origin[SET_CONTROLLERS_QPS] >= FROM_POLICY || controlled->unfinished.len ||
        *taken == tasks->len)
        return false;
    const struct task *task = &engine->trace->demand.tasks.at[tasks->at[*taken]];
    if (!task->prompt)
        return false;
    engine_plan(engine, task->created, EVENT_TASK_DUE, controlled->id, tasks->at[(*taken)++]);
    controlled->job.promised++;
    return true;
}

static void sync_job(struct workload_state *controlled)
{
    struct job_state *job = &controlled->job;
    int32_t active = workload_active_pods(controlled);
    int32_t occupied =
        job->promised + (controlled->spec->replaces_when_gone ? (int32_t)controlled->pods.len : active);
    int32_t missing = wanted(controlled, active) - occupied;
    controlled->other_requests += job->unfinalized + (job->unfinalized > 0);
    job->unfinalized = 0;
    workload_order_scale_down(controlled, NONE, active - wanted(controlled, active));
    if (missing > 0 && backoff_end(job) > controlled->engine->now) {
        workload_sync_at(controlled, backoff_end(job));
        return;
    }
    while (missing > 0 && promise_next(controlled))
        missing--;
    workload_order_creations(controlled, controlled->revision, missing);
}

static void count_departure(struct workload_state *controlled, uint32_t pod)
{
    struct job_state *job = &controlled->job;
    const struct run_pod *row = pod_row(controlled->engine, pod);
    if (row->outcome == OUTCOME_SUCCEEDED) {
        job->succeeded++;
        job->failures_in_row = 0;
    } else if (row->removal == REMOVAL_CONTROLLER) {
        workload_keep_work(controlled, pod); /* suspended or scaled down */
    } else if (!removal_is_eviction(row->removal) || !(controlled->spec->ignores_disruption ||
                                                       gang_is_held(controlled->engine, row->member.gang))) {
        job->failed++;
        job->failures_in_row++;
        job->last_failure = controlled->engine->now;
    }
}

static bool is_complete(const struct workload_state *controlled)
{
    if (controlled->spec->completions < 0)
        return controlled->job.succeeded > 0 &&
               workload_active_pods(controlled) + controlled->job.promised == 0;
    return controlled->job.succeeded >= controlled->spec->completions;
}

static void observe(struct workload_state *controlled, uint32_t pod, enum pod_news news)
{
    struct job_state *job = &controlled->job;
    if (job->finished || (news != NEWS_LEAVING && news != NEWS_GONE) ||
        (news == NEWS_GONE && !controlled->spec->replaces_when_gone))
        return;
    if (news == NEWS_LEAVING) {
        count_departure(controlled, pod);
        job->unfinalized++;
    }
    workload_sync_at(controlled, controlled->engine->now + SYNC_DELAY);
    if (is_complete(controlled) || job->failed > controlled->spec->backoff_limit)
        conclude(controlled);
}

static void reconfigure(struct workload_state *controlled)
{
    struct engine *engine = controlled->engine;
    if (controlled->spec->paused || gang_is_held(engine, controlled->workload->gang))
        event_queue_cancel(&engine->event_queue, &controlled->job.deadline);
    else if (controlled->spec->deadline != NEVER && !controlled->job.deadline && !controlled->job.finished)
        controlled->job.deadline =
            engine_plan(engine, engine->now + controlled->spec->deadline, EVENT_DEADLINE, controlled->id, 0);
    if (is_complete(controlled))
        conclude(controlled);
}

void job_handle(struct workload_state *controlled, struct event event)
{
    struct engine *engine = controlled->engine;
    if (event.type == EVENT_DEADLINE) {
        controlled->job.deadline = 0;
        conclude(controlled);
        workload_sync_at(controlled, engine->now);
        return;
    }
    const struct task *task = &engine->trace->demand.tasks.at[event.detail];
    struct pod_order order = { event.detail, controlled->id, task->revision, NONE,
                               NONE,         task->shape,    task->name,     0 };
    controlled->job.promised--;
    if (!controlled->spec || controlled->job.finished)
        return;
    if (controlled->spec->paused)
        vec_push(controlled->unfinished, order);
    else if (engine->task_pods[event.detail] != TASK_CANCELLED)
        pod_create(engine, &order);
    else
        workload_sync_at(controlled, engine->now);
}

const struct controller_ops job_ops = { .sync = sync_job, .observe = observe, .reconfigure = reconfigure };
