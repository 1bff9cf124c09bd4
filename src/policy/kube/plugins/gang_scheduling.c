/* gang_scheduling.c - GangScheduling: Kubernetes' own gangs
 *
 * From v1.36 the scheduling loop places a whole group in one cycle, so enabling the plugin only turns that
 * on: see kube/scheduler/pod_group_cycle.c.  In v1.35 members are placed one by one, and each holds its node
 * at Permit until the minimum have nodes. */
#include "policy/kube/framework/loop.h"

#define PERMIT_TIMEOUT (5 * MINUTE)

static struct permit permit(const struct call *call, uint32_t node)
{
    const struct pod_group_members *members = loop_pod_group(call);
    (void)node;
    if (!members || !call_has(call, FEATURE_GANGS_WAIT_AT_PERMIT))
        return (struct permit){ .answer = PERMIT_ALLOW };
    const struct run *run = engine_run(loop_engine(call));
    bool is_complete = members->placed >= run->gangs[run->pods.at[call->cycle->pod_id].member.gang].minimum;
    EACH (member, members->pods)
        if (is_complete)
            loop_allow(call, *member);
        else if (cluster_pod(call->cycle->cluster, *member)->node == NONE)
            loop_activate(call, *member);
    return (struct permit){ is_complete ? PERMIT_ALLOW : PERMIT_WAIT, PERMIT_TIMEOUT, because(CAUSE_GANG) };
}

const struct kube_plugin gang_scheduling_plugin = {
    .name = "GangScheduling",
    .points = BIT(AT_PRE_ENQUEUE) | BIT(AT_PERMIT),
    .retry_events = BIT(CLUSTER_EVENT_POD_GONE) | NODE_EVENTS,
    .permit = permit,
};

/* A group's cycle does the work of these two plugins, whether or not a profile names them. */
const struct kube_plugin topology_placement_plugin = { .name = "TopologyPlacementGenerator" };
const struct kube_plugin pod_group_pods_count_plugin = { .name = "PodGroupPodsCount" };
