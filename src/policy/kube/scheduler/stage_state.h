/* stage_state.h - the pods that wait at Permit, and the requests that plugins have made through loop.h */
#ifndef POLICY_KUBE_SCHEDULER_STAGE_STATE_H
#define POLICY_KUBE_SCHEDULER_STAGE_STATE_H

#include "base/heap.h"
#include "policy/kube/framework/loop.h"

enum request_type { REQUEST_ALLOW, REQUEST_REJECT, REQUEST_ACTIVATE, REQUEST_ATTEMPT_NEXT };

struct request {
    enum request_type type;
    uint32_t pod;
    uint64_t plugin; /* for REQUEST_ALLOW: the bit of the plugin that allows the pod */
    struct rejection rejection;
};

/* What the stages keep for each pod, indexed by pod id. */
struct waiting_pod {
    uint64_t awaits; /* a bit for each plugin that the pod waits for at Permit */
    usec since, timeout, deadline;
    struct choice choice;
    bool reserved;
    bool follows; /* it is SUBQUEUE_FOLLOWING */

    /* For retry_limit.c, which counts the pod's recent rejections and preemptions. */
    usec rejected_at, preempted_at;
    uint32_t rejections, preemptions;
};

struct pod_group_state {
    struct pod_group_members members;

    /* For followers.c. */
    index_vec followers; /* the next to lead is last */
    uint32_t leader;     /* while there are followers */

    /* For pod_group_cycle.c. */
    usec backoff;  /* the length of the current back-off; 0 unless the group's last attempt failed */
    usec retry_at; /* when it ends */
    bool is_held;  /* an event has woken the members, which now wait for `retry_at` */
};

struct stages {
    bool allows_followers;
    VEC(struct pod_group_state) pod_groups; /* by gang; empty until a group is seen */
    VEC(struct waiting_pod) waiting_pods;
    heap deadlines;
    index_vec paused_timeouts; /* pods whose Permit time-outs are paused until the cluster next changes */
    /* How many pods wait at Permit. */
    size_t waiting_count;
    VEC(struct request) requests;
    usec last_change; /* when the scheduler last saw any change */
    /* When the scheduler last saw a change that may free resources, and that its own preemption did not
     * cause. */
    usec last_progress;
};

#endif
