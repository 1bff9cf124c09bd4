/* roster.c - Volcano's Job controller: every pod at once, each made again under its name if it is evicted */
#include "engine/gangs.h"
#include "engine/workloads/owner.h"

static struct birth birth_of(const struct owner *owner, uint32_t index, uint32_t replaces)
{
    const struct task *task = &owner->engine->trace->demand.tasks.at[index];
    return (struct birth){ index, owner->id, task->revision, NONE, replaces, task->shape, task->name, 0 };
}

/* A name is free again only when the pod that had it is gone. */
static void order_pods(struct owner *owner)
{
    const index_vec *tasks = &owner->workload->revisions.at[0].tasks;
    size_t waiting = 0;
    for (size_t *taken = &owner->sets[0].tasks_taken; *taken < tasks->len; ++*taken)
        vec_push(owner->creations, birth_of(owner, tasks->at[*taken], NONE));
    EACH (work, owner->unfinished) {
        if (pod_row(owner->engine, work->replaces)->ended == NEVER)
            owner->unfinished.at[waiting++] = *work;
        else if (!owner->frozen)
            vec_push(owner->creations, birth_of(owner, work->task, work->replaces));
    }
    owner->unfinished.len = waiting;
    owner->batch_size = MAX(owner->creations.len, 1);
}

static void sync_roster(struct owner *owner)
{
    struct job_state *job = &owner->job;
    job->restarting &= owner->pods.len > 0;
    if (job->finished || job->restarting)
        owner_order_scale_down(owner, NONE, owner_active_pods(owner));
    else
        order_pods(owner);
    job->finished |= owner->pods.len == 0 && owner->creations.len == 0;
}

static void observe(struct owner *owner, uint32_t pod, enum pod_news news)
{
    struct job_state *job = &owner->job;
    const struct run_pod *row = pod_row(owner->engine, pod);
    uint32_t revision = owner->engine->lives.at[pod].revision;
    const struct role *role = &owner->workload->revisions.at[revision].role;
    if (news < NEWS_LEAVING)
        return;
    owner_sync_at(owner, owner->engine->now);
    if (news == NEWS_GONE || job->finished)
        return;
    if (row->outcome == OUTCOME_SUCCEEDED) {
        bool role_is_done = ++owner->sets[revision].succeeded == role->replicas;
        job->finished = ++job->succeeded == owner->spec->completions || (role->completes_job && role_is_done);
    } else if (row->removal == REMOVAL_CONTROLLER) {
        owner_keep_work(owner, pod);
    } else if (removal_is_eviction(row->removal) && role->restarts_job && !job->restarting &&
               !gang_is_held(owner->engine, row->member.gang)) {
        job->restarting = true;
        job->finished = ++job->failed > owner->spec->backoff_limit;
    }
}

const struct controller_ops roster_ops = { .sync = sync_roster, .observe = observe };
