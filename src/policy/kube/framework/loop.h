/* loop.h - what a plugin may ask of the scheduling loop that it runs in
 *
 * Each is a request, carried out when the plugin's stage has returned.  One about a pod that is gated, on its
 * way to a node, or not this scheduler's is ignored. */
#ifndef POLICY_KUBE_FRAMEWORK_LOOP_H
#define POLICY_KUBE_FRAMEWORK_LOOP_H

#include "engine/scheduler.h"
#include "policy/kube/framework/plugin.h"

struct rejection {
    struct reason reason; /* of the pod's wait from now on */
    usec not_before;      /* no attempt is made before this instant */
    /* From a post-filter only: it waits for whatever would help the pod that was just refused.  Otherwise it
     * is tried again after its back-off. */
    bool shares_refusal;
};

/* NULL outside a replay: verification and explanation only ask the filters and scores. */
struct engine *loop_engine(const struct call *call);

/* Stop making the pod wait at Permit.  It is bound when no plugin does. */
void loop_allow(const struct call *call, uint32_t pod);

/* Send a pod back to the queue, wherever it waits.  One that waits at Permit gives up its node. */
void loop_reject(const struct call *call, uint32_t pod, struct rejection rejection);

/* Move a pod to the active queue, whatever is left of its back-off. */
void loop_activate(const struct call *call, uint32_t pod);

#endif
