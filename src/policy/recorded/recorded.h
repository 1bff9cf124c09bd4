/* recorded.h - build a run from history as it happened, without simulating anything */
#ifndef POLICY_RECORDED_RECORDED_H
#define POLICY_RECORDED_RECORDED_H

#include "policy/component/policy.h"
#include "policy/recorded/timeline.h"
#include "run/joint_waits.h"

/* A pod stayed Pending while some node could take it, for longer than back-off and rate limits explain. */
struct avoidable_wait {
    uint32_t pod;
    usec duration; /* the total of all such periods */
    /* The remaining members describe the first period. */
    usec from;
    uint32_t node; /* a node that could take the pod */
    /* The change that made room for the pod; CHANGE_POD_CREATED if there was room from the start. */
    struct change opening;
    /* If `opening` updated a node, the node's previous version; otherwise NULL. */
    const struct object *node_before;
};

typedef VEC(struct avoidable_wait) avoidable_waits;

/* The run's pods have the same ids as the history's.  The policy's filter plugins determine the causes of
 * each wait.  `avoidable` may be NULL. */
struct run *recorded_run(const struct policy *policy, const struct trace *trace, usec until,
                         avoidable_waits *avoidable);

/* Give each recorded wait its causes, and fill `joint` for share_free_room.  waits.c defines this for
 * recorded.c. */
void account_recorded_waits(const struct policy *policy, struct run *run, const timeline *entries,
                            struct joint_waits *joint, avoidable_waits *avoidable);

/* Mark the pods that Kueue evicted, once the first admissions are added.  kueue_evictions.c defines this for
 * recorded.c. */
void add_kueue_evictions(struct run *run);

#endif
