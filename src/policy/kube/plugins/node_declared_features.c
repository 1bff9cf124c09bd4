/* node_declared_features.c - NodeDeclaredFeatures: refuse nodes whose kubelet lacks a feature that the pod
 * uses */
#include "policy/kube/framework/plugin.h"

static enum stage pre_filter(const struct call *call)
{
    return call->cycle->shape->spec->node_features && call_has(call, FEATURE_NODE_DECLARED_FEATURES)
               ? STAGE_RUN
               : STAGE_SKIP;
}

static bool lacks_features(const struct call *call, const struct object *node)
{
    return call->cycle->shape->spec->node_features & ~node->node->features;
}

static filter_status filter(const struct call *call, uint32_t node)
{
    return lacks_features(call, call->cycle->cluster->nodes[node]) ? REASON(0) | UNRESOLVABLE : 0;
}

static bool queueing_hint(const struct call *call, const struct cluster_event *event)
{
    return !lacks_features(call, event->node_after) &&
           (!event->node_before || lacks_features(call, event->node_before));
}

const struct kube_plugin node_declared_features_plugin = {
    .name = "NodeDeclaredFeatures",
    .points = FILTERING,
    .needs_pre_filter = true,
    .pre_filter = pre_filter,
    .filter = filter,
    .reasons = REASONS("node(s) didn't match Pod's required features"),
    .retry_events = BIT(CLUSTER_EVENT_NODE_ADDED) | BIT(CLUSTER_EVENT_NODE_CHANGED),
    .queueing_hint = queueing_hint,
};
