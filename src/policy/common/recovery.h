/* recovery.h - how far each workload fell when nodes were lost or drained, whether it came back, and why not
 *
 * DaemonSet pods and static pods belong to their nodes, so they are left out.  For a job, or a pod without an
 * owner, a pod counts as ready while it runs and once it has succeeded. */
#ifndef POLICY_COMMON_RECOVERY_H
#define POLICY_COMMON_RECOVERY_H

#include "engine/controller.h"

struct node_loss {
    const struct map *nodes; /* a set */
    usec time;
    /* The nodes fell silent at `time`, which hit all their pods.  Otherwise they were drained from then on,
     * and each workload is followed from its first eviction. */
    bool is_outage;
};

struct recovery {
    sym kind, namespace, name;
    int32_t desired; /* at the end */
    int32_t ready_before, lowest_ready, ready_at_end;
    int32_t lost_pods;
    int32_t moved_again; /* pods whose replacement was evicted too */
    bool was_preempted;
    bool awaits_node_deletion; /* it does not recover because a pod stays on a lost node */
    /* When it last got back to its earlier ready count, or to `desired` if that is lower.  NEVER if it did
     * not. */
    usec recovered;
    usec time_short; /* in all, below that count */
    /* Why it did not recover, or else what its replacements waited for, as in "its volume is in us-east-1a".
     * NULL if nothing held them up.  It lasts as long as the run. */
    const char *cause;
};

typedef VEC(struct recovery) recoveries;

/* The workloads that lost a pod on those nodes or to preemption, and any that ended short after another
 * eviction.  The worst comes first.  Call this from the `finish` of a controller that joined after the
 * schedulers.  The caller releases the list. */
recoveries recoveries_after(struct engine *engine, const struct node_loss *loss);

#endif
