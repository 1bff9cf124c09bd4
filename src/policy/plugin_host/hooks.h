/* hooks.h - a loaded plugin as Volcano and the descheduler see it
 *
 * When a plugin fails, the run fails.  From then on the hooks do nothing and return 0. */
#ifndef POLICY_PLUGIN_HOST_HOOKS_H
#define POLICY_PLUGIN_HOST_HOOKS_H

#include "policy/plugin_host/hook_types.h"

struct loaded_plugin;
struct policy;

/* Look up a loaded plugin from a component's `read`.  Return NULL if no plugin has that name.  If a stored
 * run used the plugin and it has not been loaded again, the result is a placeholder.  A placeholder has only
 * a node score, and its `start` fails the run. */
const struct plugin_hooks *policy_hooks(const struct policy *policy, const char *name);

/* Fill in `hooks` from `stages`. */
void adapt_to_hooks(struct loaded_plugin *plugin);

#endif
