/* predicates.c - kube-scheduler's filters, in Volcano's order */
#include "policy/volcano/plugin.h"

struct args {
    bool node_affinity, taints, ports, pod_affinity, spread, volume_limits, volume_zone;
};

static const void *configure(struct arguments *arguments)
{
    struct args *args = ARENA_NEW(&arguments->decoder->catalog->arena, struct args, 1);
    args->node_affinity = argument_flag(arguments, "predicate.NodeAffinityEnable", true);
    args->taints = argument_flag(arguments, "predicate.TaintTolerationEnable", true);
    args->ports = argument_flag(arguments, "predicate.NodePortsEnable", true);
    args->pod_affinity = argument_flag(arguments, "predicate.PodAffinityEnable", true);
    args->spread = argument_flag(arguments, "predicate.PodTopologySpreadEnable", true);
    args->volume_limits = argument_flag(arguments, "predicate.NodeVolumeLimitsEnable", true);
    args->volume_zone = argument_flag(arguments, "predicate.VolumeZoneEnable", true);
    /* This is read only so that it raises no warning.  The cache changes no result. */
    argument_flag(arguments, "predicate.CacheEnable", false);
    if (argument_flag(arguments, "predicate.ProportionalEnable", false))
        notes_add(arguments->notes, NOTE_WARNING, 1, "predicate.ProportionalEnable",
                  "arguments of predicates are not modelled, and are ignored");
    return args;
}

static filter_status lacks_topology_label(const struct call *call, uint32_t node)
{
    filter_status found = topology_spread_plugin.filter(call, node);
    return found & UNRESOLVABLE ? found : 0;
}

static void add_unresolvable(struct profile_builder *builder, const struct kube_plugin *plugin, bool enabled)
{
    if (enabled)
        profile_builder_add_filter(builder, plugin, plugin, profile_builder_configure(builder, plugin, ""));
}

/* Unlike kube-scheduler, Volcano evicts no pod to satisfy pod anti-affinity, and has no default topology
 * spread constraints. */
static void add_filters(struct profile_builder *builder, const void *configured)
{
    const struct args *args = configured;
    add_unresolvable(builder, &node_unschedulable_plugin, true);
    add_unresolvable(builder, &node_affinity_plugin, args->node_affinity);
    add_unresolvable(builder, &taint_toleration_plugin, args->taints);
    add_unresolvable(builder, &volume_binding_plugin, true);
    if (args->ports)
        profile_builder_add_filter(builder, &node_ports_plugin, NULL, NULL);
    add_unresolvable(builder, &pod_affinity_plugin, args->pod_affinity);
    if (args->volume_limits)
        profile_builder_add_filter(builder, &volume_limits_plugin, NULL, NULL);
    add_unresolvable(builder, &volume_zone_plugin, args->volume_zone);
    /* Volcano would bind a second pod for a ReadWriteOncePod claim, but the kubelet would not start it. */
    profile_builder_add_filter(builder, &volume_restrictions_plugin, NULL, NULL);
    /* Nor would it start a pod whose device claims are not allocated. */
    add_unresolvable(builder, &dynamic_resources_plugin, true);
    if (!args->spread)
        return;
    struct kube_plugin *unresolvable = profile_builder_adapt(builder, &topology_spread_plugin);
    unresolvable->filter = lacks_topology_label;
    profile_builder_add_filter(
        builder, &topology_spread_plugin, unresolvable,
        profile_builder_configure(builder, unresolvable, "{\"defaultingType\":\"List\"}"));
}

const struct volcano_plugin volcano_predicates = {
    .name = "predicates",
    .configure = configure,
    .add_filters = add_filters,
};
