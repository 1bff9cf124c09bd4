/* koordinator.h - profiles that were written for koord-scheduler
 *
 * koord-scheduler is kube-scheduler with more plugins, and reads the same kind of configuration.  One of
 * those plugins is named Coscheduling, but differs from the plugin of that name in scheduler-plugins. */
#ifndef POLICY_KUBE_FRAMEWORK_KOORDINATOR_H
#define POLICY_KUBE_FRAMEWORK_KOORDINATOR_H

#include "policy/kube/framework/plugin.h"

/* The plugins that only koord-scheduler has. */
#define KOORDINATOR_PLUGINS                                                                                  \
    "LoadAwareScheduling NodeNUMAResource DeviceShare Reservation ElasticQuota SchedulingHint "              \
    "NodeResourcesFitPlus ScarceResourceAvoidance DefaultPreBind"

extern const struct kube_plugin koordinator_coscheduling_plugin;

/* Whether the profile has a plugin, a stage or an argument that only koord-scheduler accepts.  Its
 * schedulerName does not count, because a Policy can change that. */
bool is_koordinator_profile(struct value profile);

/* As builtin_plugin, for such a profile. */
const struct kube_plugin *koordinator_plugin(const char *name);

/* Count the profile's arguments that turn on something that podsim does not model. */
void note_koordinator_arguments(struct notes *notes, struct value profile);

#endif
