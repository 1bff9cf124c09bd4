/* requeue.h - decide when unschedulable pods are tried again
 *
 * An event wakes an unschedulable pod only if a plugin that refused the pod accepts the event.  In addition,
 * a flush every 30 s retries the pods that have been unschedulable for over five minutes. */
#ifndef POLICY_KUBE_SCHEDULER_REQUEUE_H
#define POLICY_KUBE_SCHEDULER_REQUEUE_H

#include "policy/kube/scheduler/scheduler_state.h"

/* Move a gated or unschedulable pod back into the queue. */
void requeue_pod(struct kube_scheduler *scheduler, struct queued_pod *queued);

/* Whether a plugin that refused the pod accepts the event. */
bool event_may_help(struct kube_scheduler *scheduler, const struct queued_pod *queued,
                    const struct cluster_event *event);

/* Requeue the unschedulable pods, up to `highest_priority`, that the event may help. */
void requeue_unschedulable(struct kube_scheduler *scheduler, struct cluster_event event,
                           int32_t highest_priority);

/* A pod of shape `holder` has given up the node that it had reserved at Permit since `held_since`. */
void wake_for_freed_room(struct kube_scheduler *scheduler, const struct shape *holder, usec held_since);

/* `nominee` is the pod as it was before it lost its nominated node. */
void wake_for_lost_nomination(struct kube_scheduler *scheduler, const struct pod *nominee);

/* Set the pod's nominated node, or clear it with NONE. */
void nominate(struct kube_scheduler *scheduler, uint32_t pod, uint32_t node);

/* When the next flush is due, or would be if a pod became unschedulable now. */
usec next_flush_if_needed(const struct kube_scheduler *scheduler);

/* Schedule the next flush, if none is scheduled and some pod is unschedulable. */
void plan_flush(struct kube_scheduler *scheduler);
void flush_unschedulable(struct kube_scheduler *scheduler);

/* Call this when a change arrives while no flush is scheduled. */
void resume_flushing(struct kube_scheduler *scheduler);

#endif
