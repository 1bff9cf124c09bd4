/* autoscaler.h - the state of a running Cluster Autoscaler, shared by the files of this folder
 *
 * Each scan scales up one pool for the pods that fit no node.  It then looks for unneeded nodes, whose pods
 * all fit elsewhere, and removes those that have been unneeded for long enough.  A scan is skipped when the
 * previous scan changed nothing, nothing has changed since, and no timer is due. */
#ifndef POLICY_CLUSTER_AUTOSCALER_AUTOSCALER_H
#define POLICY_CLUSTER_AUTOSCALER_AUTOSCALER_H

#include "engine/actions.h"
#include "policy/cluster_autoscaler/cluster_snapshot.h"
#include "policy/cluster_autoscaler/declaration.h"
#include "policy/cluster_autoscaler/new_nodes.h"
#include "policy/cluster_autoscaler/pools.h"

/* A booting node has been requested.  A starting node has joined the cluster, but is not ready. */
enum node_phase { NODE_ABSENT, NODE_BOOTING, NODE_STARTING, NODE_SERVING, NODE_LEAVING };

struct managed_node {
    enum node_phase phase;
    usec due; /* the next step of a node that is booting, starting or leaving */

    /* While it boots or starts. */
    const struct node_template *node_template;
    uint32_t slot, launch; /* `launch` is an index into run.launches */
    usec ready_at;

    /* While it leaves. */
    usec drain_began;  /* or NEVER */
    bool needs_drain;  /* it had pods to move when its removal began */
    bool was_cordoned; /* before its removal */

    bool overruled; /* the trace has this node, but the autoscaler removed it or never added it */

    /* Whether it had pods that must move, when its `last_touch` in the snapshot was `pods_touch`. */
    bool has_pods;
    uint64_t pods_touch;

    usec unneeded_since; /* or NEVER */
    usec recheck_at;     /* when to check an unremovable node again; 0 if it is removable */
    uint64_t checked_epoch;
    const char *blocking_reason; /* why the underutilized node cannot be removed, or NULL */
    bool block_expires;          /* `blocking_reason` will end with time alone */
    uint32_t blocking_pod;       /* the pod that `blocking_reason` is about */
};

struct autoscaler {
    struct controller base;
    struct engine *engine;
    struct run *run;
    const struct node_pools *pools;
    struct pricing pricing;
    bool reference, open_ended;
    uint64_t seed;
    int32_t expendable_cutoff;
    bool ignores_daemon_sets, ignores_mirror_pods;
    struct cluster_snapshot snapshot;
    VEC(struct managed_node) managed_nodes; /* by node */
    index_vec pool_of;                      /* by node; NONE outside the pools that scale */
    struct new_nodes new_nodes;
    int32_t *sizes;             /* by pool: the number of nodes that are booting, starting or serving */
    index_vec booting, leaving; /* `booting` includes the nodes that are starting */
    index_vec expendable;       /* such pods that may still exist */
    index_vec new_pods;         /* those created since the last check for unschedulable pods */
    usec check_at;              /* the time of the next such check, or NEVER */
    index_vec waiting;          /* pods that may still be Pending, oldest first */
    index_vec victims;          /* preempted pods that may still be stopping */

    uint64_t epoch;         /* counts changes */
    uint64_t scanned_epoch; /* the value of `epoch` when the last scan began */
    usec last_scan;
    usec next_scan;            /* scans are due then, and at each scan interval after it */
    int quick_scans;           /* how many scans still follow a scaling at once */
    bool is_halted;            /* too many nodes were not ready at the last scan */
    usec next_timer;           /* when a scan could give a different result although nothing has changed */
    bool timer_acts;           /* some timer may lead to an action, so the run must not end yet */
    usec *no_scale_down_until; /* by pool */

    bool shrank;     /* a node has been removed since the last scale-up */
    int reversals;   /* the scale-downs that were undone since a pod last finished */
    bool *exhausted; /* by pool: it was at its maximum size while pods needed more nodes */
};

static inline uint32_t autoscaler_pool(const struct autoscaler *autoscaler, uint32_t node)
{
    return node < autoscaler->pool_of.len ? autoscaler->pool_of.at[node] : NONE;
}

/* An expendable pod does not cause a scale-up, does not prevent a scale-down, and takes no room in a scan. */
static inline bool is_expendable(const struct autoscaler *autoscaler, const struct shape *shape)
{
    return shape->priority < autoscaler->expendable_cutoff;
}

