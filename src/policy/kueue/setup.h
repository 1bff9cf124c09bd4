/* setup.h - Kueue's configuration, its queues, and what each job requests: the data that all runs share
 *
 * Amounts are in the scheduler's units.  They are doubles, so that INFINITY can stand for no limit, and so
 * that sums of very large quotas do not overflow.  Everything lives in the catalog's arena.  Errors are
 * reported through the decoder. */
#ifndef POLICY_KUEUE_SETUP_H
#define POLICY_KUEUE_SETUP_H

#include "policy/queues/queues.h"

enum { MOST_GROUPS = 16, MOST_FLAVORS = 64 }; /* groups in a queue; flavors in a group */

/* waitForPodsReady */
struct readiness {
    bool enabled, blocks_admission;
    bool keeps_place; /* a job that timed out is requeued by creation time, not eviction time */
    usec timeout, first_backoff, longest_backoff;
    int32_t most_requeues; /* backoffLimitCount, or -1 for no limit */
};

struct flavor {
    sym name;
    const struct labels *labels;
    SPAN(struct taint) taints;
    const struct node_rules *rules; /* for its tolerations */
    sym additions;                  /* JSON that admission adds to a pod's spec, or empty */
};

/* One queue's quota of one resource in one flavor. */
struct quota {
    uint32_t queue, resource;
    const struct flavor *flavor;
    uint32_t pool; /* shared by the cohort's quotas of that resource and flavor */
    double nominal, borrowing_limit;
    double kept; /* the part of `nominal` that the queue never lends */
};

/* Resources for which a pod set must use the same flavor. */
struct resource_group {
    SPAN(uint32_t) resources;
    SPAN(const struct flavor *) flavors;
    uint32_t first_quota;
};

enum victim_rule { VICTIMS_NEVER, VICTIMS_LOWER, VICTIMS_LOWER_OR_NEWER, VICTIMS_ANY };

struct cluster_queue {
    sym name;
    uint32_t cohort; /* a queue without a cohort is alone in one of its own */
    bool has_cohort, strict, stopped;
    struct selector namespaces;
    SPAN(struct resource_group) groups;
    bool stops_at_borrowing, stops_at_preemption; /* flavorFungibility: where the search ends */
    enum victim_rule within_queue, within_cohort;
    bool preempts_to_borrow;
    int32_t highest_victim_to_borrow; /* maxPriorityThreshold */
};

/* A job's pods of one shape. */
struct pod_set {
    const struct shape *shape;
    amounts needs;                     /* one pod's requests that count against quota */
    int32_t count, work;               /* how many pods run at once, and how many must succeed */
    const uint64_t *flavors;           /* by resource group: a bit for each usable flavor */
    uint32_t uncovered;                /* a requested resource that has no quota, or NONE */
    SPAN(const struct shape *) shapes; /* all shapes of its pods; empty if no flavor changes pods */
};

struct job_plan {
    uint32_t queue;          /* NONE if Kueue does not manage the gang */
    bool namespace_excluded; /* by the queue's namespaceSelector */
    SPAN(struct pod_set) sets;
    const uint32_t *set_of; /* by part of the gang: the index in `sets` */
};

struct kueue_setup {
    struct readiness readiness;
    double qps, burst;
    SPAN(sym) excluded_prefixes;
    bool skips_unlabelled; /* manageJobsWithoutQueueName is false; this only raises a warning */

    SPAN(struct cluster_queue) queues;
    SPAN(struct quota) quotas;
    SPAN(double) pools;           /* by pool: the total that the cohort's queues lend */
    const struct job_plan *plans; /* by gang */
};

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
void read_cluster_queues(const struct component_reading *reading, struct kueue_setup *setup,
                         const struct resolved_queues *resolved);

/* job_plans.c */
void plan_jobs(const struct component_reading *reading, struct kueue_setup *setup, const struct trace *trace,
               const sym *queue_of);
bool pod_set_asks_of(const struct pod_set *set, const struct resource_group *group);

/* variants.c: fill in each pod set's `shapes`. */
void list_pod_set_shapes(const struct component_reading *reading, const struct kueue_setup *setup,
                         const struct trace *trace, struct pod_set *const *sets_by_gang);

/* configuration.c: check a value against a schema, and return its canonical form.  Each field that the schema
 * does not list raises a note that it is not modelled.  `what` is the plural subject of that note, such as
 * "ClusterQueues". */
struct value decode_leniently(const struct component_reading *reading, struct value value,
                              const struct field *fields, const char *what, const char *example);

#endif
