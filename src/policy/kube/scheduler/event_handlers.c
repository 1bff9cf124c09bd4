/* event_handlers.c - turn each change into the cluster events that may wake unschedulable pods */
#include "policy/kube/scheduler/event_handlers.h"

#include "policy/kube/scheduler/accounting.h"
#include "policy/kube/scheduler/repeats.h"
#include "policy/kube/scheduler/requeue.h"
#include "policy/kube/scheduler/stages.h"

static void observe_node(struct kube_scheduler *scheduler, const struct change *change)
{
    struct cluster_event event = { .node_before =
                                       cluster_object(scheduler->view, KIND_NODE, change->object->id),
                                   .node_after = change->type == CHANGE_PUT ? change->object : NULL };
    cluster_apply(scheduler->view, change);
    if (!event.node_before || !event.node_after) {
        event.type = event.node_after ? CLUSTER_EVENT_NODE_ADDED : CLUSTER_EVENT_NODE_GONE;
        requeue_unschedulable(scheduler, event, INT32_MAX);
        return;
    }
    event.type = CLUSTER_EVENT_NODE_CHANGED;
    requeue_unschedulable(scheduler, event, INT32_MAX);
    event.type = CLUSTER_EVENT_NODE_OPENED;
    if (!node_taints_equal(event.node_before, event.node_after) ||
        (event.node_before->node->unschedulable && !event.node_after->node->unschedulable))
        requeue_unschedulable(scheduler, event, INT32_MAX);
}

static void observe_object(struct kube_scheduler *scheduler, const struct change *change)
{
    struct cluster_event event = { .object_before = cluster_object(scheduler->view, change->object->kind,
                                                                   change->object->id),
                                   .object_after = change->type == CHANGE_PUT ? change->object : NULL };
    cluster_apply(scheduler->view, change);
    if (event.object_before && event.object_after)
        event.type = CLUSTER_EVENT_OBJECT_CHANGED;
    else
        event.type = event.object_after ? CLUSTER_EVENT_OBJECT_ADDED : CLUSTER_EVENT_OBJECT_GONE;
    if (event.object_before || event.object_after)
        requeue_unschedulable(scheduler, event, INT32_MAX);
}

static void open_gate(struct kube_scheduler *scheduler, struct queued_pod *queued)
{
    const struct profile *profile = &scheduler->config->profiles[queued->profile];
    if (scheduler->view->pods.at[queued->pod].shape->spec->gated &&
        profile_plugin(profile, &scheduling_gates_plugin, AT_PRE_ENQUEUE))
        return;
    if (scheduler->stages && !stages_admit(scheduler, queued))
        return;
    account_until_now(scheduler, queued, false);
    requeue_pod(scheduler, queued);
}

static void observe_new_pod(struct kube_scheduler *scheduler, const struct change *change)
{
    usec now = engine_now(scheduler->engine);
    cluster_apply(scheduler->view, change);
    tiers_rank(scheduler->config->tiers, scheduler->view, change->id);
    uint32_t profile = kube_config_profile_for(scheduler->config, change->shape);
    if (change->type == CHANGE_POD_FOUND) {
        requeue_unschedulable(
            scheduler, (struct cluster_event){ .type = CLUSTER_EVENT_POD_BOUND, .pod_after = change->shape },
            INT32_MAX);
    } else if (profile != NONE) {
        run_charge(scheduler->run, change->id, because(CAUSE_STALE_CACHE), now);
        open_gate(scheduler, queue_add(&scheduler->queue, change->id, profile, now));
    }
}

static void observe_update(struct kube_scheduler *scheduler, struct queued_pod *queued,
                           const struct pod *before, const struct shape *after)
{
    struct cluster_event event = { .type = queued ? CLUSTER_EVENT_SELF_CHANGED : CLUSTER_EVENT_POD_CHANGED,
                                   .pod_before = before->shape,
                                   .pod_after = after };
    if (!queued && before->node != NONE)
        requeue_unschedulable(scheduler, event, INT32_MAX);
    else if (queued && queued->subqueue == SUBQUEUE_GATED)
        open_gate(scheduler, queued);
    else if (queued && queued->subqueue == SUBQUEUE_UNSCHEDULABLE &&
             (!scheduler_has(scheduler, FEATURE_QUEUEING_HINTS) || event_may_help(scheduler, queued, &event)))
        requeue_pod(scheduler, queued);
}

static void observe_pod(struct kube_scheduler *scheduler, const struct change *change)
{
    struct queued_pod *queued = queue_find(&scheduler->queue, change->id);
    struct pod before = scheduler->view->pods.at[change->id];
    bool wait_is_over = change->type == CHANGE_POD_BOUND || change->type == CHANGE_POD_GONE;
    bool frees_room = change->type == CHANGE_POD_UNBOUND || change->type == CHANGE_POD_GONE;
    if (queued)
        repeats_return(scheduler->repeats, queued);
    cluster_apply(scheduler->view, change);
    if (queued && (wait_is_over || frees_room))
        account_until_now(scheduler, queued, false);
    if (queued && wait_is_over)
        queue_remove(&scheduler->queue, queued);
    if (queued && change->type == CHANGE_POD_UNBOUND) {
        queued->rejectors = 0;
        queued->cycle_end = 0;
        queued->has_reason = false;
        account_queued(scheduler, queued);
        queue_put_back(&scheduler->queue, queued, engine_now(scheduler->engine));
    }
    if (change->type == CHANGE_POD_BOUND)
        requeue_unschedulable(
            scheduler, (struct cluster_event){ .type = CLUSTER_EVENT_POD_BOUND, .pod_after = before.shape },
            INT32_MAX);
    else if (change->type == CHANGE_POD_UPDATED)
        observe_update(scheduler, queued, &before, change->shape);
    else if (frees_room && before.node != NONE)
        requeue_unschedulable(
            scheduler, (struct cluster_event){ .type = CLUSTER_EVENT_POD_GONE, .pod_before = before.shape },
            INT32_MAX);
    else if (frees_room)
        wake_for_lost_nomination(scheduler, &before);
}

void observe_change(struct kube_scheduler *scheduler, const struct change *change)
{
    if (scheduler->next_flush == NEVER)
        resume_flushing(scheduler);
    if (scheduler->stages)
        stages_observe(scheduler, change);
    repeats_observe(scheduler->repeats, change);
    if (change_node(change))
        observe_node(scheduler, change);
    else if (change_is_object(change))
        observe_object(scheduler, change);
    else if (change_adds_pod(change))
        observe_new_pod(scheduler, change);
    else if (change_alters_pod(change))
        observe_pod(scheduler, change);
    else
        cluster_apply(scheduler->view, change);
    if (change->type == CHANGE_RESERVED && change->value < 0)
        requeue_unschedulable(
            scheduler, (struct cluster_event){ .type = CLUSTER_EVENT_POD_GONE, .pod_before = change->shape },
            INT32_MAX);
    if (scheduler->stages)
        stages_run_requests(scheduler);
}
