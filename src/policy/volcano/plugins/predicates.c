/* predicates.c - kube-scheduler's filters, in Volcano's order */
#include "policy/volcano/plugin.h"

struct args {
    bool node_affinity, taints, ports, pod_affinity, spread;
};

static const void *configure(struct arguments *arguments)
{
    struct args *args = ARENA_NEW(&arguments->decoder->catalog->arena, struct args, 1);
    args->node_affinity = argument_flag(arguments, "predicate.NodeAffinityEnable", true);
    args->taints = argument_flag(arguments, "predicate.TaintTolerationEnable", true);
    args->ports = argument_flag(arguments, "predicate.NodePortsEnable", true);
    args->pod_affinity = argument_flag(arguments, "predicate.PodAffinityEnable", true);
    args->spread = argument_flag(arguments, "predicate.PodTopologySpreadEnable", true);
    /* What the first two would refuse is counted when the trace is read, and the cache changes no answer. */
    argument_flag(arguments, "predicate.NodeVolumeLimitsEnable", true);
    argument_flag(arguments, "predicate.VolumeZoneEnable", true);
    argument_flag(arguments, "predicate.CacheEnable", false);
    if (argument_flag(arguments, "predicate.ProportionalEnable", false))
        notes_add(arguments->notes, NOTE_WARNING, 1, "predicate.ProportionalEnable",
                  "arguments of predicates are not modelled");
    return args;
}

static filter_status lacks_topology_label(const struct call *call, uint32_t node)
{
    filter_status found = topology_spread_plugin.filter(call, node);
    return found & UNRESOLVABLE ? found : 0;
}

static void add_hopeless(struct node_judges *judges, const struct kube_plugin *plugin, bool enabled)
{
    if (enabled)
        node_judges_add_filter(judges, plugin, plugin, node_judges_configure(judges, plugin, ""));
}

/* Unlike kube-scheduler, Volcano evicts nobody to satisfy pod anti-affinity, and has no default spread rules.
 */
static void add_filters(struct node_judges *judges, const void *configured)
{
    const struct args *args = configured;
    add_hopeless(judges, &node_unschedulable_plugin, true);
    add_hopeless(judges, &node_affinity_plugin, args->node_affinity);
    add_hopeless(judges, &taint_toleration_plugin, args->taints);
    add_hopeless(judges, &volume_binding_plugin, true);
    if (args->ports)
        node_judges_add_filter(judges, &node_ports_plugin, NULL, NULL);
    add_hopeless(judges, &pod_affinity_plugin, args->pod_affinity);
    if (!args->spread)
        return;
    struct kube_plugin *hopeless = node_judges_adapt(judges, &topology_spread_plugin);
    hopeless->filter = lacks_topology_label;
    node_judges_add_filter(judges, &topology_spread_plugin, hopeless,
                           node_judges_configure(judges, hopeless, "{\"defaultingType\":\"List\"}"));
}

const struct volcano_plugin volcano_predicates = {
    .name = "predicates",
    .configure = configure,
    .add_filters = add_filters,
};
