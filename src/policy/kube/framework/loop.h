/* loop.h - what a plugin may ask of the scheduling loop that it runs in
 *
 * Each request is carried out after the plugin's stage returns.  A request is ignored if its pod is gated, is
 * being bound, or belongs to another scheduler. */
#ifndef POLICY_KUBE_FRAMEWORK_LOOP_H
#define POLICY_KUBE_FRAMEWORK_LOOP_H

#include "engine/scheduler.h"
#include "policy/kube/framework/plugin.h"

struct rejection {
    struct reason reason; /* why the pod waits from now on */
    usec not_before;      /* no attempt is made before this instant */
    /* For post-filters only: make the pod wait for the same events as the pod that was just refused.  If
     * false, the pod is tried again after its back-off. */
    bool shares_refusal;
};

/* The members of a PodGroup that are not terminating, as the scheduler's view has them. */
struct pod_group_members {
    index_vec pods; /* in no fixed order */
    int32_t placed; /* those that are bound, or hold a node */
    int32_t gated;
};

/* The PodGroup of the cycle's pod.  NULL if it has none, and outside a replay. */
const struct pod_group_members *loop_pod_group(const struct call *call);

/* NULL outside a replay, because `verify` and `explain` run only filters and scores. */
struct engine *loop_engine(const struct call *call);

/* End the pod's wait for this plugin at Permit.  The pod is bound once it waits for no plugin. */
void loop_allow(const struct call *call, uint32_t pod);

/* Reject a pod and put it back in the queue.  A pod that waits at Permit gives up its node. */
void loop_reject(const struct call *call, uint32_t pod, struct rejection rejection);

/* Move a pod to the active queue, even if its back-off has not ended. */
void loop_activate(const struct call *call, uint32_t pod);

/* The same, and attempt the pod before every other, whatever their priorities. */
void loop_attempt_next(const struct call *call, uint32_t pod);

#endif
