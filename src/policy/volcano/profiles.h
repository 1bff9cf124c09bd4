/* profiles.h - Volcano's filters and scores, as profiles of the kube model
 *
 * Volcano itself borrows kube-scheduler's plugins.  Doing the same gives it the decider's caches, and lets
 * `explain` and `verify` judge nodes as it does.  Its scores are fractions, so here they count in units of
 * 1 / score_unit. */
#ifndef POLICY_VOLCANO_PROFILES_H
#define POLICY_VOLCANO_PROFILES_H

#include "policy/kube/framework/config.h"
#include "policy/kube/framework/framework.h"

#define VOLCANO_SCHEDULER "volcano"

enum volcano_profile {
    PROFILE_IDLE,     /* nodes with room now */
    PROFILE_FUTURE,   /* nodes with room once their stopping pods have gone */
    PROFILE_EVICTION, /* nodes that evictions might open */
    PROFILE_MESSAGE,  /* as PROFILE_FUTURE, but refusing in Volcano's order, for its messages */
    VOLCANO_PROFILES
};

/* Append Volcano's message about a pod that fits on no node.  `framework` must run these profiles. */
void volcano_refusal_message(struct framework *framework, uint32_t pod, struct text *out);

/* The profiles while they are being put together. */
struct profile_builder {
    struct decoder decoder; /* of its own, since it parses while a document is still being read */
    struct kube_config *config;
    bool has_room;
    int64_t highest_total;
    uint64_t coarse; /* a bit for each score that counts in whole points */
};

void profile_builder_begin(struct profile_builder *builder, const struct decoder *decoder);
struct kube_config *profile_builder_finish(struct profile_builder *builder);

/* A copy of a kube plugin, to be altered.  It lives as long as the configuration. */
struct kube_plugin *profile_builder_adapt(struct profile_builder *builder, const struct kube_plugin *plugin);

/* The plugin's arguments, from JSON in kube-scheduler's terms. */
const void *profile_builder_configure(struct profile_builder *builder, const struct kube_plugin *plugin,
                                      const char *json);

/* `hopeless` gives those of the plugin's refusals that Volcano does not try to lift by evictions; it may be
 * the plugin itself, or NULL for none.  Filters that depend only on the node are to be added first. */
void profile_builder_add_filter(struct profile_builder *builder, const struct kube_plugin *plugin,
                                const struct kube_plugin *unresolvable, const void *args);

struct node_score {
    const struct kube_plugin *plugin;
    const void *args;
    int32_t weight;  /* 0 leaves it out */
    int32_t highest; /* in points, before the weight */
    bool fine;       /* it counts in the configuration's score_unit already */
};
void profile_builder_add_score(struct profile_builder *builder, struct node_score score);

#endif
