/* volcano_job.c - Volcano's Job controller
 *
 * It creates all of a job's pods at once, and recreates an evicted pod under the same name. */
#include "engine/gangs.h"
#include "engine/workloads/workload_state.h"

struct job_state {
    int32_t succeeded, failed;
    bool restarting; /* every pod must be gone before any is recreated */
};

static struct pod_order order_for(const struct workload_state *owner, uint32_t index, uint32_t replaces)
{
    const struct task *task = &owner->engine->trace->demand.tasks.at[index];
    return (struct pod_order){ index, owner->id, task->revision, NONE, replaces, task->shape, task->name, 0 };
}

/* A pod cannot be recreated until the old pod of that name is gone. */
static void order_pods(struct workload_state *owner)
{
    const index_vec *tasks = &owner->workload->revisions.at[0].tasks;
    size_t waiting = 0;
    for (size_t *taken = &owner->revisions[0].tasks_taken; *taken < tasks->len; ++*taken)
        vec_push(owner->creations, order_for(owner, tasks->at[*taken], NONE));
    EACH (work, owner->unfinished) {
        if (work->replaces != NONE && pod_row(owner->engine, work->replaces)->ended == NEVER)
            owner->unfinished.at[waiting++] = *work;
        else if (!owner->frozen)
            vec_push(owner->creations, order_for(owner, work->task, work->replaces));
    }
    owner->unfinished.len = waiting;
    owner->batch_size = MAX(owner->creations.len, 1);
}

static void sync_volcano_job(struct workload_state *owner)
{
    struct job_state *job = owner->own_state;
    job->restarting &= owner->pods.len > 0;
    if (owner->finished || job->restarting)
        workload_order_scale_down(owner, NONE, workload_active_pods(owner));
    else
        order_pods(owner);
    owner->finished |= owner->pods.len == 0 && owner->creations.len == 0 && !owner->refused;
}

static void observe(struct workload_state *owner, uint32_t pod, enum pod_transition transition)
{
    struct job_state *job = owner->own_state;
    const struct run_pod *row = pod_row(owner->engine, pod);
    uint32_t revision = pod_origin(owner->engine, pod)->revision;
    const struct role *role = &owner->workload->revisions.at[revision].role;
    if (transition != TRANSITION_INACTIVE && transition != TRANSITION_GONE)
        return;
    workload_sync_at(owner, owner->engine->now);
    if (transition == TRANSITION_GONE || owner->finished)
        return;
    if (row->outcome == OUTCOME_SUCCEEDED) {
        bool role_is_done = ++owner->revisions[revision].succeeded == role->replicas;
        owner->finished =
            ++job->succeeded == owner->spec->completions || (role->completes_job && role_is_done);
    } else if (row->removal == REMOVAL_CONTROLLER) {
        workload_keep_work(owner, pod);
    } else if (removal_is_eviction(row->removal) && role->restarts_job && !job->restarting &&
               !gang_is_held(owner->engine, row->member.gang)) {
        job->restarting = true;
        owner->finished = ++job->failed > owner->spec->backoff_limit;
    }
}

const struct workload_ops volcano_job_ops = {
    .state_size = sizeof(struct job_state),
    .sync = sync_volcano_job,
    .observe = observe,
    .qps = 50,
    .burst = 100,
};
