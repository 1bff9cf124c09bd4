/* retry_limit.c - stop retries that would repeat for ever
 *
 * A pod that finds a node is normally bound, but a plugin may reject it later.  A gang that never fits would
 * reserve nodes and give them up for ever, and might evict its victims' replacements each time.  So a pod
 * gets only a few such rounds after each change in the cluster.  After those rounds the pod no longer keeps
 * the run going, and it is not retried until the next change. */
#include "policy/kube/scheduler/retry_limit.h"

enum { MOST_ROUNDS = 3 };

bool retry_limit_reached(const struct stages *stages, uint32_t pod)
{
    const struct waiting_pod *waiting_pod = &stages->waiting_pods.at[pod];
    return waiting_pod->rejections >= MOST_ROUNDS && waiting_pod->rejected_at >= stages->last_change;
}

enum prospect retry_limit_prospect(const struct kube_scheduler *scheduler, const struct queued_pod *queued)
{
    const struct stages *stages = scheduler->stages;
    const struct waiting_pod *waiting_pod = &stages->waiting_pods.at[queued->pod];
    if (waiting_pod->rejections == 0)
        return PROSPECT_UNKNOWN;
    if (retry_limit_reached(stages, queued->pod))
        return PROSPECT_NONE;
    if (queued->subqueue != SUBQUEUE_UNSCHEDULABLE)
        return PROSPECT_SOME;
    return queued->reason_is_given && waiting_pod->rejected_at >= stages->last_progress ? PROSPECT_NONE
                                                                                        : PROSPECT_UNKNOWN;
}

/* A time-out matters only to a pod of another gang that was refused while the node was reserved. */
bool retry_limit_timeout_matters(const struct kube_scheduler *scheduler)
{
    const struct stages *stages = scheduler->stages;
    const struct run_pod *rows = scheduler->run->pods.at;
    uint32_t gang_seen = NONE;
    for (size_t slot = 0; stages->waiting_count && slot < scheduler->queue.queued_pods.len; slot++) {
        const struct queued_pod *holder = &scheduler->queue.queued_pods.at[slot];
        const struct waiting_pod *waiting_pod = &stages->waiting_pods.at[holder->pod];
        if (!waiting_pod->awaits || retry_limit_reached(stages, holder->pod) ||
            rows[holder->pod].member.gang == gang_seen)
            continue;
        gang_seen = rows[holder->pod].member.gang;
        EACH (pod, scheduler->queue.unschedulable_pods)
            if (rows[*pod].member.gang != gang_seen &&
                queue_find(&scheduler->queue, *pod)->timestamp > waiting_pod->since)
                return true;
    }
    return false;
}

bool retry_limit_may_preempt(const struct kube_scheduler *scheduler, uint32_t pod)
{
    const struct waiting_pod *waiting_pod = &scheduler->stages->waiting_pods.at[pod];
    return waiting_pod->preemptions < MOST_ROUNDS ||
           waiting_pod->preempted_at < scheduler->stages->last_progress;
}

void retry_limit_count_preemption(struct kube_scheduler *scheduler, uint32_t pod)
{
    struct waiting_pod *waiting_pod = &scheduler->stages->waiting_pods.at[pod];
    if (waiting_pod->preempted_at < scheduler->stages->last_progress)
        waiting_pod->preemptions = 0;
    waiting_pod->preemptions += waiting_pod->rejections > 0;
    waiting_pod->preempted_at = engine_now(scheduler->engine);
}

void retry_limit_count_rejection(struct kube_scheduler *scheduler, uint32_t pod)
{
    struct waiting_pod *waiting_pod = &scheduler->stages->waiting_pods.at[pod];
    waiting_pod->rejections =
        waiting_pod->rejected_at < scheduler->stages->last_change ? 1 : waiting_pod->rejections + 1;
    waiting_pod->rejected_at = engine_now(scheduler->engine);
}

void retry_limit_observe(struct kube_scheduler *scheduler, const struct change *change)
{
    struct stages *stages = scheduler->stages;
    stages->last_change = engine_now(scheduler->engine);
    if (change_is_object(change) || change->type == CHANGE_POD_UPDATED ||
        (change->type == CHANGE_POD_GONE && !cluster_pod(scheduler->view, change->id)->preempted))
        stages->last_progress = stages->last_change;
}
