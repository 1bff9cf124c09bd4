/* policy.h - what POLICY on a command line stands for, and running a trace under it */
#ifndef POLICY_COMPONENT_POLICY_H
#define POLICY_COMPONENT_POLICY_H

#include "base/embedded.h"
#include "policy/common/permissions.h"
#include "policy/component/component.h"
#include "policy/kube/framework/config.h"

struct policy {
    bool recorded; /* history as it happened; the schedulers then serve only to explain it */
    VEC(struct kube_config *) schedulers;   /* at least one, to explain by, even if none runs */
    bool places_by_kube;                    /* those run; otherwise a part places every pod */
    void *components[MOST_COMPONENT_TYPES]; /* in the order of component_types; NULL where it has none */
    bool has_queues;                        /* some part has asked for them */
    struct kube_config *fallback;           /* the default configuration */
    struct settings settings;               /* those that are stated */
    struct pricing pricing;                 /* its pools, and as the second list its prices */
    struct routing routing;
    struct permissions permissions;
    plugin_list plugins; /* loaded with --plugin */

    struct notes notes;
    char *resolved; /* the schedulers, tiers and parts as one JSON text, which policy_load_stored reads */
};

/* `spec` is bundled names, files and overrides, joined by commas; an override is KEY=VALUE.  The policy lives
 * in the trace's catalog, and must be loaded before any run of the trace begins.  NULL on failure, with err
 * set.
 */
struct policy *policy_load(const char *spec, const char *const *overrides, size_t override_count,
                           struct permissions permissions, struct trace *trace, struct error *err);

/* A stored run's `resolved`, to explain by. */
struct policy *policy_load_stored(const char *text, struct permissions permissions, struct catalog *catalog,
                                  struct error *err);

/* Count a warning in the policies, which were all granted the same files, for each plugin that none enables.
 */
void plugins_warn_of_idle(struct policy *const *policies, size_t count);

void policy_destroy(struct policy *policy); /* accepts NULL */

/* The first line of each is a comment that sums it up. */
#define BUNDLED_POLICIES ((struct embedded_walk){ .prefix = "policies/", .suffix = ".yaml" })

/* The text of a bundled policy, or NULL. */
const char *policy_bundled_text(const char *name);

/* The scheduler that takes pods of this shape, with its profile in *profile.  If none does: the first
 * scheduler, and NONE. */
size_t policy_scheduler_for(const struct policy *policy, const struct shape *shape, uint32_t *profile);

/* Every setting: from the policy where it says, else measured from the trace, else the default. */
struct settings policy_settings(const struct policy *policy, const struct trace *trace);

/* Its pools and prices, under the prices that were given beside the trace. */
static inline struct pricing policy_pricing(const struct policy *policy, const struct trace *trace)
{
    return (struct pricing){ policy->pricing.pools, { trace->prices, policy->pricing.prices[1] } };
}

/* NULL on failure, with err set: the trace has no pods or no nodes, or something called run_fail. */
struct run *policy_run(const struct policy *policy, const struct trace *trace,
                       const struct replay_options *options, struct error *err);

#endif
