/* wakeups.c - changes reach the view, and wake the pods that they might help
 *
 * A pod in the pool is woken only by an event that one of the plugins that refused it accepts.  Failing that,
 * every 30 s those that have waited over five minutes are tried again. */
#include "policy/kube/scheduler/scheduler_internal.h"

#define FLUSH_PERIOD (30 * SECOND)
#define LONGEST_IN_POOL (5 * MINUTE)

static void release_waiter(struct kube_scheduler *scheduler, struct waiter *waiter)
{
    account_queued(scheduler, waiter);
    queue_wake(&scheduler->queue, waiter, engine_now(scheduler->engine));
}

static bool is_helped(struct kube_scheduler *scheduler, const struct waiter *waiter, const struct wake *wake)
{
    return (waiter->wakes_on & BIT(wake->type)) &&
           (waiter->rejectors == NO_PLUGIN ||
            decider_hint(scheduler->decider, waiter->pod, waiter->profile, waiter->rejectors, wake));
}

static void wake_pool(struct kube_scheduler *scheduler, struct wake wake, int32_t highest_priority)
{
    struct queue *queue = &scheduler->queue;
    for (size_t slot = queue->pool.len; slot-- > 0 && queue->listeners[wake.type];) {
        struct waiter *waiter = queue_find(queue, queue->pool.at[slot]);
        if (scheduler->view->pods.at[waiter->pod].priority <= highest_priority &&
            is_helped(scheduler, waiter, &wake))
            release_waiter(scheduler, waiter);
    }
}

/* To a pod that was refused before the room was held, nothing has changed. */
void wake_for_freed_room(struct kube_scheduler *scheduler, const struct shape *holder, usec held_since)
{
    struct wake wake = { .type = WAKE_POD_GONE, .pod_before = holder };
    for (size_t slot = scheduler->queue.pool.len; slot-- > 0;) {
        struct waiter *waiter = queue_find(&scheduler->queue, scheduler->queue.pool.at[slot]);
        if (waiter->timestamp > held_since && is_helped(scheduler, waiter, &wake))
            release_waiter(scheduler, waiter);
    }
}

