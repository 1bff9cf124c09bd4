/* config.h - a KubeSchedulerConfiguration, with upstream's defaults and merge rules applied
 *
 * A configuration is immutable.  It lives in the arena of the decoder's catalog. */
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
    uint64_t points; /* a bit for each extension point at which the plugin is enabled */
};

/* Indexes into a profile's `plugins`, in the order in which those plugins run. */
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
    /* The extenders that have a filter verb, and the extenders that have a preempt verb. */
    struct plugin_order filter_extenders, preemption_extenders;
    const char *
        volume_limits_plugin; /* one of the plugins of FEATURE_IN_TREE_VOLUME_LIMITS that it names, or NULL */
    bool names_declared_features; /* it enables NodeDeclaredFeatures by name */
    bool packs_gpus;              /* some score plugin of the profile has `packs_gpus` */
};

struct framework;

struct kube_config {
    struct kube_release release;
    struct profile *profiles;
    size_t profile_count;
    int32_t parallelism;
    usec first_backoff, longest_backoff;
    double qps, burst;             /* 0 if the file does not set them */
    const struct tiers *tiers;     /* or NULL */
    const struct routing *routing; /* or NULL */
    bool takes_every_pod;          /* the policy has one profile, so schedulerName is ignored */

    /* These fields are for a configuration that never runs as kube-scheduler.  It filters and scores nodes on
     * behalf of another scheduler, such as Volcano.  Ask its first profile. */
    bool explains_only;
    int32_t score_unit; /* the value that counts as one point of score; 0 means 1 */
    /* Writes the other scheduler's refusal message in place of kube-scheduler's. */
    void (*write_refusal)(struct framework *framework, uint32_t pod, struct text *out);
};

typedef VEC(const struct kube_plugin *) plugin_list;

struct config_reading {
    struct decoder *decoder;
    struct notes *notes; /* for what is not modelled */
    bool ignore_unknown_plugins;
    SPAN(const struct kube_plugin *) loaded; /* from --plugin; off unless a profile enables them */
};

extern const struct field kube_config_fields[];

/* tlsConfig may hold a private key.  The field is accepted and dropped, so that it is never stored. */
extern const struct field extender_fields[];

/* An absent document gives the default configuration.  Errors are reported through the decoder. */
struct kube_config *kube_config_read(const struct config_reading *reading, struct value document);

/* Convert a score or a total to the points that the configuration's scheduler would print. */
static inline double kube_config_points(const struct kube_config *config, int32_t score)
{
    return (double)score / MAX(config->score_unit, 1);
}

/* Warn of what the configuration's release would refuse, or would do unlike podsim. */
void kube_config_check_release(const struct kube_config *config, struct notes *notes);

/* Rank pods by tier in every profile. */
void kube_config_add_tiers(struct kube_config *config, const struct tiers *tiers);

/* The index of the profile that schedules pods of this shape, or NONE. */
uint32_t kube_config_profile_for(const struct kube_config *config, const struct shape *shape);

/* The profile's entry for the plugin, or NULL if the plugin is not enabled at that extension point. */
const struct configured_plugin *profile_plugin(const struct profile *profile,
                                               const struct kube_plugin *plugin, enum point point);

/* Whether the profile has no extender and no loaded plugin, so that cycles which are sure to fail may be left
 * out. */
bool profile_is_builtin(const struct profile *profile);

/* For config.c: fill in a profile's plugins and their order from its `plugins` and `pluginConfig`. */
void profile_merge(const struct config_reading *reading, struct profile *profile, struct value value);

#endif
