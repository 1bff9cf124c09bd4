/* queue.h - kube-scheduler's queue, in which a pod is active, backing off or unschedulable
 *
 * Back-off ends on a whole second, so a pod that first fails at 10.3 s backs off until 12 s.  But when no pod
 * is active, the scheduler at once takes the pod whose back-off ends first.  An idle scheduler therefore
 * shows no back-off.  Older releases wait for the back-off to end even then. */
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
    SUBQUEUE_REPEATING, /* unschedulable or woken, but kept by repeats.h */
    SUBQUEUE_FOLLOWING, /* wherever its leader is: see followers.h */
    SUBQUEUE_TAKEN,     /* in its scheduling cycle, waiting at Permit, or being bound */
};

/* An instant, and the scheduler's total time under the request limit and in an outage until then. */
struct delay_clock {
    usec time, limited, outage;
};

struct queued_pod {
    uint32_t pod, profile;
    enum subqueue subqueue, taken_from;
    uint32_t followers, untried_followers;
    uint32_t stamp; /* identifies the pod's only valid heap entry */
    uint32_t unschedulable_slot;
    int32_t rank; /* the pod's priority in the queue, after ageing */
    bool has_place;
    struct queue_place place; /* from a queueSort plugin; replaces the order by rank and time */
    uint32_t attempts, rejections;
    uint32_t errors, errors_ever; /* `errors` counts only those since the last rejection */
    uint64_t rejectors;           /* a bit for each plugin that refused the pod; 0 after an error */
    uint64_t retry_events;        /* the event types that those plugins retry on */
    uint64_t seen_revision;       /* the view's revision at the pod's last attempt */
    usec arrived, timestamp;
    usec held_until;
    usec hold_ends; /* while it is held */

    /* The remaining fields belong to the scheduler, and the queue does not use them. */
    uint64_t status; /* a digest of the status that was last written to the pod */
    struct reason reason;
    bool has_reason, reason_is_given; /* given: stated by a plugin, not derived from filter results */
    bool refusal_used_extender;       /* an extender was called in the attempt that last refused the pod */
    struct delay_clock queued_at;
    usec cycle_end, sent_at; /* when the cycle that chose a node ended, and when the binding was sent */
};

/* Set the first four fields, and zero the rest. */
struct queue {
    const struct kube_config *config;
    const struct cluster *view;
    usec origin; /* the wall clock at time 0, which decides where whole seconds fall */
    usec ageing; /* with tiers: the wait that raises a pod by one tier; 0 for no ageing */

    VEC(struct queued_pod) queued_pods; /* slots are reused */
    index_vec free_slots;
    struct sparse_array slot_of; /* by pod: its slot plus 1, or 0 */
    heap active, backoff, held;
    uint32_t stamps;
    /* Pods that are active or backing off, and how many of those have had no attempt or lead a pod that has
     * had none. */
    size_t queued, untried;
    index_vec unschedulable_pods; /* pod ids */
    uint64_t retry_events;        /* at least those of every unschedulable pod */
};

/* Call this on a queue that is zeroed, apart from its settings. */
void queue_init(struct queue *queue);
void queue_release(struct queue *queue);

/* Add a pod, which starts gated.  Pointers to queued pods are valid until the next queue_add. */
struct queued_pod *queue_add(struct queue *queue, uint32_t pod, uint32_t profile, usec now);
struct queued_pod *queue_find(const struct queue *queue, uint32_t pod); /* NULL if the pod is not queued */
void queue_remove(struct queue *queue, struct queued_pod *queued);

/* Move a gated or unschedulable pod to the active, back-off or held queue, whichever applies now. */
void queue_wake(struct queue *queue, struct queued_pod *queued, usec now);

/* Like queue_wake, but skip any remaining back-off. */
void queue_activate(struct queue *queue, struct queued_pod *queued, usec now);

/* Move an active pod to the head of the queue, for one attempt. */
void queue_put_first(struct queue *queue, struct queued_pod *queued);

/* Move a pod to a subqueue that has no order: unschedulable, repeating, following or taken. */
void queue_move(struct queue *queue, struct queued_pod *queued, enum subqueue subqueue);

/* Let one unschedulable pod, which has no followers, stand for another and for that one's followers. */
void queue_follow(struct queue *queue, struct queued_pod *leader, struct queued_pod *follower);

/* Put a follower where its leader is, or was just taken from, in the same state and with the other followers.
 */
void queue_promote(struct queue *queue, struct queued_pod *leader, struct queued_pod *follower);

/* The place of the next pod to attempt: the end of its back-off or 0 if it is active, and then its place
 * among the active pods.  If there is no pod, the place is after every one that could be taken now.  The
 * answer holds before *until. */
struct heap_entry queue_first(struct queue *queue, usec now, usec *until);

/* The next pod to attempt, or NULL. */
struct queued_pod *queue_take(struct queue *queue, usec now);

/* Return a pod to the queue after a failed attempt.  Set its `rejectors` and `retry_events` first. */
void queue_put_back(struct queue *queue, struct queued_pod *queued, usec failed_at);

/* The earliest time, from `now` on, at which queue_take gives a pod; or NEVER. */
usec queue_ready_at(struct queue *queue, usec now);

/* The first whole second of the wall clock after `time`. */
static inline usec queue_second_after(const struct queue *queue, usec time)
{
    return round_down(queue->origin + time, SECOND) + SECOND - queue->origin;
}

/* How long the pod's back-off is, and when it ends; 0 if the pod has none. */
usec queue_backoff_duration(const struct queue *queue, const struct queued_pod *queued);
usec queue_backoff_end(const struct queue *queue, const struct queued_pod *queued);

#endif
