/* config.h - a DeschedulerPolicy or Koordinator's DeschedulerConfiguration, with upstream's defaults applied
 *
 * A configuration lives in the catalog's arena, and is immutable once it has been prepared. */
#ifndef POLICY_DESCHEDULER_CONFIG_H
#define POLICY_DESCHEDULER_CONFIG_H

#include "engine/actions.h"
#include "policy/component/component.h"
#include "policy/descheduler/default_evictor.h"
#include "policy/descheduler/koordinator/migration_rules.h"
#include "policy/descheduler/plugin.h"

struct strategy {
    const struct deschedule_plugin *plugin;
    const char *name; /* the cause of its evictions */
    const void *args;
};

struct deschedule_profile {
    struct selector nodes;
    SPAN(struct strategy) strategies[DESCHEDULER_POINTS];
    struct default_evictor *default_filter;         /* or NULL */
    const struct migration_rules *migration_filter; /* or NULL */
    const struct migration_rules *migration;        /* NULL to evict at once */
};

struct descheduler_config {
    struct descheduler_config *next; /* of the same policy */
    usec interval;                   /* NEVER in a DeschedulerPolicy, which cannot state one */
    bool dry_run;
    struct selector nodes;
    int32_t most_in_all, most_per_node, most_per_namespace; /* evictions in one pass, or UNLIMITED */
    struct eviction eviction;                               /* all but the cause */
    SPAN(struct deschedule_profile) profiles;
};

/* Either document.  Failure is the decoder's. */
struct descheduler_config *descheduler_config_read(const struct component_reading *reading,
                                                   struct value document);

#endif
