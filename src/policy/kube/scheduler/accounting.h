/* accounting.h - attribute each part of a pod's Pending time to a cause */
#ifndef POLICY_KUBE_SCHEDULER_ACCOUNTING_H
#define POLICY_KUBE_SCHEDULER_ACCOUNTING_H

#include "policy/kube/scheduler/scheduler_state.h"

void account_queued(struct kube_scheduler *scheduler, struct queued_pod *queued);
void account_until_now(struct kube_scheduler *scheduler, struct queued_pod *queued, bool will_bind);
void account_refusal(struct kube_scheduler *scheduler, struct queued_pod *queued, struct reason reason);
void account_rejection(struct kube_scheduler *scheduler, struct queued_pod *queued, struct reason reason);
void account_stale_view(struct kube_scheduler *scheduler, usec lag);

#endif
