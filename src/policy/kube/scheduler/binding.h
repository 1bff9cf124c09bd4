/* binding.h - send a pod's binding to the API server */
#ifndef POLICY_KUBE_SCHEDULER_BINDING_H
#define POLICY_KUBE_SCHEDULER_BINDING_H

#include "policy/kube/scheduler/scheduler_state.h"

/* The view must already have the pod on the node.  The request waits for the API request limit, and a bind
 * plugin may fail it. */
void send_binding(struct kube_scheduler *scheduler, struct queued_pod *queued, uint32_t node,
                  struct choice choice);

#endif
