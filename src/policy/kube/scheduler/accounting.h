/* accounting.h - attribute each part of a pod's Pending time to a cause */
#ifndef POLICY_KUBE_SCHEDULER_ACCOUNTING_H
#define POLICY_KUBE_SCHEDULER_ACCOUNTING_H

#include "policy/kube/scheduler/scheduler_state.h"

struct delay_clock delay_clock_now(const struct kube_scheduler *scheduler);

/* Record that the pod enters the queue now. */
void account_queued(struct kube_scheduler *scheduler, struct queued_pod *queued);

/* Attribute the pod's wait up to now.  `will_bind` says that the wait ends with a binding. */
void account_until_now(struct kube_scheduler *scheduler, struct queued_pod *queued, bool will_bind);

/* From now on the pod waits for `reason`, which was derived from the filters' results. */
void account_refusal(struct kube_scheduler *scheduler, struct queued_pod *queued, struct reason reason);

/* From now on the pod waits for `reason`, which a plugin stated. */
void account_rejection(struct kube_scheduler *scheduler, struct queued_pod *queued, struct reason reason);

/* The pod is about to be bound.  Since it was woken, it has waited until `end` for its group's back-off. */
void account_group_backoff(struct kube_scheduler *scheduler, struct queued_pod *queued, usec end);

/* The view has fallen behind: check which unschedulable pods now wait only because of that. */
void account_stale_view(struct kube_scheduler *scheduler, usec lag);

#endif
