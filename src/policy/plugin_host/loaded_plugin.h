/* loaded_plugin.h - a plugin from --plugin, with its interfaces to each scheduler */
#ifndef POLICY_PLUGIN_HOST_LOADED_PLUGIN_H
#define POLICY_PLUGIN_HOST_LOADED_PLUGIN_H

#include "include/podsim/plugin.h"
#include "policy/kube/framework/config.h"
#include "policy/plugin_host/hook_types.h"

/* It lives in the catalog's arena, as its texts do. */
struct loaded_plugin {
    struct kube_plugin kube; /* first, so that a call leads back here */
    struct plugin_hooks hooks;
    struct podsim_plugin stages;
    const char *file;
    const char *digest;  /* of the file */
    bool hooks_are_used; /* some part has looked up its hooks */
    bool differs;        /* from the file that a stored run used */
    void *library;       /* NULL if it only stands in for one that a stored run used */
};

static inline const struct loaded_plugin *as_loaded(const struct kube_plugin *plugin)
{
    return (const struct loaded_plugin *)plugin;
}

/* NULL if the list has no plugin of that name. */
static inline struct loaded_plugin *loaded_plugin_named(const plugin_list *list, const char *name)
{
    EACH (plugin, *list)
        if (same((*plugin)->name, name))
            return (struct loaded_plugin *)*plugin;
    return NULL;
}

#endif
