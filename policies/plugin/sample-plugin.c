/* sample-plugin.c - pack pods tightly, but leave some CPU free on every node for bursts
 *
 *     cc -shared -fPIC $(pkg-config --cflags podsim) -o sample.so sample-plugin.c
 *     podsim compare TRACE --plugin sample.so -p default -p scheduler.yaml
 *
 * Copy it to start a plugin of your own; podsim-plugins(7) walks through it. */
#include <podsim/plugin.h>
#include <stdlib.h>

struct settings {
    double headroom_percent;
};

static void *create(podsim_call *call)
{
    struct settings *settings = malloc(sizeof *settings);
    if (!settings) {
        podsim_fail(call, "out of memory");
        return NULL;
    }
    settings->headroom_percent = podsim_arg_number(call, "headroomPercent", 5);
    if (settings->headroom_percent < 0 || settings->headroom_percent >= 100)
        podsim_fail(call, "headroomPercent is %g; write from 0 to 99", settings->headroom_percent);
    return settings;
}

/* How much of the node's CPU would be requested if the pod were placed on it. */
static double percent_full(podsim_call *call, podsim_pod pod, podsim_node node)
{
    int64_t size = podsim_node_allocatable(call, node, PODSIM_CPU);
    int64_t wanted =
        podsim_node_requested(call, node, PODSIM_CPU) + podsim_pod_request(call, pod, PODSIM_CPU);
    return wanted >= size ? 100 : 100 * (double)wanted / (double)size;
}

/* A pod that requests no CPU uses no headroom, so skip the filter for it. */
static podsim_status pre_filter(podsim_call *call, podsim_pod pod)
{
    return podsim_pod_request(call, pod, PODSIM_CPU) ? PODSIM_SUCCESS : PODSIM_SKIP;
}

/* An empty node accepts any pod.  Otherwise the largest pods would fit nowhere. */
static podsim_status filter(podsim_call *call, podsim_pod pod, podsim_node node)
{
    const struct settings *settings = podsim_state(call);
    if (percent_full(call, pod, node) > 100 - settings->headroom_percent &&
        podsim_node_requested(call, node, PODSIM_CPU) > 0)
        return podsim_unschedulable(call, "node(s) would be left with too little headroom");
    return PODSIM_SUCCESS;
}

static int64_t score(podsim_call *call, podsim_pod pod, podsim_node node)
{
    return (int64_t)percent_full(call, pod, node);
}

/* The stages read only requested and allocatable resources, so podsim may cache their results. */
PODSIM_PLUGIN(.name = "sample-plugin", .depends_on = PODSIM_DEPENDS_ON_USAGE, .create = create,
              .destroy = free, .pre_filter = pre_filter, .filter = filter, .score = score);
