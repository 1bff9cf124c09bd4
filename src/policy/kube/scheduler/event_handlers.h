/* event_handlers.h - apply the cluster's changes to the scheduler's view and queue */
#ifndef POLICY_KUBE_SCHEDULER_EVENT_HANDLERS_H
#define POLICY_KUBE_SCHEDULER_EVENT_HANDLERS_H

#include "policy/kube/scheduler/scheduler_state.h"

void observe_change(struct kube_scheduler *scheduler, const struct change *change);

#endif
