/* registry.h - the deschedulers' plugins, by name */
#ifndef POLICY_DESCHEDULER_REGISTRY_H
#define POLICY_DESCHEDULER_REGISTRY_H

#include "policy/descheduler/plugin.h"
#include "policy/plugin_host/hooks.h"

/* The adapter for every plugin from --plugin.  It runs under that plugin's name, at either extension
 * point. */
extern const struct deschedule_plugin loaded_deschedule_plugin;

struct loaded_args {
    const struct plugin_hooks *hooks;
    const char *json; /* or empty */
};

/* Return NULL if there is no such plugin.  Koordinator has all of the Kubernetes descheduler's plugins, and
 * some of its own. */
const struct deschedule_plugin *deschedule_plugin_named(const char *name, bool koordinator);

/* Report an unknown plugin name through the decoder, with a suggestion. */
void deschedule_plugin_unknown(struct decoder *decoder, const char *name, bool koordinator);

#endif
