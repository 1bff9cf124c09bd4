/* stage_state.h - the pods that wait at Permit, and the requests that plugins have made through loop.h */
#ifndef POLICY_KUBE_SCHEDULER_STAGE_STATE_H
#define POLICY_KUBE_SCHEDULER_STAGE_STATE_H

#include "base/heap.h"
#include "policy/kube/framework/loop.h"

enum request_type { REQUEST_ALLOW, REQUEST_REJECT, REQUEST_ACTIVATE };

struct request {
    enum request_type type;
    uint32_t pod;
    uint64_t plugin; /* its bit */
    struct rejection rejection;
};

/* What the stages keep for a pod; the same index. */
struct waiting_pod {
    uint64_t awaits; /* the plugins at whose Permit it waits */
    usec since, timeout, deadline;
    struct choice choice;
    bool reserved;

    /* What tells a retry that may work from one that goes round in circles: see circles.c. */
    usec rejected_at, preempted_at;
    uint32_t rejections, preemptions;
};

struct stages {
    VEC(struct waiting_pod) waiting_pods;
    heap deadlines;
    index_vec paused_timeouts; /* pods whose time-outs are put off until the next change */
    size_t waiting_count;
    VEC(struct request) requests;
    usec last_change;   /* that the scheduler was shown */
    usec last_progress; /* the same for those that free room, and were not its own doing */
};

#endif
