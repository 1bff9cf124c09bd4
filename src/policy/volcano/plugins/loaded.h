/* loaded.h - a plugin of the user's own, as one of Volcano's */
#ifndef POLICY_VOLCANO_PLUGINS_LOADED_H
#define POLICY_VOLCANO_PLUGINS_LOADED_H

#include "policy/plugin_host/hooks.h"
#include "policy/volcano/plugin.h"

/* The entry has only its plugin and its arguments. */
struct volcano_entry loaded_entry(struct decoder *decoder, const struct plugin_hooks *hooks,
                                  struct value arguments);

#endif
