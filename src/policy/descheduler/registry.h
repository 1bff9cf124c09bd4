/* registry.h - the deschedulers' plugins, by name */
#ifndef POLICY_DESCHEDULER_REGISTRY_H
#define POLICY_DESCHEDULER_REGISTRY_H

#include "policy/descheduler/config.h"
#include "policy/plugin_host/hooks.h"

extern const struct deschedule_plugin custom_priority_plugin, high_node_utilization_plugin,
    low_node_utilization_plugin, pod_life_time_plugin, remove_duplicates_plugin,
    violated_anti_affinity_plugin, violated_node_affinity_plugin, violated_taints_plugin,
    violated_spread_plugin;

/* Stands for each plugin of --plugin, under that plugin's name and in either round. */
extern const struct deschedule_plugin loaded_deschedule_plugin;

struct loaded_args {
    const struct plugin_hooks *hooks;
    const char *json; /* or empty */
};

/* Koordinator has all of the Kubernetes descheduler's plugins, and its own.  NULL if there is none. */
const struct deschedule_plugin *deschedule_plugin_named(const char *name, bool koordinator);

/* Fail for a name that is no plugin's. */
void deschedule_plugin_unknown(struct decoder *decoder, const char *name, bool koordinator);

#endif
