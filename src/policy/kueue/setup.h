/* setup.h - Kueue's configuration, its queues, and what each job requests: the data that all runs share
 *
 * Amounts are in the scheduler's units.  They are doubles, so that INFINITY can stand for no limit, and so
 * that sums of very large quotas do not overflow.  Everything lives in the catalog's arena.  Errors are
 * reported through the decoder. */
#ifndef POLICY_KUEUE_SETUP_H
#define POLICY_KUEUE_SETUP_H

#include "policy/queues/queues.h"

#define NAMESPACE_NAME_LABEL "kubernetes.io/metadata.name"

enum { MOST_GROUPS = 16, MOST_FLAVORS = 64 }; /* groups in a queue; flavors in a group */

/* waitForPodsReady */
struct readiness {
    bool enabled, blocks_admission;
    bool keeps_place; /* a job that timed out is requeued by creation time, not eviction time */
    usec timeout, recovery_timeout, first_backoff, longest_backoff;
    int32_t most_requeues; /* backoffLimitCount, or -1 for no limit */
};

struct flavor {
    sym name;
    const struct labels *labels;
    SPAN(struct taint) taints;
    const struct node_rules *rules; /* for its tolerations */
    sym additions;                  /* JSON that admission adds to a pod's spec, or empty */
    uint32_t index;
    SPAN(sym) levels;          /* the node labels of its Topology, widest first; or empty */
    bool is_missing;           /* a queue names it, but it has no ResourceFlavor */
    bool has_unknown_topology; /* the input lacks the ResourceFlavor, or the Topology that it names */
};

/* The quota that one ClusterQueue or Cohort has of one resource in one flavor. */
struct quota {
    uint32_t holder, resource;
    const struct flavor *flavor;
    uint32_t parent; /* the same quota of the holder's Cohort, or NONE */
    uint32_t pool;   /* the same quota at the root of the tree, which may be this one */
    double nominal;  /* a Cohort's includes all that its children lend */
    double borrowing_limit, lending_limit;
    double kept;     /* the part of `nominal` that the holder never lends */
    double lendable; /* of the resource in all flavors: the most that the holder's Cohort could get */
};

/* A ClusterQueue or a Cohort, as a node of a tree.  Each ClusterQueue's holder has the queue's index, and the
 * Cohorts follow. */
struct quota_holder {
    uint32_t parent, root; /* a root has no parent (NONE), and is its own root */
    int32_t height;        /* 0 for a ClusterQueue */
    double weight;         /* for fair sharing */
    SPAN(uint32_t) children;
    SPAN(uint32_t) quotas;
};

/* Resources for which a pod set must use the same flavor. */
struct resource_group {
    SPAN(uint32_t) resources;
    SPAN(const struct flavor *) flavors;
    uint32_t first_quota;
};

enum victim_rule { VICTIMS_NEVER, VICTIMS_LOWER, VICTIMS_LOWER_OR_NEWER, VICTIMS_ANY };

enum stop_policy { STOP_NONE, STOP_HOLD, STOP_HOLD_AND_DRAIN };

struct stop_change {
    usec time;
    size_t order;
    uint32_t queue; /* a ClusterQueue's index, or their number plus a LocalQueue's */
    enum stop_policy stop;
};

/* Its `stop`, like a ClusterQueue's, is that of its last version.  A run follows the setup's stop_changes. */
struct local_queue {
    sym name;
    enum stop_policy stop;
    double weight; /* for admission fair sharing */
};

struct cluster_queue {
    sym name;
    bool has_cohort, strict;
    bool is_of_policy; /* and not of the input */
    bool is_assumed;   /* no manifest defines it */
    enum stop_policy stop;
    bool orders_by_usage;                 /* admission fair sharing */
    bool has_topology, has_only_topology; /* some, or all, of its flavors have a Topology */
    bool has_unknown_topology;
    bool has_checks;
    SPAN(sym) checked_flavors; /* those that its admission checks apply to; empty for all */
    struct selector namespaces;
    SPAN(struct resource_group) groups;
    bool stops_at_borrowing, stops_at_preemption; /* flavorFungibility: where the search ends */
    bool prefers_preemption;                      /* to borrowing, when no flavor ends the search */
    enum victim_rule within_queue, within_cohort;
    bool preempts_to_borrow;
    int32_t highest_victim_to_borrow; /* maxPriorityThreshold */
};

/* A job's pods of one shape. */
struct pod_set {
    const struct pod_spec *spec;
    struct topology_request topology;
    amounts needs;                     /* one pod's requests that count against quota */
    int32_t count, work;               /* how many pods run at once, and how many must succeed */
    const uint64_t *flavors;           /* by resource group: a bit for each usable flavor */
    uint32_t uncovered;                /* a requested resource that has no quota, or NONE */
    SPAN(const struct shape *) shapes; /* all shapes of its pods; empty if no flavor changes pods */
};

struct job_plan {
    uint32_t queue;          /* NONE if Kueue does not manage the gang */
    uint32_t local_queue;    /* or NONE if the input has no such LocalQueue */
    bool admits_each_pod;    /* a Deployment has a Workload for each pod */
    bool namespace_excluded; /* by the queue's namespaceSelector */
    sym broken_reference;    /* why it never reaches an active queue, or empty */
    SPAN(struct pod_set) sets;
    const uint32_t *set_of;             /* by part of the gang: the index in `sets` */
    const struct found_workload *found; /* its Workload in a snapshot, or NULL */
};

