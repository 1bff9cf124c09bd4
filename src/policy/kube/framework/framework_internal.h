/* framework_internal.h - the framework's state, shared by the files that make up a scheduling cycle */
#ifndef POLICY_KUBE_FRAMEWORK_FRAMEWORK_INTERNAL_H
#define POLICY_KUBE_FRAMEWORK_FRAMEWORK_INTERNAL_H

#include "base/hash.h"
#include "base/slots.h"
#include "policy/kube/framework/framework.h"

/* Cached results of the plugins with one dependence, for one class of pods.  Nodes are indexed by their
 * position in the node snapshot. */
struct plugin_cache {
    uint64_t *seen;             /* by block: the block's stamp when it was last computed */
    uint64_t *passes;           /* by block: a bit for each node that passes the filters */
    int32_t *sums;              /* DEPENDS_ON_USAGE: each node's sum of weighted scores */
    int32_t *highest;           /* DEPENDS_ON_USAGE, by block: the highest sum of a passing node */
    int32_t *raw[MOST_PLUGINS]; /* DEPENDS_ON_NODE: each plugin's raw scores; NULL while all are 0 */
};

/* The feasible nodes that a scan has found in one block. */
struct feasible_block {
    uint64_t mask;
    uint32_t block;
    int32_t highest; /* the highest of their DEPENDS_ON_USAGE sums */
};

struct plugin_caches {
    struct slots slots;
    struct plugin_cache *at;
};

/* The nodes on which preemption would not help, as of `cursor`. */
struct preemption_cache {
    uint64_t cursor;  /* a value of the cluster's `touches`; 0 while nothing is cached */
    bool is_complete; /* preemption helped on no node */
    bool is_current;  /* complete, and the cluster has not changed since */
    /* By node: the filter status with every lower-priority pod removed.  NO_VICTIMS if the node has no such
     * pod, and 0 if the node has not been tried. */
    filter_status *statuses;
    struct rejections rejections;
    uint32_t without_victims;
};
#define NO_VICTIMS UINT32_MAX

/* A refusal that is kept up to date as nodes change. */
struct diagnosis {
    struct refusal refusal;
    uint64_t cursor;   /* the cluster's `touches` at the last update */
    uint64_t revision; /* the cluster's `revision` at the last update */
    uint64_t context;  /* the cluster-wide filters' digest at the last update, or 0 */
    struct reason cause;
    bool has_cause;
    struct reason lasting_cause;
    uint64_t lasting_stamp; /* see lasting_cause_stamp; 0 while nothing is cached */
    struct preemption_cache preemption_cache;
};

/* What DaemonSet pods request on each node, as of `cursor`. */
struct daemon_room {
    const struct run *run; /* NULL if no pod is known to belong to a DaemonSet */
    VEC(int64_t) taken;    /* [node * resources + resource] */
    VEC(int64_t) sums;     /* scratch, by resource */
    index_vec touched;
    uint64_t cursor, revision;
};

/* The nodes whose spare amount of one resource is not 0, as of the cluster's `revision`. */
struct spare_nodes {
    uint32_t resource;
    uint64_t revision;
    index_vec overcommitted, with_spare;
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

    /* The current cycle. */
    struct cycle cycle;
    uint32_t profile_index;
    const struct profile *profile;
    struct call *call;            /* by plugin */
    struct plugin_order filters;  /* the filters whose pre-filter did not skip this pod */
    bool has_cluster_wide_filter; /* some filter among them has DEPENDS_ON_ANYTHING */
    bool has_opaque_filter;
    VEC(struct filtered) filtered; /* nodes that passed the filters, and that an extender refused */
    size_t narrowed_by;            /* the plugin that set the cycle's `refusal` or `outside` */

    index_vec feasible;
    VEC(int32_t) totals;
    VEC(int64_t) raw;
    VEC(int32_t) detail[MOST_PLUGINS];
    VEC(uint64_t) name_hashes; /* by node; filled when first needed, to break ties under `packs_gpus` */

    VEC(struct feasible_block) feasible_blocks;
    struct plugin_caches by_rules, by_requests;
    struct plugin_cache *rules_cache; /* the current cycle's; NULL unless plugin_cache_scan found its nodes */
    bool has_only_best;               /* the scan omitted nodes, and other scores cannot change the ranking */
    struct slots diagnosis_slots;
    struct diagnosis *diagnoses;
    struct diagnosis uncached;
    struct diagnosis *diagnosis; /* the current cycle's */
    bool borrows_diagnosis;      /* `diagnosis` is that of pods without this one's cluster-wide filters */
    index_vec touched;
    VEC(struct weighed_node) weighed_nodes; /* by node: see victim_costs.c */
    struct spare_nodes spare_nodes;

