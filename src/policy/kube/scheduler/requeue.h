/* requeue.h - decide when unschedulable pods are tried again */
#ifndef POLICY_KUBE_SCHEDULER_REQUEUE_H
#define POLICY_KUBE_SCHEDULER_REQUEUE_H

#include "policy/kube/scheduler/scheduler_state.h"

void requeue_pod(struct kube_scheduler *scheduler, struct queued_pod *queued);
bool event_may_help(struct kube_scheduler *scheduler, const struct queued_pod *queued,
                    const struct cluster_event *event);
void requeue_unschedulable(struct kube_scheduler *scheduler, struct cluster_event event,
                           int32_t highest_priority);
void wake_for_freed_room(struct kube_scheduler *scheduler, const struct shape *holder, usec held_since);
void wake_for_lost_nomination(struct kube_scheduler *scheduler, const struct pod *nominee);
void nominate(struct kube_scheduler *scheduler, uint32_t pod, uint32_t node);
void plan_flush(struct kube_scheduler *scheduler);
void flush_unschedulable(struct kube_scheduler *scheduler);
void resume_flushing(struct kube_scheduler *scheduler);

#endif