enum share_rule { SHARE_AT_MOST_FINAL, SHARE_BELOW_INITIAL };

struct fair_sharing {
    bool enabled;
    enum share_rule first_rule;
    bool has_second_rule; /* which is always SHARE_BELOW_INITIAL */
};

struct admission_fair_sharing {
    usec interval;              /* between samples of usage; 0 if the feature is off */
    double decay;               /* the part of past usage that one interval keeps */
    sym weights;                /* JSON with the member resourceWeights, or empty */
    const double *unit_weights; /* by resource: the weight of one of the scheduler's units */
};

struct kueue_setup {
    struct readiness readiness;
    struct fair_sharing fair_sharing;
    struct admission_fair_sharing admission_fair_sharing;
    double qps, burst;
    SPAN(sym) excluded_prefixes;
    bool ignores_undeclared;            /* a resource that a queue does not cover needs no quota */
    SPAN(uint32_t) unchecked_resources; /* the same for these alone, as the input shows */
    bool manages_unlabelled;            /* manageJobsWithoutQueueName */
    bool is_bundled;                    /* the Configuration is podsim's, not a cluster's */
    struct selector managed_namespaces;
    bool has_topology;
    SPAN(struct cluster_queue) queues;
    SPAN(struct local_queue) local_queues;
    SPAN(struct stop_change) stop_changes; /* by time */
    SPAN(struct quota_holder) holders;
    SPAN(struct quota) quotas;
    const struct job_plan *plans; /* by gang */
};

/* The time between a change that frees quota and the retry of the jobs that were set aside. */
extern const struct setting_type kueue_requeue_period;
/* The time until a Job's status, and so Kueue, shows that a pod has finished. */
extern const struct setting_type kueue_job_status_delay;
extern const struct setting_type kueue_admission_check_delay;

static inline uint32_t group_quota(const struct resource_group *group, size_t flavor, size_t resource)
{
    return group->first_quota + (uint32_t)(flavor * group->resources.len + resource);
}

/* For each resource group of its queue, the index of a pod set's flavor, or NO_FLAVOR. */
enum { NO_FLAVOR = UINT8_MAX };
struct flavor_choice {
    uint8_t at[MOST_GROUPS];
};

/* cluster_queues.c */
double read_fair_weight(struct decoder *decoder, struct value spec);
void read_cluster_queues(const struct component_reading *reading, struct kueue_setup *setup,
                         const struct trace *trace, const struct resolved_queues *resolved);

/* cohort_trees.c: complete the trees.  Each holder comes with its `parent` and `weight`, and each quota with
 * what its manifest states.  Parents must not form a cycle.  Both lists are released. */
typedef VEC(struct quota_holder) holder_list;
typedef VEC(struct quota) quota_list;
void build_cohort_trees(struct arena *arena, holder_list *holders, quota_list *quotas,
                        struct kueue_setup *setup);

/* stop_policies.c: call it once the queues of both kinds are read. */
void read_stop_changes(struct decoder *decoder, struct kueue_setup *setup, const struct trace *trace,
                       const struct resolved_queues *resolved);

/* job_plans.c */
void plan_jobs(const struct component_reading *reading, struct kueue_setup *setup, const struct trace *trace,
               const struct resolved_queues *resolved);
/* A pod set with no pods yet, in the catalog's arena. */
struct pod_set plan_pod_set(struct catalog *catalog, const struct kueue_setup *setup,
                            const struct cluster_queue *queue, const struct pod_spec *spec,
                            struct topology_request topology);
bool pod_set_asks_of(const struct pod_set *set, const struct resource_group *group);

/* found_workloads.c: what the input's Workloads say about its gangs. */
/* The set of key_pair(namespace, name) of the gangs that a real Kueue admitted.  The caller releases it. */
struct map recorded_admissions(const struct trace *trace);
/* Fill in each plan's `found`, and note the Workloads that hold or await quota but have no gang. */
void read_found_workloads(const struct component_reading *reading, const struct kueue_setup *setup,
                          const struct trace *trace, struct job_plan *plans);

/* references.c: for a snapshot of a cluster that runs Kueue.  Returns the plan's `broken_reference`. */
sym find_broken_reference(const struct component_reading *reading, const struct gang *gang,
                          const struct job_plan *plan, const struct cluster_queue *queue);

/* variants.c: fill in each pod set's `shapes`. */
void list_pod_set_shapes(const struct component_reading *reading, const struct kueue_setup *setup,
                         const struct trace *trace, struct pod_set *const *sets_by_gang);

/* configuration.c: check a value against a schema, and return its canonical form.  Each field that the schema
 * does not list is an omission.  `what` is the plural subject of that note, such as
 * "ClusterQueues". */
struct value decode_leniently(const struct component_reading *reading, struct value value,
                              const struct field *fields, const char *what, const char *example);
/* Count an omission, which `--ignore WORD` lifts. */
void note_unmodelled_for_kueue(const struct component_reading *reading, const char *word, const char *name,
                               const char *text);

#endif
