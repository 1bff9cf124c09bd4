/* stages.h - run the plugin stages that act on the scheduling loop, such as Reserve and Permit
 *
 * A pod that waits at Permit is on its node only in the scheduler's view.  A scheduler has a `struct stages`
 * only if some profile enables such a stage.  Other schedulers pay only for a test against NULL. */
#ifndef POLICY_KUBE_SCHEDULER_STAGES_H
#define POLICY_KUBE_SCHEDULER_STAGES_H

#include "policy/kube/scheduler/scheduler_state.h"

/* NULL if no profile needs them.  Without `takes_shortcuts`, every pod stays in the queue by itself. */
struct stages *stages_create(const struct kube_config *config, bool takes_shortcuts);
void stages_destroy(struct stages *stages); /* accepts NULL */

/* Run PreEnqueue and QueueSort.  Return false if a plugin keeps the pod out of the queue. */
bool stages_admit(struct kube_scheduler *scheduler, struct queued_pod *queued);

/* Assume the pod on the node, and run Reserve and Permit.  The pod is then bound, waiting or refused. */
void stages_place(struct kube_scheduler *scheduler, struct queued_pod *queued, uint32_t node,
                  struct choice choice);

/* Call this after a refused pod is back in the queue.  Post-filters run unless the pod is preempting. */
void stages_refused(struct kube_scheduler *scheduler, struct queued_pod *queued, bool preempts);

/* Request the rejection of a pod that waits at Permit.  Return false if the pod is not waiting there. */
bool stages_reject_waiting(struct kube_scheduler *scheduler, uint32_t pod);

/* Call this before the view takes a change from the cluster. */
void stages_observe(struct kube_scheduler *scheduler, const struct change *change);

/* Carry out the requests that plugins have made through loop.h. */
void stages_run_requests(struct kube_scheduler *scheduler);

usec stages_next_deadline(struct stages *stages); /* or NEVER */
void stages_expire(struct kube_scheduler *scheduler);
void stages_finish(struct kube_scheduler *scheduler);

#endif