/* The room that a nomination held is free again for those who had to respect it. */
static void wake_for_lost_nomination(struct kube_scheduler *scheduler, const struct pod *nominee)
{
    if (nominee->nominated != NONE)
        wake_pool(scheduler, (struct wake){ .type = WAKE_POD_GONE, .pod_before = nominee->shape },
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

static usec flush_due(const struct waiter *waiter)
{
    return round_down(waiter->timestamp + LONGEST_IN_POOL, FLUSH_PERIOD) + FLUSH_PERIOD;
}

void plan_flush(struct kube_scheduler *scheduler)
{
    if (scheduler->next_flush == NEVER && scheduler->queue.pool.len)
        scheduler->next_flush = round_down(engine_now(scheduler->engine), FLUSH_PERIOD) + FLUSH_PERIOD;
}

static bool is_circling(const struct kube_scheduler *scheduler, uint32_t pod)
{
    return scheduler->stages && circles_have_caught(scheduler->stages, pod);
}

/* While the view stands still, a retry would only repeat its refusal, so none is made. */
void flush_pool(struct kube_scheduler *scheduler)
{
    struct queue *queue = &scheduler->queue;
    bool might_differ = false;
    scheduler->next_flush = NEVER;
    EACH (pod, queue->pool)
        might_differ |= queue_find(queue, *pod)->seen_revision != scheduler->view->revision &&
                        !is_circling(scheduler, *pod);
    if (!might_differ)
        return;
    for (size_t slot = queue->pool.len; slot-- > 0;) {
        struct waiter *waiter = queue_find(queue, queue->pool.at[slot]);
        if (flush_due(waiter) <= engine_now(scheduler->engine) && !is_circling(scheduler, waiter->pod))
            release_waiter(scheduler, waiter);
    }
    plan_flush(scheduler);
}

/* Count the retries that were passed over as made, so that back-off and the next retry come when they would
 * have. */
static void resume_flushing(struct kube_scheduler *scheduler)
{
    const usec lap = LONGEST_IN_POOL + FLUSH_PERIOD;
    usec now = engine_now(scheduler->engine);
    EACH (pod, scheduler->queue.pool) {
        struct waiter *waiter = queue_find(&scheduler->queue, *pod);
        if (flush_due(waiter) >= now)
            continue;
        usec laps = (now - 1 - flush_due(waiter)) / lap;
        waiter->timestamp = flush_due(waiter) + laps * lap;
        waiter->rejections += (uint32_t)MIN(laps + 1, 64);
    }
    plan_flush(scheduler);
}

static void observe_node(struct kube_scheduler *scheduler, const struct change *change)
{
    struct wake wake = { .node_before = scheduler->view->nodes[change->object->id],
                         .node_after = change->type == CHANGE_PUT ? change->object : NULL };
    cluster_apply(scheduler->view, change);
    if (!wake.node_before || !wake.node_after) {
        wake.type = wake.node_after ? WAKE_NODE_ADDED : WAKE_NODE_GONE;
        wake_pool(scheduler, wake, INT32_MAX);
        return;
    }
    wake.type = WAKE_NODE_CHANGED;
    wake_pool(scheduler, wake, INT32_MAX);
    wake.type = WAKE_NODE_OPENED;
    if (!node_taints_equal(wake.node_before, wake.node_after) ||
        (wake.node_before->node->unschedulable && !wake.node_after->node->unschedulable))
        wake_pool(scheduler, wake, INT32_MAX);
}

static void open_gate(struct kube_scheduler *scheduler, struct waiter *waiter)
{
    const struct profile *profile = &scheduler->config->profiles[waiter->profile];
    if (scheduler->view->pods.at[waiter->pod].shape->spec->gated &&
        profile_plugin(profile, &scheduling_gates_plugin, AT_PRE_ENQUEUE))
        return;
    if (scheduler->stages && !stages_admit(scheduler, waiter))
        return;
    account_until_now(scheduler, waiter, false);
    release_waiter(scheduler, waiter);
}

static void observe_new_pod(struct kube_scheduler *scheduler, const struct change *change)
{
    usec now = engine_now(scheduler->engine);
    cluster_apply(scheduler->view, change);
    tiers_rank(scheduler->config->tiers, scheduler->view, change->id);
    uint32_t profile = kube_config_profile_for(scheduler->config, change->shape);
    if (change->type == CHANGE_POD_FOUND) {
        wake_pool(scheduler, (struct wake){ .type = WAKE_POD_BOUND, .pod_after = change->shape }, INT32_MAX);
    } else if (profile != NONE) {
        run_charge(scheduler->run, change->id, because(CAUSE_STALE_CACHE), now);
        open_gate(scheduler, queue_add(&scheduler->queue, change->id, profile, now));
    }
}

static void observe_update(struct kube_scheduler *scheduler, struct waiter *waiter, const struct pod *before,
                           const struct shape *after)
{
    struct wake wake = { .type = waiter ? WAKE_SELF_CHANGED : WAKE_POD_CHANGED,
                         .pod_before = before->shape,
                         .pod_after = after };
    if (!waiter && before->node != NONE)
        wake_pool(scheduler, wake, INT32_MAX);
    else if (waiter && waiter->station == STATION_GATED)
        open_gate(scheduler, waiter);
    else if (waiter && waiter->station == STATION_POOL && is_helped(scheduler, waiter, &wake))
        release_waiter(scheduler, waiter);
}

static void observe_pod(struct kube_scheduler *scheduler, const struct change *change)
{
    struct waiter *waiter = queue_find(&scheduler->queue, change->id);
    struct pod before = scheduler->view->pods.at[change->id];
    bool wait_is_over = change->type == CHANGE_POD_BOUND || change->type == CHANGE_POD_GONE;
    bool frees_room = change->type == CHANGE_POD_UNBOUND || change->type == CHANGE_POD_GONE;
    cluster_apply(scheduler->view, change);
    if (waiter && (wait_is_over || frees_room))
        account_until_now(scheduler, waiter, false);
    if (waiter && wait_is_over)
        queue_remove(&scheduler->queue, waiter);
    if (waiter && change->type == CHANGE_POD_UNBOUND) {
        waiter->rejectors = 0;
        waiter->cycle_end = 0;
        waiter->has_reason = false;
        account_queued(scheduler, waiter);
        queue_put_back(&scheduler->queue, waiter, engine_now(scheduler->engine));
    }
    if (change->type == CHANGE_POD_BOUND)
        wake_pool(scheduler, (struct wake){ .type = WAKE_POD_BOUND, .pod_after = before.shape }, INT32_MAX);
    else if (change->type == CHANGE_POD_UPDATED)
        observe_update(scheduler, waiter, &before, change->shape);
    else if (frees_room && before.node != NONE)
        wake_pool(scheduler, (struct wake){ .type = WAKE_POD_GONE, .pod_before = before.shape }, INT32_MAX);
    else if (frees_room)
        wake_for_lost_nomination(scheduler, &before);
}

void observe_change(struct kube_scheduler *scheduler, const struct change *change)
{
    if (scheduler->next_flush == NEVER)
        resume_flushing(scheduler);
    if (scheduler->stages)
        stages_observe(scheduler, change);
    if (change->type <= CHANGE_DROP && change->object->kind == KIND_NODE)
        observe_node(scheduler, change);
    else if (change->type == CHANGE_POD_CREATED || change->type == CHANGE_POD_FOUND)
        observe_new_pod(scheduler, change);
    else if (change->type > CHANGE_POD_FOUND)
        observe_pod(scheduler, change);
    else
        cluster_apply(scheduler->view, change);
    if (change->type == CHANGE_RESERVED && change->value < 0)
        wake_pool(scheduler, (struct wake){ .type = WAKE_POD_GONE, .pod_before = change->shape }, INT32_MAX);
    if (scheduler->stages)
        stages_settle(scheduler);
}
