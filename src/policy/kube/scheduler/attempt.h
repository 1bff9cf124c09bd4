/* attempt.h - one scheduling attempt for one pod */
#ifndef POLICY_KUBE_SCHEDULER_ATTEMPT_H
#define POLICY_KUBE_SCHEDULER_ATTEMPT_H

#include "policy/kube/scheduler/scheduler_state.h"

void attempt(struct kube_scheduler *scheduler, struct queued_pod *queued);

/* Whether an attempt now would bind the pod or preempt for it.  Nothing is committed. */
bool attempt_would_act(struct kube_scheduler *scheduler, const struct queued_pod *queued);

/* A PodGroup's cycle shares the remaining steps. */

struct question question_for(const struct kube_scheduler *scheduler, const struct queued_pod *queued);

/* Write a refused pod's status, unless it already has this digest.  That may keep the loop busy for longer.
 */
void patch_status(struct kube_scheduler *scheduler, struct queued_pod *queued, uint64_t status);

/* Preempt the victims, which are listed most important first.  Return when the last is deleted. */
usec delete_victims(struct kube_scheduler *scheduler, uint32_t preemptor, const index_vec *victims,
                    usec from);

#endif
