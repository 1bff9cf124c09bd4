#include "policy/kube/scheduler/requeue.h"

#include "policy/kube/scheduler/accounting.h"
#include "policy/kube/scheduler/repeats.h"
#include "policy/kube/scheduler/retry_limit.h"

#define FLUSH_PERIOD (30 * SECOND)
#define LONGEST_UNSCHEDULABLE (5 * MINUTE)

void requeue_pod(struct kube_scheduler *scheduler, struct queued_pod *queued)
{
    account_queued(scheduler, queued);
    queue_wake(&scheduler->queue, queued, engine_now(scheduler->engine));
}

bool event_may_help(struct kube_scheduler *scheduler, const struct queued_pod *queued,
                    const struct cluster_event *event)
{
    return (queued->retry_events & BIT(event->type)) &&
           (queued->rejectors == NO_PLUGIN ||
            framework_queueing_hint(scheduler->framework, queued->pod, queued->profile, queued->rejectors,
                                    event));
}

void requeue_unschedulable(struct kube_scheduler *scheduler, struct cluster_event event,
                           int32_t highest_priority)
{
    struct queue *queue = &scheduler->queue;
    if (event.type == CLUSTER_EVENT_POD_GONE) /* NodeResourcesFit accepts every such event */
        repeats_wake(scheduler->repeats, highest_priority, NEVER);
    else
        repeats_return_unschedulable(scheduler->repeats, NEVER, &event);
    if (!(queue->retry_events & BIT(event.type)))
        return;
    queue->retry_events = 0;
    for (size_t slot = queue->unschedulable_pods.len; slot-- > 0;) {
        struct queued_pod *queued = queue_find(queue, queue->unschedulable_pods.at[slot]);
        if (scheduler->view->pods.at[queued->pod].priority <= highest_priority &&
            event_may_help(scheduler, queued, &event))
            requeue_pod(scheduler, queued);
        else
            queue->retry_events |= queued->retry_events;
    }
}

/* A pod that was refused before the node was reserved gains nothing, so it is not woken. */
void wake_for_freed_room(struct kube_scheduler *scheduler, const struct shape *holder, usec held_since)
{
    struct cluster_event event = { .type = CLUSTER_EVENT_POD_GONE, .pod_before = holder };
    for (size_t slot = scheduler->queue.unschedulable_pods.len; slot-- > 0;) {
        struct queued_pod *queued =
            queue_find(&scheduler->queue, scheduler->queue.unschedulable_pods.at[slot]);
        if (queued->timestamp > held_since && event_may_help(scheduler, queued, &event))
            requeue_pod(scheduler, queued);
    }
}

/* Only pods of equal or lower priority had to leave room for the nominated pod, so only those are woken. */
void wake_for_lost_nomination(struct kube_scheduler *scheduler, const struct pod *nominee)
{
    if (nominee->nominated != NONE && scheduler_has(scheduler, FEATURE_LOST_NOMINATION_WAKES))
        requeue_unschedulable(
            scheduler, (struct cluster_event){ .type = CLUSTER_EVENT_POD_GONE, .pod_before = nominee->shape },
            nominee->priority);
}

void nominate(struct kube_scheduler *scheduler, uint32_t pod, uint32_t node)
{
    struct change change = { .type = CHANGE_POD_NOMINATED, .id = pod, .node = node };
    struct pod before = scheduler->view->pods.at[pod];
    if (before.nominated == node)
        return;
    cluster_apply(scheduler->view, &change);
    engine_record(scheduler->engine, &change);
    wake_for_lost_nomination(scheduler, &before);
}

static usec flush_due(const struct queued_pod *queued)
{
    return round_down(queued->timestamp + LONGEST_UNSCHEDULABLE, FLUSH_PERIOD) + FLUSH_PERIOD;
}

/* The last instant at which a pod can have failed if its flush is due by `time`. */
static usec flushed_if_failed_by(usec time)
{
    return round_down(time, FLUSH_PERIOD) - LONGEST_UNSCHEDULABLE - 1;
}

usec next_flush_if_needed(const struct kube_scheduler *scheduler)
{
    return scheduler->next_flush != NEVER
               ? scheduler->next_flush
               : round_down(engine_now(scheduler->engine), FLUSH_PERIOD) + FLUSH_PERIOD;
}

void plan_flush(struct kube_scheduler *scheduler)
{
    if (scheduler->next_flush == NEVER && (scheduler->queue.unschedulable_pods.len ||
                                           repeats_oldest_revision(scheduler->repeats) != UINT64_MAX))
        scheduler->next_flush = next_flush_if_needed(scheduler);
}

static bool is_at_retry_limit(const struct kube_scheduler *scheduler, uint32_t pod)
{
    return scheduler->stages && retry_limit_reached(scheduler->stages, pod);
}

/* While the view does not change, a retry would only repeat the refusal, so flushes stop. */
void flush_unschedulable(struct kube_scheduler *scheduler)
{
    struct queue *queue = &scheduler->queue;
    bool might_differ = repeats_oldest_revision(scheduler->repeats) < scheduler->view->revision;
    scheduler->next_flush = NEVER;
    EACH (pod, queue->unschedulable_pods)
        might_differ |= queue_find(queue, *pod)->seen_revision != scheduler->view->revision &&
                        !is_at_retry_limit(scheduler, *pod);
    if (!might_differ)
        return;
    repeats_wake(scheduler->repeats, INT32_MAX, flushed_if_failed_by(engine_now(scheduler->engine)));
    for (size_t slot = queue->unschedulable_pods.len; slot-- > 0;) {
        struct queued_pod *queued = queue_find(queue, queue->unschedulable_pods.at[slot]);
        if (flush_due(queued) <= engine_now(scheduler->engine) && !is_at_retry_limit(scheduler, queued->pod))
            requeue_pod(scheduler, queued);
    }
    plan_flush(scheduler);
}

/* Count the skipped retries as if they had been made, so that the back-off and the next retry fall at the
 * right times. */
void resume_flushing(struct kube_scheduler *scheduler)
{
    const usec retry_period = LONGEST_UNSCHEDULABLE + FLUSH_PERIOD;
    usec now = engine_now(scheduler->engine);
    repeats_return_unschedulable(scheduler->repeats, flushed_if_failed_by(now - 1), NULL);
    EACH (pod, scheduler->queue.unschedulable_pods) {
        struct queued_pod *queued = queue_find(&scheduler->queue, *pod);
        if (flush_due(queued) >= now)
            continue;
        usec periods = (now - 1 - flush_due(queued)) / retry_period;
        queued->timestamp = flush_due(queued) + periods * retry_period;
        queued->rejections += (uint32_t)MIN(periods + 1, 64);
    }
    plan_flush(scheduler);
}
