/* pass.h - one pass of a descheduler, as its plugins see it
 *
 * A plugin chooses pods; the pass filters them, applies the limits, and evicts.  A pass is skipped when
 * nothing has changed since the last, so whatever depends on the clock must call pass_recheck_at. */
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
    index_vec nodes;    /* the profile's, by name */
    uint32_t *position; /* by node: where it is among those, or NONE */

    usec recheck_at;
    int64_t evicted;
    struct map evicted_from_node, evicted_from_namespace;
    index_vec by_name;               /* every node, present or not */
    sym unready_taints[2];           /* NONE where no node has one */
    struct destinations other_nodes; /* for nodeFit */
    const struct selector *other_nodes_selector;
    struct map plugin_states; /* of loaded plugins, by their arguments */
    struct map clean;         /* see pass_is_clean */
};

void pass_init(struct pass *pass, const struct descheduler_config *config, struct engine *engine,
               bool reference);
void pass_release(struct pass *pass);

/* Run every plugin once, now.  Afterwards recheck_at is when a pass could differ with no change in the
 * cluster. */
void pass_run(struct pass *pass);

static inline void pass_recheck_at(struct pass *pass, usec time)
{
    pass->recheck_at = MIN(pass->recheck_at, time);
}

/* Whether the node is one of the profile's. */
static inline bool pass_covers(const struct pass *pass, uint32_t node)
{
    return pass->position[node] != NONE;
}

/* The profile's filters, and then those that it asks just before an eviction. */
enum skip_reason pass_filter(struct pass *pass, const struct pod_info *info);
enum skip_reason pass_prefilter(struct pass *pass, const struct pod_info *info);

/* Whether the answer of each depends on nothing but the pod's own spec, labels and annotations. */
bool pass_filter_is_fixed(const struct pass *pass);
bool pass_prefilter_is_fixed(const struct pass *pass);

/* Whether evictions are only counted. */
bool pass_is_dry(const struct pass *pass);

/* Whether some other ready node that the selector matches would take the pod. */
bool pass_fits_elsewhere(struct pass *pass, const struct pod_info *info, const struct selector *nodes);

/* Record the objection, if there is one, as a refusal to evict the pod.  True if there is none. */
bool pass_allows(struct pass *pass, struct pod_info *info, enum skip_reason skip_reason);

/* Both filters, with their objections recorded. */
bool pass_may_evict(struct pass *pass, struct pod_info *info);

enum evict_result { EVICTED, NOT_EVICTED, NODE_LIMIT_REACHED, TOTAL_LIMIT_REACHED };

/* Apply the limits and evict, or under MigrationController submit a job.  The filters are the plugin's to
 * ask. */
enum evict_result pass_evict(struct pass *pass, struct pod_info *info);

/* Evict each in turn; false once the total limit has ended the plugin's turn. */
bool pass_evict_each(struct pass *pass, const pod_info_list *list);

/* Sort by node, and within a node by `order`. */
void pass_sort_by_node(const struct pass *pass, pod_info_list *list,
                       int (*order)(const void *, const void *));

/* A plugin marks a `subject` of its own choosing in which it found nothing to do.  That stands until the
 * nodes change, or `touch`, the latest change to the pods that the finding rested on. */
void pass_mark_clean(struct pass *pass, uint64_t subject);
bool pass_is_clean(const struct pass *pass, uint64_t subject, uint64_t revision);

#endif
