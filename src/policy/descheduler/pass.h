/* pass.h - one pass of a descheduler, as its plugins see it
 *
 * A plugin chooses pods, and uses these functions to filter and evict them within the limits.  A pass is
 * skipped when the cluster has not changed since the previous pass.  So any code whose result depends on the
 * time must call pass_recheck_at. */
#ifndef POLICY_DESCHEDULER_PASS_H
#define POLICY_DESCHEDULER_PASS_H

#include "policy/descheduler/config.h"
#include "policy/descheduler/node_fit.h"
#include "policy/descheduler/skip_reason.h"

struct pass {
    const struct descheduler_config *config;
    struct engine *engine;
    struct run *run;
    const struct cluster *cluster;
    struct pod_index pod_index;
    struct migrations *migrations;
    bool reference;
    usec now;

    const struct deschedule_profile *profile;
    const struct strategy *strategy;
    index_vec nodes;    /* the ready nodes that the profile selects, sorted by name */
    uint32_t *position; /* by node: its index in `nodes`, or NONE */

    usec recheck_at;
    int64_t evicted;
    struct map evicted_from_node, evicted_from_namespace;
    index_vec by_name;               /* every node, present or not, sorted by name */
    sym unready_taints[2];           /* the keys of the not-ready and unreachable taints; NONE if unused */
    struct destinations other_nodes; /* for nodeFit */
    const struct selector *other_nodes_selector;
    struct map plugin_states; /* the states of plugins from --plugin, keyed by their arguments */
    struct map node_states;   /* what a built-in plugin remembers of nodes, under keys of its own */
    struct map clean;         /* see pass_is_clean */

    /* These two are by strategy: whether it has ever chosen a pod that the limits allowed, and what it gave
     * to pass_explain in the last pass. */
    struct map acted, idle_reasons;
    const char *idle_reason; /* why the last pass ran no plugin, or NULL */
};

void pass_init(struct pass *pass, const struct descheduler_config *config, struct engine *engine,
               bool reference);
void pass_release(struct pass *pass);

/* Run every plugin once, at the current time.  Afterwards, recheck_at is the earliest time at which a pass
 * could give a different result although the cluster has not changed. */
void pass_run(struct pass *pass);

static inline void pass_recheck_at(struct pass *pass, usec time)
{
    pass->recheck_at = MIN(pass->recheck_at, time);
}

/* Say why the current plugin evicts nothing in this pass, in a constant clause that can follow "because". */
void pass_explain(struct pass *pass, const char *reason);

/* At the end of the run, record why each plugin that evicted nothing did not. */
void pass_record_obstacles(struct pass *pass);

/* Whether the current profile selects the node. */
static inline bool pass_covers(const struct pass *pass, uint32_t node)
{
    return pass->position[node] != NONE;
}

/* Upstream's Filter and PreEvictionFilter for the current profile.  Neither records its result. */
enum skip_reason pass_filter(struct pass *pass, const struct pod_info *info);
enum skip_reason pass_prefilter(struct pass *pass, const struct pod_info *info);

/* Whether the filter's result depends only on the pod's own spec, labels and annotations. */
bool pass_filter_is_fixed(const struct pass *pass);
bool pass_prefilter_is_fixed(const struct pass *pass);

/* Whether this is a dry run, in which evictions are counted but not made. */
bool pass_is_dry(const struct pass *pass);

/* Whether the pod fits another ready node that the selector matches. */
bool pass_fits_elsewhere(struct pass *pass, const struct pod_info *info, const struct selector *nodes);

/* Return true if there is no skip reason.  Otherwise return false, and record a refused eviction if
 * skip_reason_is_recorded. */
bool pass_allows(struct pass *pass, struct pod_info *info, enum skip_reason skip_reason);

/* Apply both filters, and record any skip reason. */
bool pass_may_evict(struct pass *pass, struct pod_info *info);

enum evict_result { EVICTED, NOT_EVICTED, NODE_LIMIT_REACHED, TOTAL_LIMIT_REACHED };

/* Check the eviction limits.  Then evict the pod or, with MigrationController, submit a PodMigrationJob.  The
 * plugin must apply the filters first. */
enum evict_result pass_evict(struct pass *pass, struct pod_info *info);

/* Evict the pods in order.  Stop and return false when maxNoOfPodsToEvictTotal is reached. */
bool pass_evict_each(struct pass *pass, const pod_info_list *list);

/* Sort by node, and within a node by `order`. */
void pass_sort_by_node(const struct pass *pass, pod_info_list *list,
                       int (*order)(const void *, const void *));

/* A cache that lets a plugin skip work.  The plugin marks a `subject`, which is any key that it chooses, when
 * it finds nothing to evict there.  The subject stays clean until a node changes, or until `revision` is
 * later than the mark.  `revision` is the pod index's revision of the pods that the plugin examined. */
void pass_mark_clean(struct pass *pass, uint64_t subject);
bool pass_is_clean(const struct pass *pass, uint64_t subject, uint64_t revision);

#endif