static inline bool is_coming(const struct managed_node *managed)
{
    return managed->phase == NODE_BOOTING || managed->phase == NODE_STARTING;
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

/* Remove no node for the time that the setting gives: in this pool, or in all, as the flags say. */
void autoscaler_delay_scale_down(struct autoscaler *autoscaler, uint32_t pool,
                                 const struct setting_type *delay);

/* Whether the node is tainted as not ready or as unreachable, other than while it starts. */
bool is_unready(const struct autoscaler *autoscaler, uint32_t node);

/* In pending_pods.c.  place_waiting_pods makes the snapshot what the cluster is about to be: without
 * expendable pods, with the nodes that are coming, and with Pending pods and those of leaving nodes wherever
 * they fit.  It returns the Pending pods that do not fit. */
index_vec place_waiting_pods(struct autoscaler *autoscaler);
/* Whether one of `new_pods` fits no node.  This empties the list. */
bool new_pod_is_unschedulable(struct autoscaler *autoscaler);
/* The pod's creationTimestamp, which is in whole seconds. */
usec stated_creation(const struct autoscaler *autoscaler, uint32_t pod);
/* Whether the autoscaler waits for more pods to follow these, before it adds or removes any node. */
bool pods_are_too_new(struct autoscaler *autoscaler, const index_vec *pods);
/* Nodes only get fuller, so the search can start where the previous pod of the same shape was placed.
 * `places` maps each shape to that index. */
bool place_on_from(struct cluster_snapshot *snapshot, struct map *places, uint32_t pod,
                   const index_vec *nodes);

/* In launches.c.  The pods that a new node of this template would get from DaemonSets and static manifests.
 */
typedef VEC(const struct shape *) shape_list;
shape_list daemons_of_new_node(const struct autoscaler *autoscaler, const struct node_template *node_template,
                               const struct object *node);
/* Put the node of that slot into the snapshot, with those pods, and return its id. */
uint32_t add_with_daemons(struct autoscaler *autoscaler, const struct node_template *node_template,
                          uint32_t slot);
/* The first empty slot at or after `slot`, or the pool's max if there is none. */
uint32_t free_slot(const struct autoscaler *autoscaler, uint32_t pool, uint32_t slot);
/* False while the template's zone or pool is lost. */
bool can_come_up(struct autoscaler *autoscaler, const struct node_template *node_template);
/* Request a node.  Return false if the pool cannot have one now.  `why` must last as long as the run. */
bool launch_in_pool(struct autoscaler *autoscaler, const struct node_template *node_template,
                    const char *why);
void grow_to_minimum(struct autoscaler *autoscaler);
void follow_boots(struct autoscaler *autoscaler);

/* In scale_up.c.  Return whether any node was requested. */
bool grow_for_pods(struct autoscaler *autoscaler, const index_vec *pods);
/* How many more nodes autoscaler.maxNodesTotal allows, beyond those in the snapshot. */
int32_t room_for_nodes(const struct autoscaler *autoscaler);

/* In similar_pools.c.  Whether a scale-up may be shared between the two templates. */
bool templates_are_similar(const struct autoscaler *autoscaler, const struct node_template *a,
                           const struct node_template *b);

/* In scale_down.c.  find_unneeded makes trial changes in the snapshot.  Undo them before calling the others.
 * remove_unneeded returns whether it began to remove any node. */
void find_unneeded(struct autoscaler *autoscaler);
void forget_unneeded(struct autoscaler *autoscaler);
bool remove_unneeded(struct autoscaler *autoscaler);
void taint_unneeded(struct autoscaler *autoscaler);
/* Whether the pod needs another node if its own is removed. */
bool pod_must_move(const struct autoscaler *autoscaler, uint32_t pod);

/* In removals.c. */
void start_removal(struct autoscaler *autoscaler, uint32_t node, bool needs_drain);
void follow_removals(struct autoscaler *autoscaler);

/* In utilization.c.  The higher of the requested shares of CPU and memory.  For a node with GPUs, only the
 * GPUs count. */
struct utilization {
    double share;
    bool is_of_gpus;
};
struct utilization node_utilization(struct autoscaler *autoscaler, uint32_t node, bool only_daemons);
struct thresholds {
    double usual, of_gpus;
    bool is_inclusive;
};
struct thresholds scale_down_thresholds(const struct autoscaler *autoscaler);
bool is_underutilized(const struct thresholds *thresholds, struct utilization utilization);
/* From when the autoscaler overlooks a pod that does not stop; NEVER unless the pod is terminating. */
usec long_terminating_from(const struct autoscaler *autoscaler, uint32_t pod);

/* In obstacles.c.  At the end of a run, record why each node is kept, and why each Pending pod has no new
 * node. */
void record_obstacles(struct autoscaler *autoscaler);

/* In blocking_pods.c.  Why this pod prevents its node's removal, or NULL.  The text continues the words "a
 * pod on them".  `disruptions` counts, by PodDisruptionBudget, the pods of the nodes that are already to go.
 * *expires is set if time alone will end the reason. */
const char *pod_blocks_scale_down(const struct autoscaler *autoscaler, uint32_t pod,
                                  const struct map *disruptions, bool *expires);
void count_disruption(const struct autoscaler *autoscaler, uint32_t pod, struct map *disruptions);

#endif
