/* pod_group_cycle.h - one turn of the scheduling loop for a PodGroup, under the plugin GangScheduling */
#ifndef POLICY_KUBE_SCHEDULER_POD_GROUP_CYCLE_H
#define POLICY_KUBE_SCHEDULER_POD_GROUP_CYCLE_H

#include "policy/kube/scheduler/scheduler_state.h"

/* Handle a pod that was taken from the queue, with the other waiting members of its group.  Return false if
 * the pod is to be attempted alone. */
bool attempt_pod_group(struct kube_scheduler *scheduler, struct queued_pod *queued);

#endif
