/* plugin.h - the interface of a descheduler plugin
 *
 * To add a plugin, define a `struct deschedule_plugin` in a new file, and list it in plugins/plugins.def.
 * pass.h has the functions with which a plugin finds, filters and evicts pods. */
#ifndef POLICY_DESCHEDULER_PLUGIN_H
#define POLICY_DESCHEDULER_PLUGIN_H

#include "policy/descheduler/arguments.h"

/* The Deschedule plugins of every profile run before the Balance plugins of any profile. */
enum descheduler_point { POINT_DESCHEDULE, POINT_BALANCE, DESCHEDULER_POINTS };

struct pass;

struct deschedule_plugin {
    const char *name;
    enum descheduler_point point;
    const struct field *fields; /* the schema of its `args` in pluginConfig */

    /* Decode `args`, which has been checked against `fields` and may be absent.  `run` gets the result. */
    const void *(*configure)(const struct args_reading *reading, struct value args);

    /* Called once in each pass.  NULL for a plugin that upstream has and podsim does not model. */
    void (*run)(struct pass *pass, const void *args);

    /* Optional.  Why a pass chooses no pod, as a clause that can follow "because".  See also pass_explain. */
    const char *nothing_to_do;

    /* Optional.  Called once, when the run has ended. */
    void (*finish)(struct pass *pass, const void *args);
};

#endif