    uint64_t *own_plugins;       /* by profile: a bit for each plugin that is part of podsim */
    const struct run *explained; /* or NULL */
    struct daemon_room daemon_room;
};

/* Cached results hold only for the profile and the release that they were computed under. */
static inline uint64_t cache_key(const struct framework *framework, uint32_t class)
{
    return hash_mix(key_pair(framework->profile_index, class), framework->cycle.release.features);
}

/* Parallel filtering shuffles the feasible nodes, and then podsim draws among ties in every release. */
static inline bool cycle_breaks_ties_by_position(const struct framework *framework)
{
    return framework->config->parallelism == 1 &&
           release_has(framework->cycle.release, FEATURE_TIES_BY_POSITION);
}

/* cause.c: shortage or fragmentation, given for each need the nodes' spare total and how many of them lack
 * it. */
struct reason cause_of_lack(const struct catalog *catalog, amounts needs, const double *spare,
                            const uint32_t *lacking);

/* lasting_cause.c */

/* For the current cycle's pod: see framework_lasting_cause. */
struct reason cycle_lasting_cause(struct framework *framework);

/* A number above 0 that changes whenever a lasting cause may, for a pod without volumes. */
uint64_t lasting_cause_stamp(struct framework *framework);

/* Whether the filter reads only the node's labels, taints and cordon. */
static inline bool is_node_rule(const struct kube_plugin *plugin)
{
    return plugin == &node_affinity_plugin || plugin == &taint_toleration_plugin ||
           plugin == &node_unschedulable_plugin;
}

/* Whether the filter decides which nodes a pod's volumes reach. */
static inline bool is_volume_reach(const struct kube_plugin *plugin)
{
    return plugin == &volume_binding_plugin || plugin == &volume_zone_plugin;
}

static inline struct reason ruled_out_by(const struct kube_plugin *plugin)
{
    return (struct reason){ CAUSE_CONSTRAINT, plugin->name, NEVER };
}

/* filtering.c */
void cycle_begin(struct framework *framework, uint32_t pod, uint32_t profile);
void cycle_pre_filter(struct framework *framework);
void cycle_refresh(struct framework *framework); /* call this after a trial has changed the cluster */

/* The node's marked filter status, taking into account the pods that are nominated to the node. */
filter_status cycle_filter(struct framework *framework, uint32_t node);

/* extender_filter.c: move the nodes that extenders refuse from `feasible` to `filtered`. */
void cycle_run_extender_filters(struct framework *framework);

/* plugin_cache.c */
void plugin_caches_init(struct framework *framework);
void plugin_caches_release(struct framework *framework);

/* Fill `feasible` as a plain scan would, and fill `totals` with the DEPENDS_ON_USAGE scores.  With
 * `only_best`, nodes that cannot rank first or second may be left out.  Return the number of nodes
 * examined. */
size_t plugin_cache_scan(struct framework *framework, size_t start, size_t wanted, bool only_best);

/* diagnosis.c */
void diagnoses_init(struct framework *framework);
void diagnoses_release(struct framework *framework);
const struct refusal *diagnose(struct framework *framework);

/* A cached refusal that is cheap to update and still covers every node; otherwise NULL. */
const struct refusal *diagnose_if_cheap(struct framework *framework);
void rejections_count(struct rejections *rejections, filter_status marked, int delta);

/* preemption.c */
bool cycle_may_preempt(const struct framework *framework);

/* Whether pods below this priority were preempted from the node, and have not yet stopped. */
bool has_terminating_victims(const struct cluster *cluster, uint32_t node, int32_t priority);

/* Count an eviction against each budget that covers the shape.  Return whether that exceeds one. */
bool charge_budgets(const struct cluster *cluster, struct map *disruptions, const struct shape *shape);

/* victim_costs.c */
struct candidate;

/* Whether the filters of the current cycle's pod do nothing but compare amounts and read Node objects. */
bool victim_costs_apply(const struct framework *framework);

/* The node as a candidate for the current cycle's pod, or NULL if that is not known.  It lists no victims. */
const struct candidate *victim_costs_find(struct framework *framework, uint32_t node);

/* Remember a candidate that victim_costs_find has just missed.  Its cost must not depend on the time or on a
 * random draw. */
void victim_costs_add(struct framework *framework, const struct candidate *candidate);

void victim_costs_release(struct framework *framework);

/* scoring.c */
bool cycle_ranks_by_usage_alone(const struct framework *framework); /* only during plugin_cache_scan */
void cycle_score(struct framework *framework, struct decision *decision);
void cycle_choose(struct framework *framework, const struct question *question, struct decision *decision);
uint8_t cycle_choose_gpu(const struct framework *framework, uint32_t node);

#endif
