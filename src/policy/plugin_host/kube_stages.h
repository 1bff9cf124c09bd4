/* kube_stages.h - adapt a loaded plugin to the interface of kube-scheduler's plugins */
#ifndef POLICY_PLUGIN_HOST_KUBE_STAGES_H
#define POLICY_PLUGIN_HOST_KUBE_STAGES_H

#include "policy/plugin_host/loaded_plugin.h"

/* Fill in `kube` from `stages`. */
void adapt_to_kube(struct loaded_plugin *plugin);

#endif
