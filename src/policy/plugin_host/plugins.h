/* plugins.h - the shared objects that a command line names, as plugins that configurations can enable */
#ifndef POLICY_PLUGIN_HOST_PLUGINS_H
#define POLICY_PLUGIN_HOST_PLUGINS_H

#include "include/podsim/plugin.h"
#include "policy/common/permissions.h"
#include "policy/component/component.h"
#include "policy/kube/framework/config.h"
#include "policy/plugin_host/hooks.h"

/* It lives in the catalog's arena, as its texts do. */
struct loaded_plugin {
    struct kube_plugin kube; /* first, so that a call leads back here */
    struct plugin_hooks hooks;
    struct podsim_plugin stages;
    const char *file;
    const char *digest; /* of the file */
    bool is_wanted;     /* some part has looked up its hooks */
    bool differs;       /* from the file that a stored run used */
    void *library;      /* NULL if it only stands in for one that a stored run used */
};

static inline const struct loaded_plugin *as_loaded(const struct kube_plugin *plugin)
{
    return (const struct loaded_plugin *)plugin;
}

/* Load the granted files, and append to `resolved` a record of them.  Return 0, or -1 with err set; unload
 * the list either way, after every run has ended. */
int plugins_load(plugin_list *list, const struct permissions *permissions, struct catalog *catalog,
                 json_t *resolved, struct error *err);
void plugins_unload(plugin_list *list);

/* Reads that record, which loads nothing: a plugin that is missing gets a stand-in that fails when asked. */
extern const struct component_type plugin_host_component;

/* kube_stages.c and hooks.c: fill in `kube` and `hooks` from `stages`. */
void adapt_to_kube(struct loaded_plugin *plugin);
void adapt_to_hooks(struct loaded_plugin *plugin);

#endif
