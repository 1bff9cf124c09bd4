/* registry.h - the deschedulers' plugins, by name */
#ifndef POLICY_DESCHEDULER_REGISTRY_H
#define POLICY_DESCHEDULER_REGISTRY_H

#include "policy/descheduler/plugin.h"
#include "policy/plugin_host/hooks.h"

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
