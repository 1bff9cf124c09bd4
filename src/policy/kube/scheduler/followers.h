/* followers.h - keep one member of a rejected gang in the queue, in place of all that are in the same state
 *
 * Coscheduling rejects a gang's members together.  Until one of them is attempted, they are also woken,
 * backed off and rejected again together.  So only the first of them stays in the queue, as their leader. The
 * others are SUBQUEUE_FOLLOWING, and their queued_pod is out of date.  When the leader is taken, the next one
 * leads.
 *
 * That holds only if every request about a queued member is made for all the members. */
#ifndef POLICY_KUBE_SCHEDULER_FOLLOWERS_H
#define POLICY_KUBE_SCHEDULER_FOLLOWERS_H

#include "policy/kube/scheduler/scheduler_state.h"

/* Call this when the pods of the pending rejections are back in the queue. */
void followers_gather(struct kube_scheduler *scheduler);

/* Call this when a pod has just been taken from the queue. */
void followers_advance(struct kube_scheduler *scheduler, struct queued_pod *taken);

/* If the pod leads or follows, return all the followers of its gang to the queue. */
void followers_disband(struct kube_scheduler *scheduler, const struct queued_pod *queued);

/* Call this before a rejection gives a pod the reason `next`.  It charges the pod's followers. */
void followers_account(struct kube_scheduler *scheduler, const struct queued_pod *queued, struct reason next);

/* The pod's leader if it follows one, and otherwise the pod itself. */
const struct queued_pod *leader_or_self(const struct kube_scheduler *scheduler,
                                        const struct queued_pod *queued);

#endif
