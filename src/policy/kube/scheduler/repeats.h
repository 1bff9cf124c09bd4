/* repeats.h - pass over the retries that must repeat a pod's last refusal
 *
 * In a backlog, each pod that ends wakes every waiting pod, and nearly all of them are refused as before.
 * Such a retry patches no status.  It only takes one cycle, counts as an attempt, renews the cause and moves
 * the pod to the back of the queue.  That much is done here, for all such retries up to the next event.
 *
 * Pods of one priority that have reached the longest back-off are retried in the order in which they failed.
 * So they are kept in a plain list, outside the queue's heaps, as SUBQUEUE_REPEATING.  Their queued_pod is
 * out of date until they return to the queue. */
#ifndef POLICY_KUBE_SCHEDULER_REPEATS_H
#define POLICY_KUBE_SCHEDULER_REPEATS_H

#include "policy/kube/scheduler/scheduler_state.h"

/* If `enabled` is false, no pod ever leaves the queue for a list. */
struct repeats *repeats_create(struct kube_scheduler *scheduler, bool enabled);
void repeats_destroy(struct repeats *repeats);

/* Call this before the view takes a change. */
void repeats_observe(struct repeats *repeats, const struct change *change);

/* Call this when the pod that the framework has just refused is back in the queue. */
void repeats_offer(struct repeats *repeats, struct queued_pod *queued);

/* Return the pod to the queue, if it is in a list. */
void repeats_return(struct repeats *repeats, struct queued_pod *queued);

/* Return to the queue the unschedulable pods that failed no later than `failed_by`.  With an `event`, return
 * only those that it may help. */
void repeats_return_unschedulable(struct repeats *repeats, usec failed_by, const struct cluster_event *event);

/* Wake the unschedulable pods, up to `highest_priority`, that failed no later than `failed_by`. */
void repeats_wake(struct repeats *repeats, int32_t highest_priority, usec failed_by);

/* The view's revision at the earliest last attempt of an unschedulable pod; UINT64_MAX if there is no such
 * pod. */
uint64_t repeats_oldest_revision(struct repeats *repeats);

/* Like queue_ready_at. */
usec repeats_ready_at(struct repeats *repeats, usec now);

/* Call this when the loop could take a pod.  It takes no turn from `flush` on.  If it returns false, the
 * present turn is the queue's. */
bool repeats_take_turns(struct repeats *repeats, usec flush);

#endif
