/* stages.h - the plugins' stages that act on the loop, and the pods that wait at Permit
 *
 * A pod that waits at Permit is on its node in the scheduler's view and nowhere else.  A scheduler has a
 * `struct stages` only if some profile enables such a stage, so the others pay one test for all this. */
#ifndef POLICY_KUBE_SCHEDULER_STAGES_H
#define POLICY_KUBE_SCHEDULER_STAGES_H

#include "policy/kube/scheduler/scheduler_state.h"

struct stages *stages_create(const struct kube_config *config); /* NULL if no profile needs them */
void stages_destroy(struct stages *stages);                     /* accepts NULL */

/* False if a plugin keeps the pod out of the queue.  Otherwise it has its place in the order. */
bool stages_admit(struct kube_scheduler *scheduler, struct queued_pod *queued);

/* Assume the pod on the node, reserve, and ask for permits: it is then bound, waits or is refused. */
void stages_place(struct kube_scheduler *scheduler, struct queued_pod *queued, uint32_t node,
                  struct choice choice);

/* The pod has been refused and put back.  Post-filters run unless it preempts. */
void stages_refused(struct kube_scheduler *scheduler, struct queued_pod *queued, bool preempts);

/* Request the rejection of a pod that waits at Permit.  False for any other pod. */
bool stages_reject_waiting(struct kube_scheduler *scheduler, uint32_t pod);

/* Before the view takes a change from the cluster. */
void stages_observe(struct kube_scheduler *scheduler, const struct change *change);

/* Carry out the requests that have been made. */
void stages_run_requests(struct kube_scheduler *scheduler);

usec stages_next_deadline(struct stages *stages); /* or NEVER */
void stages_expire(struct kube_scheduler *scheduler);
void stages_finish(struct kube_scheduler *scheduler);

#endif
