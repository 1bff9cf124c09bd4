/* job.c - Jobs: parallelism, completions, back-off, suspension and deadlines
 *
 * A Job's first pods come at their recorded instants, which is the exact measure of how fast its controller
 * was. Setting controllers.qps asks what another pace would do, so then they too are paced by the model. */
#include "engine/workloads/owner.h"

#define SYNC_DELAY SECOND /* the controller batches pod events */
#define FIRST_BACKOFF (10 * SECOND)
#define LONGEST_BACKOFF (10 * MINUTE)

static void conclude(struct owner *owner)
{
    owner->job.finished = true;
    agenda_cancel(&owner->engine->agenda, &owner->job.deadline);
    if (owner_active_pods(owner) == 0)
        agenda_cancel(&owner->engine->agenda, &owner->sync);
}

static usec backoff_end(const struct job_state *job)
{
    if (job->failures_in_row == 0)
        return 0;
    return job->last_failure + MIN(LONGEST_BACKOFF, FIRST_BACKOFF << MIN(job->failures_in_row - 1, 10));
}

static int32_t wanted(const struct owner *owner, int32_t active)
{
    const struct job_state *job = &owner->job;
    if (job->finished || owner->spec->paused)
        return 0;
    if (owner->spec->completions < 0)
        return job->succeeded ? active : owner->replicas;
    return MIN(owner->replicas, owner->spec->completions - job->succeeded);
}

/* Promise the next task's pod for its recorded instant, if that is how it should come. */
static bool promise_next(struct owner *owner)
{
    struct engine *engine = owner->engine;
    const index_vec *tasks = &owner->workload->revisions.at[0].tasks;
    size_t *taken = &owner->sets[0].tasks_taken;
    if (engine->run->settings.origin[SET_CONTROLLERS_QPS] >= FROM_POLICY || owner->unfinished.len ||
        *taken == tasks->len)
        return false;
    const struct task *task = &engine->trace->demand.tasks.at[tasks->at[*taken]];
    if (!task->prompt)
        return false;
    engine_plan(engine, task->created, EVENT_TASK_DUE, owner->id, tasks->at[(*taken)++]);
    owner->job.promised++;
    return true;
}

static void sync_job(struct owner *owner)
{
    struct job_state *job = &owner->job;
    int32_t active = owner_active_pods(owner);
    int32_t occupied = job->promised + (owner->spec->replaces_when_gone ? (int32_t)owner->pods.len : active);
    int32_t missing = wanted(owner, active) - occupied;
    owner->other_requests += job->unfinalized + (job->unfinalized > 0);
    job->unfinalized = 0;
    owner_order_scale_down(owner, NONE, active - wanted(owner, active));
    if (missing > 0 && backoff_end(job) > owner->engine->now) {
        owner_sync_at(owner, backoff_end(job));
        return;
    }
    while (missing > 0 && promise_next(owner))
        missing--;
    owner_order_creations(owner, owner->revision, missing);
}

static void count_departure(struct owner *owner, uint32_t pod)
{
    struct job_state *job = &owner->job;
    const struct run_pod *row = pod_row(owner->engine, pod);
    if (row->outcome == OUTCOME_SUCCEEDED) {
        job->succeeded++;
        job->failures_in_row = 0;
    } else if (row->removal == REMOVAL_CONTROLLER) {
        owner_keep_work(owner, pod); /* suspended or scaled down */
    } else if (!removal_is_eviction(row->removal) ||
               !(owner->spec->ignores_disruption || gang_is_held(owner->engine, row->member.gang))) {
        job->failed++;
        job->failures_in_row++;
        job->last_failure = owner->engine->now;
    }
}

static bool is_complete(const struct owner *owner)
{
    if (owner->spec->completions < 0)
        return owner->job.succeeded > 0 && owner_active_pods(owner) + owner->job.promised == 0;
    return owner->job.succeeded >= owner->spec->completions;
}

static void observe(struct owner *owner, uint32_t pod, enum pod_news news)
{
    struct job_state *job = &owner->job;
    if (job->finished || news < NEWS_LEAVING || (news == NEWS_GONE && !owner->spec->replaces_when_gone))
        return;
    if (news == NEWS_LEAVING) {
        count_departure(owner, pod);
        job->unfinalized++;
    }
    owner_sync_at(owner, owner->engine->now + SYNC_DELAY);
    if (is_complete(owner) || job->failed > owner->spec->backoff_limit)
        conclude(owner);
}

static void reconfigure(struct owner *owner)
{
    struct engine *engine = owner->engine;
    if (owner->spec->paused || gang_is_held(engine, owner->workload->gang))
        agenda_cancel(&engine->agenda, &owner->job.deadline);
    else if (owner->spec->deadline != NEVER && !owner->job.deadline && !owner->job.finished)
        owner->job.deadline =
            engine_plan(engine, engine->now + owner->spec->deadline, EVENT_DEADLINE, owner->id, 0);
    if (is_complete(owner))
        conclude(owner);
}

void job_handle(struct owner *owner, struct event event)
{
    struct engine *engine = owner->engine;
    if (event.type == EVENT_DEADLINE) {
        owner->job.deadline = 0;
        conclude(owner);
        owner_sync_at(owner, engine->now);
        return;
    }
    const struct task *task = &engine->trace->demand.tasks.at[event.detail];
    struct birth birth = { event.detail, owner->id, task->revision, NONE, NONE, task->shape, task->name, 0 };
    owner->job.promised--;
    if (!owner->spec || owner->job.finished)
        return;
    if (owner->spec->paused)
        vec_push(owner->unfinished, birth);
    else if (engine->task_pods[event.detail] != TASK_CANCELLED)
        pod_create(engine, &birth);
    else
        owner_sync_at(owner, engine->now);
}

const struct controller_ops job_ops = { .sync = sync_job, .observe = observe, .reconfigure = reconfigure };
