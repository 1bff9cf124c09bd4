/* config.h - a KubeSchedulerConfiguration, with upstream's defaults and merge rules applied
 *
 * A configuration is immutable, and lives in the arena of the catalog that it was read against. */
#ifndef POLICY_KUBE_FRAMEWORK_CONFIG_H
#define POLICY_KUBE_FRAMEWORK_CONFIG_H

#include "policy/common/routing.h"
#include "policy/kube/framework/plugin.h"
#include "policy/kube/framework/tiers.h"

enum { MOST_PLUGINS = 32 };

struct configured_plugin {
    const struct kube_plugin *plugin;
    const void *args;
    int32_t weight;
    uint64_t points; /* at which it is enabled */
};

/* Positions in a profile's plugins, in the order that they run. */
struct plugin_order {
    uint8_t at[MOST_PLUGINS];
    size_t len;
};

struct profile {
    sym name;
    int32_t sample_percent;
    struct configured_plugin plugins[MOST_PLUGINS];
    size_t plugin_count;
    struct plugin_order order[POINTS];
    struct plugin_order filter_extenders, preemption_extenders; /* its extenders */
    bool packs_gpus;                                            /* one of its scores does */
};

struct framework;

struct kube_config {
    struct profile *profiles;
    size_t profile_count;
    int32_t parallelism;
    usec first_backoff, longest_backoff;
    double qps, burst;             /* 0 where the file does not say */
    const struct tiers *tiers;     /* or NULL */
    const struct routing *routing; /* or NULL */
    bool takes_every_pod;          /* it is the policy's only profile, so scheduler names do not matter */

    /* Of one that only stands in for another kind of scheduler, to judge nodes as that does.  Its first
     * profile is the one to ask. */
    bool stands_in;
    int32_t score_unit; /* what its totals count as one point; 0 for 1 */
    void (*word_refusal)(struct framework *framework, uint32_t pod, struct text *out);
};

typedef VEC(const struct kube_plugin *) plugin_list;

struct config_reading {
    struct decoder *decoder;
    struct notes *notes; /* for what is not modelled */
    bool ignore_unknown_plugins;
    SPAN(const struct kube_plugin *) loaded; /* users' own; each is off unless a profile enables it */
};

extern const struct field kube_config_fields[];

/* tlsConfig, which may hold a key, is known and dropped, so that it is never stored. */
extern const struct field extender_fields[];

/* An absent document gives the default configuration.  Failure is the decoder's. */
struct kube_config *kube_config_read(const struct config_reading *reading, struct value document);

/* A score or a total, as its scheduler would print it. */
static inline double kube_config_points(const struct kube_config *config, int32_t score)
{
    return (double)score / MAX(config->score_unit, 1);
}

/* Rank pods by tier in every profile. */
void kube_config_add_tiers(struct kube_config *config, const struct tiers *tiers);

/* The position of the profile that takes pods of this shape, or NONE. */
uint32_t kube_config_profile_for(const struct kube_config *config, const struct shape *shape);

/* The plugin if it is enabled at that point, else NULL. */
const struct configured_plugin *profile_plugin(const struct profile *profile,
                                               const struct kube_plugin *plugin, enum point point);

/* For config.c: fill in a profile's plugins and their order from its `plugins` and `pluginConfig`. */
void profile_merge(const struct config_reading *reading, struct profile *profile, struct value value);

#endif
