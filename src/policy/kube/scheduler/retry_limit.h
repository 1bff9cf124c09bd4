/* retry_limit.h - limit the retries of pods that find a node and are then rejected */
#ifndef POLICY_KUBE_SCHEDULER_RETRY_LIMIT_H
#define POLICY_KUBE_SCHEDULER_RETRY_LIMIT_H

#include "policy/kube/scheduler/scheduler_state.h"

/* Whether retrying a pod can achieve anything. */
enum prospect { PROSPECT_NONE, PROSPECT_SOME, PROSPECT_UNKNOWN };

/* PROSPECT_UNKNOWN means that only a dry run of the attempt can tell. */
enum prospect retry_limit_prospect(const struct kube_scheduler *scheduler, const struct queued_pod *queued);

/* Whether the pod has used up its retries since the cluster last changed. */
bool retry_limit_reached(const struct stages *stages, uint32_t pod);

/* Whether the time-out of some pod at Permit could let another pod be scheduled. */
bool retry_limit_timeout_matters(const struct kube_scheduler *scheduler);

/* False once the pod has preempted several times without being bound, until resources are next freed. */
bool retry_limit_may_preempt(const struct kube_scheduler *scheduler, uint32_t pod);
void retry_limit_count_preemption(struct kube_scheduler *scheduler, uint32_t pod);
void retry_limit_count_rejection(struct kube_scheduler *scheduler, uint32_t pod);
void retry_limit_observe(struct kube_scheduler *scheduler, const struct change *change);

#endif
