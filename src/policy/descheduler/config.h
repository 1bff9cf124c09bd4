/* config.h - a DeschedulerPolicy or Koordinator's DeschedulerConfiguration, with upstream's defaults applied
 *
 * A configuration lives in the catalog's arena.  It does not change after the component's `prepare` step. */
#ifndef POLICY_DESCHEDULER_CONFIG_H
#define POLICY_DESCHEDULER_CONFIG_H

#include "engine/actions.h"
#include "policy/component/component.h"
#include "policy/descheduler/default_evictor.h"
#include "policy/descheduler/koordinator/migration_rules.h"
#include "policy/descheduler/plugin.h"

/* An enabled plugin, with its decoded arguments. */
struct strategy {
    const struct deschedule_plugin *plugin;
    const char *name; /* the plugin's name, which is recorded as the cause of its evictions */
    const void *args;
};

struct deschedule_profile {
    struct selector nodes;
    SPAN(struct strategy) strategies[DESCHEDULER_POINTS];
    struct default_evictor *default_filter;         /* or NULL */
    const struct migration_rules *migration_filter; /* or NULL */
    const struct migration_rules *migration;        /* NULL if pods are evicted without a PodMigrationJob */
};

struct descheduler_config {
    struct descheduler_config *next; /* the next descheduler in the same policy, or NULL */
    usec interval;                   /* NEVER for a DeschedulerPolicy, which has no such field */
    bool dry_run;
    struct selector nodes;
    int32_t most_in_all, most_per_node, most_per_namespace; /* evictions in one pass, or UNLIMITED */
    struct eviction eviction;                               /* every field is set except the cause */
    SPAN(struct deschedule_profile) profiles;
};

/* Read a document of either kind.  Errors are reported through the decoder. */
struct descheduler_config *descheduler_config_read(const struct component_reading *reading,
                                                   struct value document);

#endif
