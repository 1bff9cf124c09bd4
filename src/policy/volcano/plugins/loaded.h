/* loaded.h - make a Volcano plugin from a plugin that the user has loaded */
#ifndef POLICY_VOLCANO_PLUGINS_LOADED_H
#define POLICY_VOLCANO_PLUGINS_LOADED_H

#include "policy/plugin_host/hooks.h"
#include "policy/volcano/plugin.h"

/* Only `plugin` and `args` are set in the result. */
struct volcano_entry loaded_entry(struct decoder *decoder, const struct plugin_hooks *hooks,
                                  struct value arguments);

#endif
