/* attempt.h - one scheduling attempt for one pod */
#ifndef POLICY_KUBE_SCHEDULER_ATTEMPT_H
#define POLICY_KUBE_SCHEDULER_ATTEMPT_H

#include "policy/kube/scheduler/scheduler_state.h"

void attempt(struct kube_scheduler *scheduler, struct queued_pod *queued);

/* Whether an attempt now would bind the pod or preempt for it.  Nothing is committed. */
bool attempt_would_act(struct kube_scheduler *scheduler, const struct queued_pod *queued);

#endif
