/* hooks.h - a loaded plugin as Volcano and the descheduler see it
 *
 * A plugin's failure is the run's; its hooks then give 0 and do nothing. */
#ifndef POLICY_PLUGIN_HOST_HOOKS_H
#define POLICY_PLUGIN_HOST_HOOKS_H

#include "policy/plugin_host/hook_types.h"

struct loaded_plugin;
struct policy;

/* For a part's `read`; NULL if no plugin has that name.  One that a stored run used, and that has not been
 * loaded again, has only a node score, and fails the run as it starts. */
const struct plugin_hooks *policy_hooks(const struct policy *policy, const char *name);

/* Fill in `hooks` from `stages`. */
void adapt_to_hooks(struct loaded_plugin *plugin);

#endif
