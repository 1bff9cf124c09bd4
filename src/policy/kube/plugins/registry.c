/* registry.c - the default profile's plugins, among them those that leave our pods alone */
#include "policy/kube/framework/plugin.h"

/* The queue does their work. */
const struct kube_plugin scheduling_gates_plugin = { .name = "SchedulingGates",
                                                     .points = BIT(AT_PRE_ENQUEUE) };
static const struct kube_plugin priority_sort = { .name = "PrioritySort", .points = BIT(AT_QUEUE_SORT) };
static const struct kube_plugin binder = { .name = "DefaultBinder", .points = BIT(AT_BIND) };

/* A pod that names its node never reaches a scheduler. */
static const struct kube_plugin node_name = { .name = "NodeName", .points = BIT(AT_FILTER) };

/* What these would refuse is not modelled, and is counted when the trace is read. */
static const struct kube_plugin volume_restrictions = { .name = "VolumeRestrictions", .points = FILTERING };
static const struct kube_plugin volume_limits = { .name = "NodeVolumeLimits", .points = FILTERING };
static const struct kube_plugin volume_zone = { .name = "VolumeZone", .points = FILTERING };
const struct kube_plugin dynamic_resources_plugin = {
    .name = "DynamicResources",
    .points = BIT(AT_PRE_ENQUEUE) | FILTERING | BIT(AT_POST_FILTER) | BIT(AT_RESERVE) | BIT(AT_PRE_BIND),
};

const struct kube_plugin *const default_plugins[] = {
    &scheduling_gates_plugin,
    &priority_sort,
    &node_unschedulable_plugin,
    &node_name,
    &taint_toleration_plugin,
    &node_affinity_plugin,
    &node_ports_plugin,
    &resources_fit_plugin,
    &volume_restrictions,
    &volume_limits,
    &volume_binding_plugin,
    &volume_zone,
    &topology_spread_plugin,
    &pod_affinity_plugin,
    &dynamic_resources_plugin,
    &preemption_plugin,
    &balanced_allocation_plugin,
    &image_locality_plugin,
    &binder,
    NULL,
};

static const struct kube_plugin *const optional_plugins[] = {
    &coscheduling_plugin, &fgd_plugin,
    &best_fit_plugin,     &dot_product_plugin,
    &gpu_packing_plugin,  &gpu_clustering_plugin,
    &random_plugin,       NULL,
};

static const struct kube_plugin *find(const struct kube_plugin *const *list, const char *name)
{
    while (*list && !same((*list)->name, name))
        list++;
    return *list;
}

const struct kube_plugin *builtin_plugin(const char *name)
{
    const struct kube_plugin *plugin = find(default_plugins, name);
    return plugin ? plugin : find(optional_plugins, name);
}

void normalize_to_highest(int64_t *scores, size_t count, bool reversed)
{
    int64_t highest = 0;
    for (size_t i = 0; i < count; i++)
        highest = MAX(highest, scores[i]);
    for (size_t i = 0; i < count; i++) {
        int64_t share = highest ? 100 * scores[i] / highest : 0;
        scores[i] = reversed ? 100 - share : share;
    }
}
