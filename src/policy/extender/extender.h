/* extender.h - the `extenders` of a KubeSchedulerConfiguration
 *
 * Each extender is added to every profile as a plugin, so that its refusals and scores are counted and
 * explained like any plugin's.  The bind verb would write to a real cluster, so it is never called. */
#ifndef POLICY_EXTENDER_EXTENDER_H
#define POLICY_EXTENDER_EXTENDER_H

#include "policy/component/component.h"
#include "policy/extender/endpoint.h"
#include "policy/kube/framework/config.h"

enum extender_verb { EXTENDER_FILTER, EXTENDER_PRIORITIZE, EXTENDER_PREEMPT, EXTENDER_VERBS };

struct extender {
    struct kube_plugin plugin;
    struct endpoint endpoint;
    const char *verbs[EXTENDER_VERBS]; /* empty for a verb that is not called */
    int32_t weight;
    bool caches_nodes, ignorable;
    SPAN(sym) managed; /* managedResources; if set, only pods that request one of them are sent */
};

typedef VEC(struct extender *) extender_list;

/* The component's state is the list of all schedulers' extenders, or NULL if none is to be called. */
extern const struct component_type extender_component;

/* extender_calls.c: the plugin that calls an extender.  Its `args` must be the `struct extender`. */
struct kube_plugin extender_plugin(const char *name);

#endif
