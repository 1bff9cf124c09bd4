/* framework_internal.h - the state of a decider, shared by the files that make up a cycle */
#ifndef POLICY_KUBE_FRAMEWORK_FRAMEWORK_INTERNAL_H
#define POLICY_KUBE_FRAMEWORK_FRAMEWORK_INTERNAL_H

#include "base/slots.h"
#include "policy/kube/framework/framework.h"

/* What the plugins of one dependence said about one class of pods, by position in the lineup. */
struct plugin_cache {
    uint64_t *seen;             /* by block: its stamp when it was last computed */
    uint64_t *passes;           /* by block */
    int32_t *sums;              /* usage: the weighted scores */
    int32_t *highest;           /* usage, by block: of the sums of the nodes that pass */
    int32_t *raw[MOST_PLUGINS]; /* node: each plugin's raw scores; NULL while all have been 0 */
};

/* The feasible nodes that a scan has met in one block. */
struct feasible_block {
    uint64_t mask;
    uint32_t block;
    int32_t highest; /* of their scores that depend on usage */
};

struct plugin_caches {
    struct slots slots;
    struct plugin_cache *at;
};

/* The nodes on which evictions would not help, as of `cursor`. */
struct preemption_cache {
    uint64_t cursor;         /* in the cluster's touches; 0 while nothing is known */
    bool is_complete;        /* they were all the nodes */
    bool is_current;         /* and the cluster has not changed since */
    filter_status *statuses; /* with the lower pods gone; NO_VICTIMS if there are none; 0 if not tried */
    struct rejections rejections;
    uint32_t without_victims;
};
#define NO_VICTIMS UINT32_MAX

/* A refusal that is kept up to date as nodes change. */
struct diagnosis {
    struct refusal refusal;
    uint64_t cursor;   /* in the cluster's touches */
    uint64_t revision; /* of the cluster */
    struct reason cause;
    bool has_cause;
    struct preemption_cache preemption_cache;
};

struct filtered {
    uint32_t node;
    filter_status marked;
};

struct framework {
    const struct kube_config *config;
    struct cluster *cluster;
    enum framework_mode mode;
    struct node_snapshot node_snapshot;
    struct call (*calls)[MOST_PLUGINS]; /* by profile */
    VEC(const struct call *) snapshot_calls;

    /* The cycle in hand. */
    struct cycle cycle;
    uint32_t profile_index;
    const struct profile *profile;
    struct call *call;            /* by plugin */
    struct plugin_order filters;  /* that did not skip */
    bool has_cluster_wide_filter; /* one of them depends on anything */
    bool has_opaque_filter;
    VEC(struct filtered) filtered; /* nodes that passed the filters, and that extenders refused */
    size_t narrowed_by;            /* the plugin that set the cycle's `refusal` or `outside` */

    index_vec feasible;
    VEC(int32_t) totals;
    VEC(int64_t) raw;
    VEC(int32_t) detail[MOST_PLUGINS];
    VEC(uint64_t) name_hashes; /* by node; made when ties first follow an order of the nodes */

    VEC(struct feasible_block) feasible_blocks;
    struct plugin_caches by_rules, by_requests;
    struct plugin_cache *rules_cache; /* of the cycle in hand; NULL if its nodes were not found by sieving */
    bool has_only_best;               /* it left nodes out, and the other scores can change nothing */
    struct slots diagnosis_slots;
    struct diagnosis *diagnoses;
    struct diagnosis uncached;
    struct diagnosis *diagnosis; /* of the cycle in hand */
    index_vec touched;
};

/* filtering.c */
void cycle_begin(struct framework *framework, uint32_t pod, uint32_t profile);
void cycle_pre_filter(struct framework *framework);
void cycle_refresh(struct framework *framework); /* after a trial has changed the cluster */
filter_status cycle_filter(struct framework *framework,
                           uint32_t node); /* marked with its plugin; allows for nominees */

/* sifting.c: move from `feasible` to `sifted` the nodes that extenders refuse. */
void cycle_run_extender_filters(struct framework *framework);

/* sieve.c: fill `feasible` as a plain scan would, and `totals` with the scores that depend on usage.  With
 * `only_best`, nodes that can be neither first nor second may be left out.  Return the number of nodes
 * examined. */
void plugin_caches_init(struct framework *framework);
void plugin_caches_release(struct framework *framework);
size_t plugin_cache_scan(struct framework *framework, size_t start, size_t wanted, bool only_best);

/* diagnosis.c */
void diagnoses_init(struct framework *framework);
void diagnoses_release(struct framework *framework);
const struct refusal *diagnose(struct framework *framework);
const struct refusal *
diagnose_if_cheap(struct framework *framework); /* NULL unless a kept refusal still holds */
void rejections_count(struct rejections *rejections, filter_status marked, int delta);

/* scoring.c */
bool cycle_ranks_by_usage_alone(const struct framework *framework); /* after sieving */
void cycle_score(struct framework *framework, struct decision *decision);
void cycle_choose(struct framework *framework, const struct question *question, struct decision *decision);
uint8_t cycle_choose_gpu(const struct framework *framework, uint32_t node);

#endif
