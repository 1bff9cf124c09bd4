/* extender.h - the `extenders` of a KubeSchedulerConfiguration
 *
 * Each takes a place among every profile's plugins, so that its refusals and scores are counted and explained
 * as any plugin's are.  Its bind verb would write to a real cluster, and is never called. */
#ifndef POLICY_EXTENDER_EXTENDER_H
#define POLICY_EXTENDER_EXTENDER_H

#include "policy/component/component.h"
#include "policy/extender/endpoint.h"
#include "policy/kube/framework/config.h"

enum extender_verb { EXTENDER_FILTER, EXTENDER_PRIORITIZE, EXTENDER_PREEMPT, EXTENDER_VERBS };

struct extender {
    struct kube_plugin plugin;
    struct endpoint endpoint;
    const char *verbs[EXTENDER_VERBS]; /* each is empty if it is not called */
    int32_t weight;
    bool caches_nodes, ignorable;
    SPAN(sym) managed; /* if there are any, it hears only of pods that name one of these resources */
};

typedef VEC(struct extender *) extender_list;

/* Its state is the list of every scheduler's extenders, or NULL if none is to be called. */
extern const struct component_type extender_component;

/* extender_calls.c: the hooks of an extender's plugin, whose arguments are the extender. */
struct kube_plugin extender_plugin(const char *name);

#endif
