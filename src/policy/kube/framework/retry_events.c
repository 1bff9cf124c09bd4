/* retry_events.c - whether an event justifies another attempt for a refused pod
 *
 * With queueing hints, each plugin that refused the pod judges the event.  Before them, the event's type
 * sufficed, but the scheduler itself sifted the events about nodes and about bound pods. */
#include "policy/kube/framework/framework_internal.h"

/* Upstream's preCheckForNode: the checks that a kubelet makes too, and taints. */
static bool node_would_admit(const struct framework *framework, uint32_t node)
{
    uint32_t only = framework->cycle.pod->only_node;
    for (size_t index = 0; index < framework->profile->plugin_count; index++) {
        const struct call *call = &framework->call[index];
        if (call->plugin == &resources_fit_plugin)
            call->plugin->pre_filter(call);
        if ((call->plugin == &resources_fit_plugin || call->plugin == &node_affinity_plugin ||
             call->plugin == &node_ports_plugin || call->plugin == &taint_toleration_plugin) &&
            call->plugin->filter(call, node))
            return false;
    }
    return only == NONE || only == node;
}

static bool is_wanted_neighbour(const struct call *call, const struct shape *bound)
{
    const struct shape *shape = call->cycle->shape;
    if (call->plugin == &topology_spread_plugin && call_has(call, FEATURE_BINDINGS_WAKE_SPREAD) &&
        bound->namespace == shape->namespace)
        return true;
    EACH (term, shape->terms)
        if (term->kind == TERM_REQUIRED && cluster_matches(call->cycle->cluster, &term->pods, bound))
            return true;
    return false;
}

static bool wakes_without_hints(const struct framework *framework, const struct call *call,
                                const struct cluster_event *event)
{
    if (event->node_after)
        return node_would_admit(framework, event->node_after->id);
    bool is_about_bound_pod =
        event->type == CLUSTER_EVENT_POD_BOUND || event->type == CLUSTER_EVENT_POD_CHANGED;
    if (is_about_bound_pod &&
        (call->plugin == &topology_spread_plugin || call->plugin == &pod_affinity_plugin))
        return is_wanted_neighbour(call, event->pod_after);
    return !is_about_bound_pod || !call->plugin->queueing_hint || call->plugin->queueing_hint(call, event);
}

static bool wakes(const struct framework *framework, const struct call *call,
                  const struct cluster_event *event)
{
    if (!call_has(call, FEATURE_QUEUEING_HINTS))
        return wakes_without_hints(framework, call, event);
    return event->type == CLUSTER_EVENT_NODE_OPENED || !call->plugin->queueing_hint ||
           call->plugin->queueing_hint(call, event);
}

bool framework_queueing_hint(struct framework *framework, uint32_t pod, uint32_t profile, uint64_t rejectors,
                             const struct cluster_event *event)
{
    const struct object *object = event->object_after ? event->object_after : event->object_before;
    cycle_begin(framework, pod, profile);
    EACH_BIT (index, rejectors) {
        const struct call *call = &framework->call[index];
        if ((call->plugin->retry_events & BIT(event->type)) &&
            (!object || call->plugin->retry_kinds[object->kind]) && wakes(framework, call, event))
            return true;
    }
    return false;
}
