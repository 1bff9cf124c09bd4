/* setup.h - Kueue's configuration, its queues and what each job asks of them: all that runs share
 *
 * Amounts are in the scheduler's units.  They are doubles, so that no limit is INFINITY and sums of the
 * largest quotas do not overflow.  Everything lives in the catalog's arena, and failure is the decoder's. */
#ifndef POLICY_KUEUE_SETUP_H
#define POLICY_KUEUE_SETUP_H

#include "policy/queues/queues.h"

enum { MOST_GROUPS = 16, MOST_FLAVORS = 64 }; /* in a queue, and in a group */

/* waitForPodsReady */
struct readiness {
    bool enabled, blocks_admission;
    bool keeps_place; /* a job that timed out is queued by its creation, not its eviction */
    usec timeout, first_backoff, longest_backoff;
    int32_t most_requeues; /* or -1 */
};

struct flavor {
    sym name;
    const struct labels *labels;
    SPAN(struct taint) taints;
    const struct node_rules *rules; /* for its tolerations */
    sym additions;                  /* JSON: what an admitted pod's spec gains; or empty */
};

/* One queue's quota of one resource in one flavor. */
struct quota {
    uint32_t queue, resource;
    const struct flavor *flavor;
    uint32_t pool; /* shared by the cohort's quotas of that resource and flavor */
    double nominal, borrowing_limit;
    double kept; /* the part of nominal that it never lends */
};

/* Resources for which a pod set gets one flavor. */
struct resource_group {
    SPAN(uint32_t) resources;
    SPAN(const struct flavor *) flavors;
    uint32_t first_quota;
};

enum victim_rule { VICTIMS_NEVER, VICTIMS_LOWER, VICTIMS_LOWER_OR_NEWER, VICTIMS_ANY };

struct cluster_queue {
    sym name;
    uint32_t cohort; /* a queue that names none has one to itself */
    bool has_cohort, strict, stopped;
    struct selector namespaces;
    SPAN(struct resource_group) groups;
    bool stops_at_borrowing, stops_at_preemption; /* its search through the flavors */
    enum victim_rule within_queue, within_cohort;
    bool preempts_to_borrow;
    int32_t highest_victim_to_borrow; /* a priority */
};

/* A job's pods of one shape. */
struct pod_set {
    const struct shape *shape;
    amounts needs;                     /* of one pod: those that count against quota */
    int32_t count, work;               /* its pods at one time, and those that must succeed in all */
    const uint64_t *flavors;           /* by group: a bit for each that it may use */
    uint32_t uncovered;                /* a resource that it needs and the queue has no quota of; or NONE */
    SPAN(const struct shape *) shapes; /* all that its pods may have, if some flavor changes them */
};

struct job_plan {
    uint32_t queue;          /* NONE if Kueue leaves the gang alone */
    bool namespace_excluded; /* the queue's namespaceSelector leaves it out */
    SPAN(struct pod_set) sets;
    const uint32_t *set_of; /* by part */
};

struct kueue_setup {
    struct readiness readiness;
    double qps, burst;
    SPAN(sym) excluded_prefixes;
    bool skips_unlabelled; /* as stated; podsim manages such jobs all the same */

    SPAN(struct cluster_queue) queues;
    SPAN(struct quota) quotas;
    SPAN(double) pools;           /* what the cohort's members lend, in all */
    const struct job_plan *plans; /* by gang */
};

static inline uint32_t group_quota(const struct resource_group *group, size_t flavor, size_t resource)
{
    return group->first_quota + (uint32_t)(flavor * group->resources.len + resource);
}

/* The position of the flavor that a pod set has in each of its queue's groups. */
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

/* configuration.c: check a value against a schema, and return its canonical form.  The fields that the schema
 * does not know are counted as not modelled; `what` is a plural, as in "ClusterQueues". */
struct value decode_leniently(const struct component_reading *reading, struct value value,
                              const struct field *fields, const char *what, const char *example);

#endif
