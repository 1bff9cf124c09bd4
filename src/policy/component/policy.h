/* policy.h - load the POLICY of a command line, and run a trace under it */
#ifndef POLICY_COMPONENT_POLICY_H
#define POLICY_COMPONENT_POLICY_H

#include "base/embedded.h"
#include "base/ignored.h"
#include "policy/common/permissions.h"
#include "policy/component/component.h"
#include "policy/kube/framework/config.h"

struct policy {
    /* Report history as it happened.  The schedulers are then used only to explain it. */
    bool recorded;
    /* There is always at least one, for explanations, even if no kube-scheduler runs. */
    VEC(struct kube_config *) schedulers;
    bool places_by_kube; /* `schedulers` run; otherwise a component places every pod */
    /* Each component's state, in the order of component_types; NULL for those that the policy lacks. */
    void *components[MOST_COMPONENT_TYPES];
    bool has_queues;              /* some component uses queues */
    struct kube_config *fallback; /* the default configuration, for cures.fallback */
    struct settings settings;     /* as the policy and --set give them */
    struct pricing pricing;       /* the policy's node pools, and its prices in prices[1] */
    struct routing routing;
    struct permissions permissions;
    plugin_list plugins; /* loaded with --plugin */

    struct notes notes;
    word_list ignored;       /* from --ignore, for the omissions that only a run finds; the caller sets it */
    bool keeps_wait_periods; /* for its runs: see run.h; the caller sets it */
    uint64_t digest;         /* of every document that was read for it */
    char *resolved;          /* the schedulers, tiers and components as JSON, for policy_load_stored */
};

/* `spec` is a comma-separated list of bundled names, files and KEY=VALUE overrides.  The policy lives in the
 * trace's catalog, and must be loaded before any run of the trace begins.  Return NULL on failure, with err
 * set. */
struct policy *policy_load(const char *spec, const char *const *overrides, size_t override_count,
                           struct permissions permissions, struct trace *trace, struct error *err);

/* Load the `resolved` text of a stored run's policy, in order to explain that run. */
struct policy *policy_load_stored(const char *text, struct permissions permissions, struct catalog *catalog,
                                  struct error *err);

/* Make the policy's kube-schedulers behave as in the release.  policy_load does this itself. */
void policy_set_release(struct policy *policy, struct kube_release release);

/* Add a warning to the policies for each plugin that none of them enables.  They must all have been loaded
 * with the same plugin files. */
void plugins_warn_of_unused(struct policy *const *policies, size_t count);

void policy_destroy(struct policy *policy); /* accepts NULL */

/* The first line of each bundled policy is a comment that summarises it. */
#define BUNDLED_POLICIES ((struct embedded_walk){ .prefix = "policies/", .suffix = ".yaml" })

/* The text of a bundled policy, or NULL. */
const char *policy_bundled_text(const char *name);

/* Return the index of the scheduler that takes pods of this shape, and set *profile to its profile.  If no
 * scheduler does, return 0 and set *profile to NONE. */
size_t policy_scheduler_for(const struct policy *policy, const struct shape *shape, uint32_t *profile);

/* Every setting's value: the policy's if it gives one, otherwise measured from the trace, otherwise the
 * default. */
struct settings policy_settings(const struct policy *policy, const struct trace *trace);

/* The policy's node pools and prices.  Prices that were given with the trace take precedence. */
static inline struct pricing policy_pricing(const struct policy *policy, const struct trace *trace)
{
    return (struct pricing){ policy->pricing.pools, { trace->prices, policy->pricing.prices[1] } };
}

/* Return NULL on failure, with err set: the trace has no pods or no nodes, or something called run_fail. */
struct run *policy_run(const struct policy *policy, const struct trace *trace,
                       const struct replay_options *options, struct error *err);

#endif
