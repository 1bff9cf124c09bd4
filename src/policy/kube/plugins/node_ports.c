/* node_ports.c - NodePorts: refuse nodes on which one of the pod's host ports is already in use */
#include "policy/kube/framework/plugin.h"

static enum stage pre_filter(const struct call *call)
{
    return call->cycle->shape->spec->ports.len ? STAGE_RUN : STAGE_SKIP;
}

static filter_status filter(const struct call *call, uint32_t node)
{
    const struct cluster *cluster = call->cycle->cluster;
    EACH (pod, cluster->pods_on_node[node])
        if (host_ports_conflict(call->cycle->release, cluster_pod(cluster, *pod)->shape->spec,
                                call->cycle->shape->spec))
            return REASON(0);
    return 0;
}

static uint64_t reads_nothing_else(const struct call *call)
{
    (void)call;
    return 0;
}

static bool queueing_hint(const struct call *call, const struct cluster_event *event)
{
    return event->type == CLUSTER_EVENT_NODE_ADDED ||
           host_ports_conflict(call->cycle->release, event->pod_before->spec, call->cycle->shape->spec);
}

const struct kube_plugin node_ports_plugin = {
    .name = "NodePorts",
    .points = FILTERING,
    .needs_pre_filter = true,
    .pre_filter = pre_filter,
    .filter = filter,
    .context_digest = reads_nothing_else,
    .reasons = REASONS("node(s) didn't have free ports for the requested pod ports"),
    .retry_events =
        BIT(CLUSTER_EVENT_POD_GONE) | BIT(CLUSTER_EVENT_NODE_ADDED) | BIT(CLUSTER_EVENT_NODE_OPENED),
    .queueing_hint = queueing_hint,
};
