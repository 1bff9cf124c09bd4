/* pod_group_members.h - the pods of each PodGroup, as the scheduler's view has them */
#ifndef POLICY_KUBE_SCHEDULER_POD_GROUP_MEMBERS_H
#define POLICY_KUBE_SCHEDULER_POD_GROUP_MEMBERS_H

#include "policy/kube/scheduler/scheduler_state.h"

/* NULL if the pod is in no PodGroup.  The scheduler must have stages. */
struct pod_group_state *pod_group_state_of(const struct kube_scheduler *scheduler, uint32_t pod);

/* Call this just before the view takes a change. */
void pod_group_members_observe(const struct kube_scheduler *scheduler, const struct change *change);

#endif
