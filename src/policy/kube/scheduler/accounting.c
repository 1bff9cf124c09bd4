/* accounting.c - why each Pending pod is waiting
 *
 * The time between two refusals is attributed to the cause of the first refusal, whichever subqueue the pod
 * was in, because an earlier attempt would not have helped.  Only the last period, which ends in a binding,
 * is split among the queue's own causes, such as back-off. */
#include "policy/kube/scheduler/accounting.h"

static usec overlap_until(usec from, usec to, usec now)
{
    return MAX(0, MIN(to, now) - from);
}

struct delay_clock delay_clock_now(const struct kube_scheduler *scheduler)
{
    usec now = engine_now(scheduler->engine);
    return (struct delay_clock){ now,
                                 scheduler->limited_total +
                                     overlap_until(scheduler->limited_from, scheduler->limited_to, now),
                                 overlap_until(scheduler->outage_from, scheduler->outage_to, now) };
}

void account_queued(struct kube_scheduler *scheduler, struct queued_pod *queued)
{
    queued->queued_at = delay_clock_now(scheduler);
}

static inline void charge(struct kube_scheduler *scheduler, const struct queued_pod *queued,
                          struct reason reason, usec until)
{
    run_charge(scheduler->run, queued->pod, reason, MIN(until, engine_now(scheduler->engine)));
}

static void charge_queue(struct kube_scheduler *scheduler, const struct queued_pod *queued)
{
    struct delay_clock now = delay_clock_now(scheduler);
    usec outage = now.outage - queued->queued_at.outage;
    usec limited = now.limited - queued->queued_at.limited;
    if (queued->has_reason)
        charge(scheduler, queued, queued->reason, queued->queued_at.time);
    charge(scheduler, queued, because(CAUSE_OUTAGE), queued->queued_at.time + outage);
    charge(scheduler, queued, because(CAUSE_REQUEST_LIMIT), queued->queued_at.time + outage + limited);
    charge(scheduler, queued, because(CAUSE_BACKOFF), queue_backoff_end(&scheduler->queue, queued));
    charge(scheduler, queued, because(CAUSE_BEHIND), now.time);
}

void account_until_now(struct kube_scheduler *scheduler, struct queued_pod *queued, bool will_bind)
{
    if (queued->cycle_end) {
        charge(scheduler, queued, because(CAUSE_SCHEDULING), queued->cycle_end);
        charge(scheduler, queued, because(CAUSE_REQUEST_LIMIT), queued->sent_at);
        charge(scheduler, queued, because(CAUSE_SCHEDULING), NEVER);
    } else if (queued->subqueue == SUBQUEUE_GATED) {
        charge(scheduler, queued, because(CAUSE_GATED), NEVER);
    } else if (queued->has_reason && !will_bind) {
        charge(scheduler, queued, queued->reason, NEVER);
    } else {
        charge_queue(scheduler, queued);
    }
}

void account_group_backoff(struct kube_scheduler *scheduler, struct queued_pod *queued, usec end)
{
    if (queued->has_reason)
        charge(scheduler, queued, queued->reason, queued->queued_at.time);
    charge(scheduler, queued, because(CAUSE_BACKOFF), end);
}

/* If the pod fits in the true cluster, the cause of its refusal is the stale cache. */
static struct reason true_reason(struct kube_scheduler *scheduler, const struct queued_pod *queued,
                                 struct reason believed)
{
    struct cluster *truth = engine_truth(scheduler->engine);
    uint32_t room;
    if (!scheduler->truth_framework || !truth->pods.at[queued->pod].shape ||
        believed.cause == CAUSE_VICTIMS || queued->rejectors == NO_PLUGIN || queued->refusal_used_extender)
        return believed;
    const struct pod *pod = &scheduler->view->pods.at[queued->pod];
    cluster_rank(truth, queued->pod, pod->priority, pod->group);
    const struct refusal *refusal =
        framework_probe(scheduler->truth_framework, queued->pod, queued->profile, &room);
    return refusal ? framework_cause(scheduler->truth_framework, refusal) : because(CAUSE_STALE_CACHE);
}

void account_refusal(struct kube_scheduler *scheduler, struct queued_pod *queued, struct reason reason)
{
    account_until_now(scheduler, queued, false);
    queued->reason = true_reason(scheduler, queued, reason);
    queued->reason.seen = engine_now(scheduler->engine);
    queued->has_reason = true;
    queued->reason_is_given = false;
}

void account_rejection(struct kube_scheduler *scheduler, struct queued_pod *queued, struct reason reason)
{
    account_until_now(scheduler, queued, false);
    queued->reason = reason;
    queued->has_reason = queued->reason_is_given = true;
}

/* With many unschedulable pods, check them at most once in each `lag`.  That bounds both the work and the
 * error in their causes. */
void account_stale_view(struct kube_scheduler *scheduler, usec lag)
{
    enum { FEW_PODS = 100 };
    usec now = engine_now(scheduler->engine);
    if (scheduler->queue.unschedulable_pods.len > FEW_PODS && lag != NEVER &&
        now < scheduler->stale_view_checked + lag)
        return;
    scheduler->stale_view_checked = now;
    EACH (pod, scheduler->queue.unschedulable_pods) {
        struct queued_pod *queued = queue_find(&scheduler->queue, *pod);
        if (!queued->reason_is_given)
            account_refusal(scheduler, queued, queued->reason);
    }
}
