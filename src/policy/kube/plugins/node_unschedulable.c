/* node_unschedulable.c - NodeUnschedulable: refuse cordoned nodes, unless the pod tolerates the cordon */
#include "policy/kube/framework/plugin.h"

static const void *configure(struct decoder *decoder, struct value args)
{
    (void)args;
    struct taint cordon = { decoder->catalog->cordon_key, 0, EFFECT_NO_SCHEDULE };
    return arena_copy(&decoder->catalog->arena, &cordon, sizeof cordon);
}

static bool tolerates_cordon(const struct call *call)
{
    return node_rules_tolerate(call->cycle->shape->spec->node_rules, call->args);
}

static filter_status filter(const struct call *call, uint32_t node)
{
    return call->cycle->cluster->nodes[node]->node->unschedulable && !tolerates_cordon(call)
               ? REASON(0) | UNRESOLVABLE
               : 0;
}

static bool queueing_hint(const struct call *call, const struct cluster_event *event)
{
    if (event->type == CLUSTER_EVENT_SELF_CHANGED)
        return tolerates_cordon(call);
    return !event->node_after->node->unschedulable &&
           (!event->node_before || event->node_before->node->unschedulable);
}

const struct kube_plugin node_unschedulable_plugin = {
    .name = "NodeUnschedulable",
    .points = BIT(AT_FILTER),
    .dependence = DEPENDS_ON_NODE,
    .configure = configure,
    .filter = filter,
    .reasons = REASONS("node(s) were unschedulable"),
    .retry_events =
        BIT(CLUSTER_EVENT_NODE_ADDED) | BIT(CLUSTER_EVENT_NODE_CHANGED) | BIT(CLUSTER_EVENT_SELF_CHANGED),
    .queueing_hint = queueing_hint,
};
