/* node_loss.h - nodes that are lost or drained, and what that does to one workload */
#ifndef POLICY_COMMON_NODE_LOSS_H
#define POLICY_COMMON_NODE_LOSS_H

#include "engine/controller.h"

struct node_loss {
    const struct map *nodes; /* a set */
    usec time;
    /* The nodes fell silent at `time`, which hit all their pods.  Otherwise they were drained from then on,
     * and each workload is followed from its first eviction. */
    bool is_outage;
};

/* How the `cause` begins, if a topology spread constraint is to blame. */
#define SPREAD_RULE_CAUSE "its spread rule"

struct recovery {
    sym kind, namespace, name;
    int32_t desired; /* at the end */
    int32_t ready_before, lowest_ready, ready_at_end;
    int32_t lost_pods;
    int32_t moved_again; /* pods whose replacement was evicted too */
    bool was_on_nodes;   /* one of its lost pods was on the nodes of the loss */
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

#endif
