/* volcano_job.c - Volcano's Job controller: every pod at once, each made again under its name if it is
 * evicted */
#include "engine/gangs.h"
#include "engine/workloads/workload_state.h"

static struct pod_order order_for(const struct workload_state *controlled, uint32_t index, uint32_t replaces)
{
    const struct task *task = &controlled->engine->trace->demand.tasks.at[index];
    return (struct pod_order){ index,    controlled->id, task->revision, NONE,
                               replaces, task->shape,    task->name,     0 };
}

/* A name is free again only when the pod that had it is gone. */
static void order_pods(struct workload_state *controlled)
{
    const index_vec *tasks = &controlled->workload->revisions.at[0].tasks;
    size_t waiting = 0;
    for (size_t *taken = &controlled->revisions[0].tasks_taken; *taken < tasks->len; ++*taken)
        vec_push(controlled->creations, order_for(controlled, tasks->at[*taken], NONE));
    EACH (work, controlled->unfinished) {
        if (pod_row(controlled->engine, work->replaces)->ended == NEVER)
            controlled->unfinished.at[waiting++] = *work;
        else if (!controlled->frozen)
            vec_push(controlled->creations, order_for(controlled, work->task, work->replaces));
    }
    controlled->unfinished.len = waiting;
    controlled->batch_size = MAX(controlled->creations.len, 1);
}

static void sync_volcano_job(struct workload_state *controlled)
{
    struct job_state *job = &controlled->job;
    job->restarting &= controlled->pods.len > 0;
    if (job->finished || job->restarting)
        workload_order_scale_down(controlled, NONE, workload_active_pods(controlled));
    else
        order_pods(controlled);
    job->finished |= controlled->pods.len == 0 && controlled->creations.len == 0;
}

static void observe(struct workload_state *controlled, uint32_t pod, enum pod_news news)
{
    struct job_state *job = &controlled->job;
    const struct run_pod *row = pod_row(controlled->engine, pod);
    uint32_t revision = controlled->engine->pod_states.at[pod].revision;
    const struct role *role = &controlled->workload->revisions.at[revision].role;
    if (news != NEWS_LEAVING && news != NEWS_GONE)
        return;
    workload_sync_at(controlled, controlled->engine->now);
    if (news == NEWS_GONE || job->finished)
        return;
    if (row->outcome == OUTCOME_SUCCEEDED) {
        bool role_is_done = ++controlled->revisions[revision].succeeded == role->replicas;
        job->finished =
            ++job->succeeded == controlled->spec->completions || (role->completes_job && role_is_done);
    } else if (row->removal == REMOVAL_CONTROLLER) {
        workload_keep_work(controlled, pod);
    } else if (removal_is_eviction(row->removal) && role->restarts_job && !job->restarting &&
               !gang_is_held(controlled->engine, row->member.gang)) {
        job->restarting = true;
        job->finished = ++job->failed > controlled->spec->backoff_limit;
    }
}

const struct controller_ops volcano_job_ops = { .sync = sync_volcano_job, .observe = observe };
