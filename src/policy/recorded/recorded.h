/* recorded.h - history as it happened, as a run */
#ifndef POLICY_RECORDED_RECORDED_H
#define POLICY_RECORDED_RECORDED_H

#include "policy/component/policy.h"
#include "policy/recorded/timeline.h"

/* A pod stayed Pending while some node could take it, for longer than back-off and request limits explain. */
struct avoidable_wait {
    uint32_t pod;
    usec duration; /* of all such stretches */
    /* The first stretch. */
    usec from;
    uint32_t node;                    /* one that had room */
    struct change opening;            /* what made the room; CHANGE_POD_CREATED if it was there all along */
    const struct object *node_before; /* if that is a change to a node; NULL if the node was new */
};

typedef VEC(struct avoidable_wait) avoidable_waits;

/* The run's pods have the ids of the history's.  The policy's filters give each wait its causes.
 * `avoidable` may be NULL. */
struct run *recorded_run(const struct policy *policy, const struct trace *trace, usec until,
                         avoidable_waits *avoidable);

/* For recorded.c. */
void account_recorded_waits(const struct policy *policy, struct run *run, const timeline *entries,
                            avoidable_waits *avoidable);

#endif
