/* retry_limit.h - limit the retries of pods that find a node and are then rejected */
#ifndef POLICY_KUBE_SCHEDULER_RETRY_LIMIT_H
#define POLICY_KUBE_SCHEDULER_RETRY_LIMIT_H

#include "policy/kube/scheduler/scheduler_state.h"

enum prospect { PROSPECT_NONE, PROSPECT_SOME, PROSPECT_UNKNOWN /* it takes an attempt to tell */ };
enum prospect retry_limit_prospect(const struct kube_scheduler *scheduler, const struct queued_pod *queued);
bool retry_limit_reached(const struct stages *stages, uint32_t pod);
bool retry_limit_timeout_matters(const struct kube_scheduler *scheduler);
bool retry_limit_may_preempt(const struct kube_scheduler *scheduler, uint32_t pod);
void retry_limit_count_preemption(struct kube_scheduler *scheduler, uint32_t pod);
void retry_limit_count_rejection(struct kube_scheduler *scheduler, uint32_t pod);
void retry_limit_observe(struct kube_scheduler *scheduler, const struct change *change);

#endif
