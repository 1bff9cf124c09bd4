/* plugins.h - the shared objects that a command line names, as plugins that configurations can enable */
#ifndef POLICY_PLUGIN_HOST_PLUGINS_H
#define POLICY_PLUGIN_HOST_PLUGINS_H

#include "policy/common/permissions.h"
#include "policy/component/component.h"
#include "policy/kube/framework/config.h"

/* Load the granted files, and append to `resolved` a record of them.  Return 0, or -1 with err set; unload
 * the list either way, after every run has ended. */
int plugins_load(plugin_list *list, const struct permissions *permissions, struct catalog *catalog,
                 json_t *resolved, struct error *err);
void plugins_unload(plugin_list *list);

/* Reads that record, which loads nothing: a plugin that is missing gets a stand-in that fails when asked. */
extern const struct component_type plugin_host_component;

#endif
