/* profiles.h - Volcano's node filters and scores, as profiles of the kube-scheduler model
 *
 * Volcano itself uses kube-scheduler's plugins.  By doing the same, the model gets the framework's caches,
 * and `explain` and `verify` check nodes exactly as a replay does.  Volcano's scores are fractions, so here
 * they are counted in units of 1 / score_unit. */
#ifndef POLICY_VOLCANO_PROFILES_H
#define POLICY_VOLCANO_PROFILES_H

#include "policy/kube/framework/config.h"
#include "policy/kube/framework/framework.h"

#define VOLCANO_SCHEDULER "volcano"

enum volcano_profile {
    PROFILE_IDLE,     /* nodes with room now */
    PROFILE_FUTURE,   /* nodes with room once their stopping pods have gone */
    PROFILE_EVICTION, /* nodes where evictions might make room */
    PROFILE_MESSAGE,  /* for messages: PROFILE_FUTURE's filters, in Volcano's order */
    VOLCANO_PROFILES
};

/* Append Volcano's message about a pod that fits on no node.  `framework` must run these profiles. */
void volcano_refusal_message(struct framework *framework, uint32_t pod, struct text *out);

/* The state of the profiles while they are being built. */
struct profile_builder {
    struct decoder decoder; /* separate, because the policy's decoder is still reading a document */
    struct kube_config *config;
    bool has_room; /* the resource filters have been added */
    int64_t highest_total;
    uint64_t coarse; /* a bit for each score that is in whole points, and must be scaled */
};

void profile_builder_begin(struct profile_builder *builder, const struct decoder *decoder);
struct kube_config *profile_builder_finish(struct profile_builder *builder);

/* A copy of a kube-scheduler plugin, which the caller may change.  The copy lives as long as the
 * configuration.  Whoever replaces `filter` or `score` must also clear their forms for many nodes. */
struct kube_plugin *profile_builder_adapt(struct profile_builder *builder, const struct kube_plugin *plugin);

/* Decode the plugin's arguments from JSON, written as in a KubeSchedulerConfiguration. */
const void *profile_builder_configure(struct profile_builder *builder, const struct kube_plugin *plugin,
                                      const char *json);

/* Add a filter.  `unresolvable` is a second filter, which makes only those of the plugin's refusals that
 * Volcano does not try to resolve by evicting pods.  It may be the plugin itself, or NULL if there are no
 * such refusals.  Add the filters that depend only on the node first. */
void profile_builder_add_filter(struct profile_builder *builder, const struct kube_plugin *plugin,
                                const struct kube_plugin *unresolvable, const void *args);

struct node_score {
    const struct kube_plugin *plugin;
    const void *args;
    int32_t weight;  /* 0 leaves the score out */
    int32_t highest; /* in points, before the weight */
    bool fine;       /* the score is already multiplied by the configuration's score_unit */
};
void profile_builder_add_score(struct profile_builder *builder, struct node_score score);

#endif
