/* balanced.c - NodeResourcesBalancedAllocation as a loaded plugin, for nodes that have CPU and memory */
#include <podsim/plugin.h>

static double fullness(podsim_call *call, podsim_pod pod, podsim_node node, int resource)
{
    double share =
        (double)(podsim_node_requested(call, node, resource) + podsim_pod_request(call, pod, resource)) /
        (double)podsim_node_allocatable(call, node, resource);
    return share < 1 ? share : 1;
}

static int64_t score(podsim_call *call, podsim_pod pod, podsim_node node)
{
    double gap = fullness(call, pod, node, PODSIM_CPU) - fullness(call, pod, node, PODSIM_MEMORY);
    return (int64_t)((1 - (gap < 0 ? -gap : gap) / 2) * 100);
}

PODSIM_PLUGIN(.name = "Balanced", .depends_on = PODSIM_DEPENDS_ON_USAGE, .score = score);
