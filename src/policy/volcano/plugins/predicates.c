/* predicates.c - kube-scheduler's filters, in Volcano's order */
#include "policy/volcano/plugin.h"

struct args {
    bool node_affinity, taints, ports, pod_affinity, spread, volume_limits, volume_zone, volume_binding;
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
    args->volume_binding = argument_flag(arguments, "predicate.VolumeBindingEnable", true);
    if (!argument_flag(arguments, "predicate.DynamicResourceAllocationEnable", true))
        notes_add(arguments->notes, NOTE_WARNING, 1, "",
                  "configurations turn off predicate.DynamicResourceAllocationEnable, but podsim still "
                  "allocates device claims");
    /* This is read only so that it raises no warning.  The cache changes no result. */
    argument_flag(arguments, "predicate.CacheEnable", false);
    return args;
}

static filter_status lacks_topology_label(const struct call *call, uint32_t node)
{
    filter_status found = topology_spread_plugin.filter(call, node);
    return found & UNRESOLVABLE ? found : 0;
}

static filter_status lacks_affine_pod(const struct call *call, uint32_t node)
{
    filter_status found = pod_affinity_plugin.filter(call, node);
    return found & UNRESOLVABLE ? found : 0;
}

/* Add a filter that evictions may satisfy, except where `unresolvable` refuses too. */
static void add_partly_resolvable(struct profile_builder *builder, const struct kube_plugin *plugin,
                                  filter_status (*unresolvable)(const struct call *call, uint32_t node))
{
    struct kube_plugin *narrowed = profile_builder_adapt(builder, plugin);
    narrowed->filter = unresolvable;
    narrowed->filter_among = NULL;
    narrowed->filter_block = NULL;
    profile_builder_add_filter(builder, plugin, narrowed, profile_builder_configure(builder, plugin, ""));
}

static void add_unresolvable(struct profile_builder *builder, const struct kube_plugin *plugin, bool enabled)
{
    if (enabled)
        profile_builder_add_filter(builder, plugin, plugin, profile_builder_configure(builder, plugin, ""));
}

static void add_filters(struct profile_builder *builder, const void *configured)
{
    const struct args *args = configured;
    add_unresolvable(builder, &node_unschedulable_plugin, true);
    add_unresolvable(builder, &node_affinity_plugin, args->node_affinity);
    add_unresolvable(builder, &taint_toleration_plugin, args->taints);
    add_unresolvable(builder, &volume_binding_plugin, args->volume_binding);
    if (args->ports)
        profile_builder_add_filter(builder, &node_ports_plugin, NULL, NULL);
    if (args->pod_affinity)
        add_partly_resolvable(builder, &pod_affinity_plugin, lacks_affine_pod);
    if (args->volume_limits)
        profile_builder_add_filter(builder, &volume_limits_plugin, NULL, NULL);
    add_unresolvable(builder, &volume_zone_plugin, args->volume_zone);
    /* Volcano would bind a second pod for a ReadWriteOncePod claim, but the kubelet would not start it. */
    profile_builder_add_filter(builder, &volume_restrictions_plugin, NULL, NULL);
    /* Nor would it start a pod whose device claims are not allocated. */
    add_unresolvable(builder, &dynamic_resources_plugin, true);
    if (args->spread)
        add_partly_resolvable(builder, &topology_spread_plugin, lacks_topology_label);
}

const struct volcano_plugin volcano_predicates = {
    .name = "predicates",
    .configure = configure,
    .add_filters = add_filters,
};
