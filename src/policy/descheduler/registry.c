#include "policy/descheduler/registry.h"

#include "base/suggest.h"

#define UNMODELLED(plugin_name, plugin_round)                                                                \
    (&(const struct deschedule_plugin){ .name = (plugin_name), .round = (plugin_round) })

static const struct {
    const struct deschedule_plugin *plugin;
    bool only_koordinator;
} entries[] = {
    { &high_node_utilization_plugin, false },
    { &low_node_utilization_plugin, false },
    { &pod_life_time_plugin, false },
    { &remove_duplicates_plugin, false },
    { &violated_anti_affinity_plugin, false },
    { &violated_node_affinity_plugin, false },
    { &violated_spread_plugin, false },
    { &violated_taints_plugin, false },
    { UNMODELLED("RemoveFailedPods", ROUND_DESCHEDULE), false },
    { UNMODELLED("RemovePodsHavingTooManyRestarts", ROUND_DESCHEDULE), false },
    { &custom_priority_plugin, true },
    { UNMODELLED("FragmentationAware", ROUND_BALANCE), true },
    { UNMODELLED("LowNodeLoad", ROUND_BALANCE), true },
    { UNMODELLED("ScaleDownBinPack", ROUND_BALANCE), true },
};

const struct deschedule_plugin *deschedule_plugin_named(const char *name, bool koordinator)
{
    for (size_t i = 0; i < ARRAY_LEN(entries); i++)
        if (same(entries[i].plugin->name, name) && (koordinator || !entries[i].only_koordinator))
            return entries[i].plugin;
    return NULL;
}

void deschedule_plugin_unknown(struct decoder *decoder, const char *name, bool koordinator)
{
    struct suggestion nearest = { 0 };
    suggestion_consider(&nearest, name, "DefaultEvictor");
    suggestion_consider(&nearest, name, "MigrationController");
    for (size_t i = 0; i < ARRAY_LEN(entries); i++)
        suggestion_consider(&nearest, name, entries[i].plugin->name);
    if (!koordinator && (deschedule_plugin_named(name, true) || same(name, "MigrationController")))
        decode_fail(decoder, name, "%s is Koordinator's plugin; use it in a DeschedulerConfiguration", name);
    decode_fail(decoder, *name ? name : "plugins",
                "there is no descheduler plugin \"%s\"; %spodsim-descheduling(7) lists them", name,
                suggestion_text(&nearest).text);
}
