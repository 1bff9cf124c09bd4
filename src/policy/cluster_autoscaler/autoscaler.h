/* autoscaler.h - the state of a running Cluster Autoscaler, shared by the files of this folder
 *
 * Each scan scales up one pool for the pods that fit no node.  If it scales up no pool, it looks for unneeded
 * nodes, whose pods all fit elsewhere, and removes those that have been unneeded for long enough.  A scan is
 * skipped when the previous scan changed nothing, nothing has changed since, and no timer is due. */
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
    usec due; /* when a booting node joins, or a leaving node's drain began */
    const struct node_template *node_template; /* this and `slot` are set while the node boots */
    uint32_t slot;
    bool was_cordoned; /* before its drain */
    bool overruled;    /* the trace has this node, but the autoscaler removed it or never added it */

    usec unneeded_since; /* or NEVER */
    usec recheck_at;     /* when to check an unremovable node again; 0 if it is removable */
    uint64_t checked_epoch;
    const char *blocking_reason; /* why the underutilized node cannot be removed, or NULL */
    uint32_t blocking_pod;       /* the pod that `blocking_reason` is about */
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
    int32_t *sizes; /* by pool: the number of nodes that are booting or serving */
    index_vec booting, leaving;
    index_vec waiting; /* pods that may still be Pending, oldest first */
    index_vec victims; /* preempted pods that may still be stopping */

    uint64_t epoch;         /* counts changes */
    uint64_t scanned_epoch; /* the value of `epoch` when the last scan began */
    usec last_scan;
    usec next_timer; /* when a scan could give a different result although nothing has changed */
    bool timer_acts; /* some timer may lead to an action, so the run must not end yet */
    usec no_scale_down_until;

    bool shrank;     /* a node has been removed since the last scale-up */
    int reversals;   /* the scale-downs that were undone since a pod last finished */
    bool *exhausted; /* by pool: it was at its maximum size while pods needed more nodes */
};

static inline uint32_t autoscaler_pool(const struct autoscaler *autoscaler, uint32_t node)
{
    return node < autoscaler->pool_of.len ? autoscaler->pool_of.at[node] : NONE;
}

/* An expendable pod does not cause a scale-up, and does not prevent a scale-down.  The cutoff is upstream's
 * default. */
static inline bool is_expendable(const struct shape *shape)
{
    return shape->priority < -10;
}

/* The node made from this template in one of the pool's slots.  The node is assigned to the pool, but does
 * not join the cluster. */
const struct object *autoscaler_new_node(struct autoscaler *autoscaler,
                                         const struct node_template *node_template, uint32_t slot);

/* Request a scan at `time` or soon after.  Every scan clears the timers. */
void autoscaler_set_timer(struct autoscaler *autoscaler, usec time, bool acts);

/* Count a scale-down that failed, or that a scale-up followed.  Without --until, after the end of the trace,
 * a few of these with no pod finishing stop all scale-downs. */
void autoscaler_count_reversal(struct autoscaler *autoscaler);

/* In scale_up.c. place_waiting_pods adds the booting nodes to the snapshot, and places Pending pods there
 * wherever they fit.  It returns the pods that do not fit. */
index_vec place_waiting_pods(struct autoscaler *autoscaler);
/* The pods that a new node of this template would get from DaemonSets and static manifests. */
typedef VEC(const struct shape *) shape_list;
shape_list daemons_of_new_node(const struct autoscaler *autoscaler, const struct node_template *node_template,
                               const struct object *node);

/* False while the template's zone or pool is lost. */
bool can_come_up(struct autoscaler *autoscaler, const struct node_template *node_template);

void grow_to_minimum(struct autoscaler *autoscaler);
bool grow_for_pods(struct autoscaler *autoscaler, const index_vec *pods);
void finish_booting(struct autoscaler *autoscaler);

/* In scale_down.c. find_unneeded makes trial changes in the snapshot.  Undo them before calling the other
 * two. */
void find_unneeded(struct autoscaler *autoscaler);
void remove_unneeded(struct autoscaler *autoscaler);
void follow_drains(struct autoscaler *autoscaler);

/* The higher of the requested shares of CPU and memory.  For a node with GPUs, only the GPUs count.
 * `requested` is indexed by resource, and NULL stands for all the node's pods. */
double node_utilization(const struct cluster *cluster, uint32_t node, const double *requested);

/* In obstacles.c.  At the end of a run, record why each node is kept, and why each Pending pod has no new
 * node. */
void record_obstacles(struct autoscaler *autoscaler);

/* In blocking_pods.c.  Why this pod prevents its node's removal, or NULL.  The text continues the words "a
 * pod on them". */
const char *pod_blocks_scale_down(const struct autoscaler *autoscaler, uint32_t pod);

#endif
