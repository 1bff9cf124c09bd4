/* plugins.h - load the shared objects that --plugin names, so that configurations can enable them */
#ifndef POLICY_PLUGIN_HOST_PLUGINS_H
#define POLICY_PLUGIN_HOST_PLUGINS_H

#include "policy/common/permissions.h"
#include "policy/component/component.h"
#include "policy/kube/framework/config.h"

/* Load the plugin files in `permissions`, and append a record of each to `resolved`.  Return 0, or -1 with
 * err set.  In both cases, call plugins_unload after every run has ended. */
int plugins_load(plugin_list *list, const struct permissions *permissions, struct catalog *catalog,
                 json_t *resolved, struct error *err);
void plugins_unload(plugin_list *list);

/* Reads those records from a stored run, and loads no code.  A plugin that is not loaded gets a placeholder,
 * which fails the run when it is called. */
extern const struct component_type plugin_host_component;

#endif
