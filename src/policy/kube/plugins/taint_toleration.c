/* taint_toleration.c - TaintToleration: keep pods away from taints that they do not tolerate
 *
 * The filter handles NoSchedule and NoExecute, and the score handles PreferNoSchedule. */
#include "policy/kube/framework/plugin.h"

static bool tolerates(const struct call *call, const struct object *node)
{
    return node && node_rules_tolerate_node(call->cycle->shape->spec->node_rules, node);
}

static filter_status filter(const struct call *call, uint32_t node)
{
    return tolerates(call, call->cycle->cluster->nodes[node]) ? 0 : REASON(0) | UNRESOLVABLE;
}

static int64_t score(const struct call *call, uint32_t node)
{
    int64_t untolerated = 0;
    EACH (taint, call->cycle->cluster->nodes[node]->node->taints)
        untolerated += taint->effect == EFFECT_PREFER_NO_SCHEDULE &&
                       !node_rules_tolerate(call->cycle->shape->spec->node_rules, taint);
    return untolerated;
}

static void normalize(const struct call *call, const uint32_t *nodes, int64_t *scores, size_t count)
{
    (void)call, (void)nodes;
    normalize_to_highest(scores, count, true);
}

static bool queueing_hint(const struct call *call, const struct cluster_event *event)
{
    if (event->type == CLUSTER_EVENT_SELF_CHANGED)
        return event->pod_after->spec->node_rules != event->pod_before->spec->node_rules;
    return tolerates(call, event->node_after) && !tolerates(call, event->node_before);
}

const struct kube_plugin taint_toleration_plugin = {
    .name = "TaintToleration",
    .points = BIT(AT_FILTER) | SCORING,
    .weight = 3,
    .dependence = DEPENDS_ON_NODE,
    .needs_pre_score = true,
    .filter = filter,
    .reasons = REASONS("node(s) had untolerated taint(s)"),
    .score = score,
    .normalize = normalize,
    .retry_events =
        BIT(CLUSTER_EVENT_NODE_ADDED) | BIT(CLUSTER_EVENT_NODE_CHANGED) | BIT(CLUSTER_EVENT_SELF_CHANGED),
    .queueing_hint = queueing_hint,
};
