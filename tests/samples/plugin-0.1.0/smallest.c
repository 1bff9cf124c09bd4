/* smallest.c - choose the smallest node that has `minimumCpus`, using only the header of release 0.1.0 */
#include <podsim/plugin.h>
#include <stdlib.h>

static void *create(podsim_call *call)
{
    double *minimum = malloc(sizeof *minimum);
    if (minimum)
        *minimum = podsim_arg_number(call, "minimumCpus", 0);
    else
        podsim_fail(call, "out of memory");
    return minimum;
}

static int64_t cpus_of(podsim_call *call, podsim_node node)
{
    return podsim_node_allocatable(call, node, PODSIM_CPU) / 1000;
}

static podsim_status filter(podsim_call *call, podsim_pod pod, podsim_node node)
{
    const double *minimum = podsim_state(call);
    (void)pod;
    return (double)cpus_of(call, node) < *minimum ? podsim_unschedulable(call, "node(s) are too small")
                                                  : PODSIM_SUCCESS;
}

static int64_t score(podsim_call *call, podsim_pod pod, podsim_node node)
{
    (void)pod;
    return cpus_of(call, node) < 100 ? 100 - cpus_of(call, node) : 0;
}

PODSIM_PLUGIN(.name = "Smallest", .depends_on = PODSIM_DEPENDS_ON_NODE, .create = create, .destroy = free,
              .filter = filter, .score = score);
