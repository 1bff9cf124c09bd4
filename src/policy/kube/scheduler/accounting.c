/* accounting.c - why each waiting pod is waiting
 *
 * From one refusal to the next, the wait belongs to the first refusal's cause, wherever in the queue it was
 * spent: an earlier turn would not have helped.  Only the stretch that ends in a binding is split among the
 * queue's causes. */
#include "policy/kube/scheduler/scheduler_internal.h"

static usec overlap_until(usec from, usec to, usec now)
{
    return MAX(0, MIN(to, now) - from);
}

static usec limited_so_far(const struct kube_scheduler *scheduler, usec now)
{
    return scheduler->limited_total + overlap_until(scheduler->limited_from, scheduler->limited_to, now);
}

void account_queued(struct kube_scheduler *scheduler, struct waiter *waiter)
{
    usec now = engine_now(scheduler->engine);
    waiter->queued_at = now;
    waiter->limited_before = limited_so_far(scheduler, now);
    waiter->out_before = overlap_until(scheduler->outage_from, scheduler->outage_to, now);
}

static inline void charge(struct kube_scheduler *scheduler, const struct waiter *waiter, struct reason reason,
                          usec until)
{
    run_charge(scheduler->run, waiter->pod, reason, MIN(until, engine_now(scheduler->engine)));
}

static void charge_queue(struct kube_scheduler *scheduler, const struct waiter *waiter)
{
    usec now = engine_now(scheduler->engine);
    usec out = overlap_until(scheduler->outage_from, scheduler->outage_to, now) - waiter->out_before;
    usec limited = limited_so_far(scheduler, now) - waiter->limited_before;
    if (waiter->has_reason)
        charge(scheduler, waiter, waiter->reason, waiter->queued_at);
    charge(scheduler, waiter, because(CAUSE_OUTAGE), waiter->queued_at + out);
    charge(scheduler, waiter, because(CAUSE_REQUEST_LIMIT), waiter->queued_at + out + limited);
    charge(scheduler, waiter, because(CAUSE_BACKOFF), queue_backoff_end(&scheduler->queue, waiter));
    charge(scheduler, waiter, because(CAUSE_BEHIND), now);
}

void account_until_now(struct kube_scheduler *scheduler, struct waiter *waiter, bool will_bind)
{
    if (waiter->cycle_end) {
        charge(scheduler, waiter, because(CAUSE_SCHEDULING), waiter->cycle_end);
        charge(scheduler, waiter, because(CAUSE_REQUEST_LIMIT), waiter->sent_at);
        charge(scheduler, waiter, because(CAUSE_SCHEDULING), NEVER);
    } else if (waiter->station == STATION_GATED) {
        charge(scheduler, waiter, because(CAUSE_GATED), NEVER);
    } else if (waiter->has_reason && !will_bind) {
        charge(scheduler, waiter, waiter->reason, NEVER);
    } else {
        charge_queue(scheduler, waiter);
    }
}

/* A refusal is the stale cache's doing if the true cluster has room. */
static struct reason true_reason(struct kube_scheduler *scheduler, const struct waiter *waiter,
                                 struct reason believed)
{
    struct cluster *truth = engine_truth(scheduler->engine);
    uint32_t room;
    if (!scheduler->clear_eye || !truth->pods.at[waiter->pod].shape || believed.cause == CAUSE_VICTIMS ||
        waiter->rejectors == NO_PLUGIN || waiter->refused_outside)
        return believed;
    const struct pod *pod = &scheduler->view->pods.at[waiter->pod];
    cluster_rank(truth, waiter->pod, pod->priority, pod->group);
    const struct refusal *refusal = decider_probe(scheduler->clear_eye, waiter->pod, waiter->profile, &room);
    return refusal ? decider_cause(scheduler->clear_eye, refusal) : because(CAUSE_STALE_CACHE);
}

void account_refusal(struct kube_scheduler *scheduler, struct waiter *waiter, struct reason reason)
{
    account_until_now(scheduler, waiter, false);
    waiter->reason = true_reason(scheduler, waiter, reason);
    waiter->reason.seen = engine_now(scheduler->engine);
    waiter->has_reason = true;
    waiter->reason_is_given = false;
}

void account_setback(struct kube_scheduler *scheduler, struct waiter *waiter, struct reason reason)
{
    account_until_now(scheduler, waiter, false);
    waiter->reason = reason;
    waiter->has_reason = waiter->reason_is_given = true;
}

/* A large pool is looked over at most once in each lag, which bounds both the work and the error in its
 * causes. */
void account_stale_view(struct kube_scheduler *scheduler, usec lag)
{
    enum { SMALL_POOL = 100 };
    usec now = engine_now(scheduler->engine);
    if (scheduler->queue.pool.len > SMALL_POOL && lag != NEVER && now < scheduler->stale_view_checked + lag)
        return;
    scheduler->stale_view_checked = now;
    EACH (pod, scheduler->queue.pool) {
        struct waiter *waiter = queue_find(&scheduler->queue, *pod);
        if (!waiter->reason_is_given)
            account_refusal(scheduler, waiter, waiter->reason);
    }
}
