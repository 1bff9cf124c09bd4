/* queue.h - kube-scheduler's queue: active, backing off, or in the pool until something happens
 *
 * A first failure at 10.3 s backs off until 12 s, because expiry is compared in whole seconds.  But when
 * nothing is active, the pod that is first to finish backing off is taken at once, so an idle scheduler shows
 * no back-off. */
#ifndef POLICY_KUBE_SCHEDULER_QUEUE_H
#define POLICY_KUBE_SCHEDULER_QUEUE_H

#include "base/heap.h"
#include "policy/kube/framework/config.h"
#include "run/run.h"

enum subqueue {
    SUBQUEUE_GATED,
    SUBQUEUE_ACTIVE,
    SUBQUEUE_BACKOFF,
    SUBQUEUE_HELD, /* until a set time: after an error, or while its victims are being deleted */
    SUBQUEUE_UNSCHEDULABLE,
    SUBQUEUE_TAKEN, /* in its cycle, or being bound */
};

struct queued_pod {
    uint32_t pod, profile;
    enum subqueue subqueue;
    uint32_t stamp; /* of its one live heap entry */
    uint32_t unschedulable_slot;
    int32_t rank; /* its priority in the queue */
    bool has_place;
    struct queue_place place; /* from a plugin, instead of that and its time */
    uint32_t attempts, rejections, errors;
    uint64_t rejectors;     /* a bit for each plugin; 0 after an error */
    uint64_t retry_events;  /* their event types together */
    uint64_t seen_revision; /* of the view, at its last attempt */
    usec arrived, timestamp;
    usec held_until;

    /* The scheduler's own. */
    uint64_t status; /* a digest of what it last wrote into the pod */
    struct reason reason;
    bool has_reason, reason_is_given;              /* by a plugin, and not by the filters' verdicts */
    bool refusal_used_extender;                    /* an extender had a say in its last refusal */
    usec queued_at, limited_before, outage_before; /* when it last left the pool, and two clocks then */
    usec cycle_end, sent_at;                       /* of a binding */
};

/* Set the first four, and zero the rest. */
struct queue {
    const struct kube_config *config;
    const struct cluster *view;
    usec origin; /* the wall clock at time 0, which decides where whole seconds fall */
    usec ageing; /* with tiers: the wait that lifts a pod by one, or 0 */

    VEC(struct queued_pod) queued_pods; /* slots are reused */
    index_vec free_slots;
    index_vec slot_of; /* by pod, plus 1 */
    heap active, backoff, held;
    uint32_t stamps;
    size_t queued, untried;       /* active or backing off; and of those, never yet attempted */
    index_vec unschedulable_pods; /* pods */
    uint32_t listeners[CLUSTER_EVENT_TYPES];
};

void queue_release(struct queue *queue);

/* A waiter's address holds until the next is added.  It starts gated. */
struct queued_pod *queue_add(struct queue *queue, uint32_t pod, uint32_t profile, usec now);
struct queued_pod *queue_find(const struct queue *queue, uint32_t pod); /* NULL if the pod is not waiting */
void queue_remove(struct queue *queue, struct queued_pod *queued);

/* From the gate or the pool to wherever it should wait now. */
void queue_wake(struct queue *queue, struct queued_pod *queued, usec now);

/* The same, whatever is left of its back-off. */
void queue_activate(struct queue *queue, struct queued_pod *queued, usec now);

/* Take a pod out of turn, to be put back. */
void queue_withdraw(struct queue *queue, struct queued_pod *queued);

/* The next pod to attempt, or NULL. */
struct queued_pod *queue_take(struct queue *queue, usec now);

/* After a failed attempt, with `rejectors` and `retry_events` set. */
void queue_put_back(struct queue *queue, struct queued_pod *queued, usec failed_at);

/* The earliest time, from `now` on, at which queue_take gives a pod; or NEVER. */
usec queue_ready_at(struct queue *queue, usec now);

/* When a waiter's back-off is over; 0 if it has never failed. */
usec queue_backoff_end(const struct queue *queue, const struct queued_pod *queued);

#endif
