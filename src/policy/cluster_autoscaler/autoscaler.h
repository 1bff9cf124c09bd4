/* autoscaler.h - the state of a running Cluster Autoscaler, for the files of this folder
 *
 * Each scan grows one pool for the pods that no node would take; or else it finds the nodes whose pods could
 * all go elsewhere, and removes those that have been so for long enough.  A scan is skipped when nothing has
 * changed since one that changed nothing, and no timer is due. */
#ifndef POLICY_CLUSTER_AUTOSCALER_AUTOSCALER_H
#define POLICY_CLUSTER_AUTOSCALER_AUTOSCALER_H

#include "engine/actions.h"
#include "policy/cluster_autoscaler/cluster_snapshot.h"
#include "policy/cluster_autoscaler/declaration.h"
#include "policy/cluster_autoscaler/new_nodes.h"
#include "policy/cluster_autoscaler/pools.h"

enum node_phase { NODE_ABSENT, NODE_BOOTING, NODE_SERVING, NODE_LEAVING };

struct managed_node {
    enum node_phase phase;
    usec due;                                  /* booting: when it joins; leaving: when its drain began */
    const struct node_template *node_template; /* while booting, with its slot */
    uint32_t slot;
    bool was_cordoned; /* before its drain */
    bool overruled;    /* the trace has it, and the autoscaler has decided otherwise */

    usec unneeded_since; /* or NEVER */
    usec recheck_at;     /* after it was found unremovable */
    uint64_t checked_epoch;
    const char *blocking_reason; /* why it stays although it is underused, or NULL */
};

struct autoscaler {
    struct controller base;
    struct engine *engine;
    struct run *run;
    struct autoscaler_counts *counts;
    const struct node_pools *pools;
    struct pricing pricing;
    bool reference, open_ended;
    struct cluster_snapshot snapshot;
    VEC(struct managed_node) managed_nodes; /* by node */
    index_vec pool_of;                      /* by node; NONE outside the pools that scale */
    struct new_nodes new_nodes;
    /* Ties go to the nodes that it did not make, and then by pool and slot: not by id, which follows the
     * order in which it happened to try them. */
    VEC(uint64_t) ranks; /* by node */
    index_vec in_order;  /* every node, by rank */
    int32_t *sizes;      /* by pool: its nodes that are booting or serving */
    index_vec booting, leaving;
    index_vec waiting; /* pods that may still be Pending, oldest first */
    index_vec victims; /* preempted pods that may still be stopping */

    uint64_t epoch,
        scanned_epoch; /* the first counts changes; the second is its value before the last scan */
    usec last_scan;
    usec next_timer;          /* at which a scan could differ although nothing else has changed */
    bool timer_acts;          /* some timer leads to an action, and is not just a second look */
    usec no_scale_down_until; /* no node is removed before */

    bool shrank;     /* since it last grew */
    int reversals;   /* of its own removals, since a pod last finished */
    bool *exhausted; /* by pool: it was at its maximum when pods wanted more */
};

static inline uint32_t autoscaler_pool(const struct autoscaler *autoscaler, uint32_t node)
{
    return node < autoscaler->pool_of.len ? autoscaler->pool_of.at[node] : NONE;
}

/* Such pods neither ask for a node nor keep one. */
static inline bool is_expendable(const struct shape *shape)
{
    return shape->priority < -10;
}

/* The node of this template in one of the pool's slots, which becomes a member of the pool. */
const struct object *autoscaler_new_node(struct autoscaler *autoscaler,
                                         const struct node_template *node_template, uint32_t slot);

/* Ask for a scan at that time or soon after.  Timers are set afresh by every scan. */
void autoscaler_set_timer(struct autoscaler *autoscaler, usec time, bool acts);

/* Count an undoing of its own work.  After a few with nothing gained, it removes no more nodes. */
void autoscaler_count_reversal(struct autoscaler *autoscaler);

/* scale_up.c.  Put the booting nodes in the sandbox, and the Pending pods wherever they fit; return the rest.
 */
index_vec place_waiting_pods(struct autoscaler *autoscaler);
void grow_to_minimum(struct autoscaler *autoscaler);
bool grow_for_pods(struct autoscaler *autoscaler, const index_vec *pods);
void finish_booting(struct autoscaler *autoscaler);

/* scale_down.c.  The first works in the sandbox; the others need it undone. */
void find_unneeded(struct autoscaler *autoscaler);
void remove_unneeded(struct autoscaler *autoscaler);
void follow_drains(struct autoscaler *autoscaler);

/* obstacles.c: why this pod keeps its node, to follow "a pod on them"; or NULL. */
const char *pod_blocks_scale_down(const struct autoscaler *autoscaler, uint32_t pod);

#endif
