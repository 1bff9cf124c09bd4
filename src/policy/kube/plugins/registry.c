/* registry.c - the lists of built-in plugins, and the default plugins that need no code of their own */
#include "policy/kube/framework/plugin.h"

#define DEFAULT_PLUGIN(plugin) extern const struct kube_plugin plugin;
#define OPTIONAL_PLUGIN(plugin) extern const struct kube_plugin plugin;
#include "policy/kube/plugins/plugins.def"
#undef DEFAULT_PLUGIN
#undef OPTIONAL_PLUGIN

/* The queue and the scheduling loop do the work of these plugins. */
const struct kube_plugin scheduling_gates_plugin = { .name = "SchedulingGates",
                                                     .points = BIT(AT_PRE_ENQUEUE) };
const struct kube_plugin priority_sort_plugin = { .name = "PrioritySort", .points = BIT(AT_QUEUE_SORT) };
const struct kube_plugin binder_plugin = { .name = "DefaultBinder", .points = BIT(AT_BIND) };

/* A pod that sets nodeName never reaches a scheduler. */
const struct kube_plugin node_name_plugin = { .name = "NodeName", .points = BIT(AT_FILTER) };

const struct kube_plugin *const default_plugins[] = {
#define DEFAULT_PLUGIN(plugin) &(plugin),
#define OPTIONAL_PLUGIN(plugin)
#include "policy/kube/plugins/plugins.def"
#undef DEFAULT_PLUGIN
#undef OPTIONAL_PLUGIN
    NULL,
};

static const struct kube_plugin *const all_plugins[] = {
#define DEFAULT_PLUGIN(plugin) &(plugin),
#define OPTIONAL_PLUGIN(plugin) &(plugin),
#include "policy/kube/plugins/plugins.def"
#undef DEFAULT_PLUGIN
#undef OPTIONAL_PLUGIN
};

const struct kube_plugin *builtin_plugin(const char *name)
{
    for (size_t i = 0; i < ARRAY_LEN(all_plugins); i++)
        if (same(all_plugins[i]->name, name))
            return all_plugins[i];
    return NULL;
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
