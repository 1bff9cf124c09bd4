/* loaded_plugin.h - a plugin from --plugin, with its interfaces to each scheduler */
#ifndef POLICY_PLUGIN_HOST_LOADED_PLUGIN_H
#define POLICY_PLUGIN_HOST_LOADED_PLUGIN_H

#include "include/podsim/plugin.h"
#include "policy/kube/framework/config.h"
#include "policy/plugin_host/hook_types.h"

/* A stored run's arguments have this key if some of them were left out: see policy/stored_policy.h. */
#define WITHHELD_ARGUMENTS "podsim/withheld"

/* The struct and its strings live in the catalog's arena. */
struct loaded_plugin {
    struct kube_plugin kube; /* must be first, for as_loaded */
    struct plugin_hooks hooks;
    struct podsim_plugin stages;
    const char *file;
    const char *digest;  /* a hash of the file's contents */
    bool hooks_are_used; /* some component has looked up the hooks */
    bool differs;        /* the file differs from the build that a stored run used */
    void *library;       /* NULL for a placeholder: a stored run's plugin that is not loaded */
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
