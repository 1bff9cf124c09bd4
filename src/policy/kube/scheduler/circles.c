/* circles.c - tell the retries that may work from those that go round in circles
 *
 * A pod that finds a node is as good as bound, unless a plugin can reject it later.  A gang that never fits
 * finds nodes, holds them and gives them up for ever, and may evict the same pods' replacements each time.
 * So a pod gets a few such rounds for each change in the cluster, and after that it keeps no run alive and is
 * left where it is until the next. */
#include "policy/kube/scheduler/scheduler_internal.h"

enum { MOST_ROUNDS = 3 };

bool circles_have_caught(const struct stages *stages, uint32_t pod)
{
    const struct passage *passage = &stages->passages.at[pod];
    return passage->rejections >= MOST_ROUNDS && passage->rejected_at >= stages->last_change;
}

enum prospect circles_prospect(const struct kube_scheduler *scheduler, const struct waiter *waiter)
{
    const struct stages *stages = scheduler->stages;
    const struct passage *passage = &stages->passages.at[waiter->pod];
    if (passage->rejections == 0)
        return PROSPECT_UNKNOWN;
    if (circles_have_caught(stages, waiter->pod))
        return PROSPECT_NONE;
    if (waiter->station != STATION_POOL)
        return PROSPECT_SOME;
    return waiter->reason_is_given && passage->rejected_at >= stages->last_progress ? PROSPECT_NONE
                                                                                    : PROSPECT_UNKNOWN;
}

/* A time-out matters only to a pod of another gang that was refused while the room was held. */
bool circles_holders_obstruct(const struct kube_scheduler *scheduler)
{
    const struct stages *stages = scheduler->stages;
    const struct run_pod *rows = scheduler->run->pods.at;
    uint32_t gang_seen = NONE;
    for (size_t slot = 0; stages->holders && slot < scheduler->queue.waiters.len; slot++) {
        const struct waiter *holder = &scheduler->queue.waiters.at[slot];
        const struct passage *passage = &stages->passages.at[holder->pod];
        if (!passage->awaits || circles_have_caught(stages, holder->pod) ||
            rows[holder->pod].member.gang == gang_seen)
            continue;
        gang_seen = rows[holder->pod].member.gang;
        EACH (pod, scheduler->queue.pool)
            if (rows[*pod].member.gang != gang_seen &&
                queue_find(&scheduler->queue, *pod)->timestamp > passage->since)
                return true;
    }
    return false;
}

bool circles_may_preempt(const struct kube_scheduler *scheduler, uint32_t pod)
{
    const struct passage *passage = &scheduler->stages->passages.at[pod];
    return passage->preemptions < MOST_ROUNDS || passage->preempted_at < scheduler->stages->last_progress;
}

void circles_count_preemption(struct kube_scheduler *scheduler, uint32_t pod)
{
    struct passage *passage = &scheduler->stages->passages.at[pod];
    if (passage->preempted_at < scheduler->stages->last_progress)
        passage->preemptions = 0;
    passage->preemptions += passage->rejections > 0;
    passage->preempted_at = engine_now(scheduler->engine);
}

void circles_count_rejection(struct kube_scheduler *scheduler, uint32_t pod)
{
    struct passage *passage = &scheduler->stages->passages.at[pod];
    passage->rejections = passage->rejected_at < scheduler->stages->last_change ? 1 : passage->rejections + 1;
    passage->rejected_at = engine_now(scheduler->engine);
}

void circles_observe(struct kube_scheduler *scheduler, const struct change *change)
{
    struct stages *stages = scheduler->stages;
    stages->last_change = engine_now(scheduler->engine);
    if (change->type <= CHANGE_DROP || change->type == CHANGE_POD_UPDATED ||
        (change->type == CHANGE_POD_GONE && !scheduler->view->pods.at[change->id].preempted))
        stages->last_progress = stages->last_change;
}
