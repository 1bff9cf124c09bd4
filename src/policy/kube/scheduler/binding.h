/* binding.h - send a pod's binding to the API server */
#ifndef POLICY_KUBE_SCHEDULER_BINDING_H
#define POLICY_KUBE_SCHEDULER_BINDING_H

#include "policy/kube/scheduler/scheduler_state.h"

void send_binding(struct kube_scheduler *scheduler, struct queued_pod *queued, uint32_t node,
                  struct choice choice);

#endif
