/* quota.h - each queue's limit and deserved share in a session, for the proportion and capacity plugins */
#ifndef POLICY_VOLCANO_PLUGINS_QUOTA_H
#define POLICY_VOLCANO_PLUGINS_QUOTA_H

#include "policy/volcano/session.h"

/* The plugin's state is an array of these, indexed by queue. */
struct queue_quota {
    double *limit; /* realCapability: the capability, capped by what other queues' guarantees leave */
    double *deserved;
    double *guarantee;
    double *committed; /* for enqueueing: its jobs' `inqueue` amounts, minus their `elastic` amounts */
    double *held;      /* while victims are chosen: what the queue would have left */
    double share;      /* quota_share when the session opened */
    bool settled;      /* proportion: needs no more rounds */
};

void *quota_start(const struct volcano_call *call);

static inline struct queue_quota *quota_of(const struct volcano_call *call, const struct volcano_queue *queue)
{
    return (struct queue_quota *)call->state + queue->id;
}

/* Set every queue's `limit` and `committed`. */
void quota_open(const struct volcano_call *call);

/* Set each queue's `share`, and report its deserved share to the engine.  Call this once every `deserved` is
 * set. */
void quota_publish(const struct volcano_call *call);

/* The fraction of its deserved share that a queue holds, in the resource where that fraction is largest. */
double quota_share(const struct volcano_call *call, const struct volcano_queue *queue);

int quota_queue_order(const struct volcano_call *call, const struct volcano_queue *a,
                      const struct volcano_queue *b);
enum vote quota_enqueueable(const struct volcano_call *call, const struct job_info *job,
                            struct overrun *overrun);

/* Whether the queue is open.  If not, `overrun` says so. */
bool quota_is_open(const struct volcano_queue *queue, struct overrun *overrun);

/* Whether the queue stays within `bound` if the task is added.  If not, `overrun` says why. */
bool quota_has_room(const struct session *session, const struct volcano_queue *queue, const double *bound,
                    uint32_t task, struct overrun *overrun);

/* Whether the queue stays within `bound` if `wanted` is added. */
bool quota_has_room_for(const struct session *session, const struct volcano_queue *queue, const double *bound,
                        const double *wanted);

/* Whether the candidate's queue may be made to give it up for `task`, going by each queue's `held`. */
typedef bool quota_surplus(const struct volcano_call *call, uint32_t task, uint32_t candidate);

void quota_reclaim(const struct volcano_call *call, quota_surplus *surplus, uint32_t task,
                   const index_vec *candidates, index_vec *victims);

/* Volcano's comparison "in requested dimensions", which ignores pod slots.  It has a small tolerance, because
 * dividing a cluster by weights leaves rounding errors that must not cost a queue its last pod. */
static inline bool exceeds(uint32_t resource, double taken, double wanted, double limit)
{
    return wanted > 0 && resource != RESOURCE_PODS && taken + wanted > limit * (1 + 1e-12);
}

/* Volcano's other comparisons ignore differences below a tenth of its unit.  For extended resources,
 * Volcano's unit is a thousandth of podsim's. */
static inline bool is_above(uint32_t resource, double amount, double limit)
{
    return amount - limit >= (is_cpu_or_memory(resource) || resource == RESOURCE_PODS ? 0.1 : 1e-4);
}

#endif
