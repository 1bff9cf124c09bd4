/* quota.h - what proportion and capacity share: each queue's limit and deserved share in a session */
#ifndef POLICY_VOLCANO_PLUGINS_QUOTA_H
#define POLICY_VOLCANO_PLUGINS_QUOTA_H

#include "policy/volcano/session.h"

/* A plugin's state is one of these for each queue. */
struct queue_quota {
    double *limit; /* upstream's realCapability: its capability, within what others' guarantees leave */
    double *deserved;
    double *guarantee;
    double *committed; /* to its jobs' minimums, for enqueueing, beside what it has allocated */
    double share;      /* as the session opened */
    bool settled;      /* proportion: it takes no further rounds; capacity: the root has had its warning */
};

void *quota_start(const struct volcano_call *call);

static inline struct queue_quota *quota_of(const struct volcano_call *call, const struct volcano_queue *queue)
{
    return (struct queue_quota *)call->state + queue->id;
}

/* Set every queue's limit and commitments. */
void quota_open(const struct volcano_call *call);

/* Once each queue has its deserved share: note what it holds of that, and tell the engine. */
void quota_publish(const struct volcano_call *call);

/* The largest fraction of its deserved share that a queue holds. */
double quota_share(const struct volcano_call *call, const struct volcano_queue *queue);

int quota_queue_order(const struct volcano_call *call, const struct volcano_queue *a,
                      const struct volcano_queue *b);
enum vote quota_enqueueable(const struct volcano_call *call, const struct job_info *job,
                            struct overrun *overrun);

/* Whether the queue stays within `bound` if the task is added.  `overrun` may be NULL. */
bool quota_has_room(const struct session *session, const struct volcano_queue *queue, const double *bound,
                    uint32_t task, struct overrun *overrun);

/* Whether a queue that holds `held` may be made to give up the candidate. */
typedef bool quota_surplus(const struct volcano_call *call, const struct queue_quota *quota,
                           const double *held, uint32_t candidate);

void quota_reclaim(const struct volcano_call *call, quota_surplus *surplus, uint32_t task,
                   const index_vec *candidates, index_vec *victims);

/* Volcano's comparison "in requested dimensions", which leaves out pods.  Dividing a cluster by weights
 * leaves rounding errors, which must not cost a queue its last pod. */
static inline bool exceeds(uint32_t resource, double taken, double wanted, double limit)
{
    return wanted > 0 && resource != RESOURCE_PODS && taken + wanted > limit * (1 + 1e-12);
}

/* Its other comparisons allow a tenth of its unit, which for extended resources is a thousandth of ours. */
static inline bool is_above(uint32_t resource, double amount, double limit)
{
    return amount - limit >= (is_cpu_or_memory(resource) || resource == RESOURCE_PODS ? 0.1 : 1e-4);
}

#endif
