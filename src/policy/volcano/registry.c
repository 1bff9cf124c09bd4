#include "policy/volcano/registry.h"

const struct volcano_action *const volcano_actions[] = {
#define ACTION(action) &(action),
#include "policy/volcano/actions/actions.def"
#undef ACTION
    NULL,
};

const struct volcano_plugin *const volcano_plugins[] = {
#define PLUGIN(plugin) &(plugin),
#include "policy/volcano/plugins/plugins.def"
#undef PLUGIN
    NULL,
};
