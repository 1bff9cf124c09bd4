/* registry.h - the actions and plugins that a configuration can name */
#ifndef POLICY_VOLCANO_REGISTRY_H
#define POLICY_VOLCANO_REGISTRY_H

#include "policy/volcano/setup.h"

#define ACTION(action) extern const struct volcano_action action;
#include "policy/volcano/actions/actions.def"
#undef ACTION

#define PLUGIN(plugin) extern const struct volcano_plugin plugin;
#include "policy/volcano/plugins/plugins.def"
#undef PLUGIN

/* NULL ends each list. */
extern const struct volcano_action *const volcano_actions[];
extern const struct volcano_plugin *const volcano_plugins[];

#endif
