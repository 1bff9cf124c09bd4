/* node_snapshot.h - the nodes in the order that a scheduler scans them, with their resources laid out for
 * vectors
 *
 * The order takes one node from each zone in turn.  Nodes that are there at the first cycle go by name, later
 * ones by arrival. */
#ifndef POLICY_KUBE_FRAMEWORK_NODE_SNAPSHOT_H
#define POLICY_KUBE_FRAMEWORK_NODE_SNAPSHOT_H

#include "model/cluster.h"
#include "policy/kube/framework/block.h"

struct zone {
    uint64_t key;
    index_vec nodes;
};

/* Stamps only grow.  Whatever was computed at a stamp holds until the stamp moves. */
struct stamps {
    uint64_t *of_position, *of_block;
};

struct node_snapshot {
    const struct cluster *cluster;
    index_vec order;    /* position to node */
    uint32_t *position; /* node to position; stale for an absent node */
    size_t capacity;    /* of the arrays by position: a whole number of blocks */

    /* [resource][position].  Doubles hold these integers exactly, and have the vector division that integers
     * lack. */
    double **allocatable, **used;
    double *scored[2];
    bool exact; /* every allocatable amount is small enough for that division to be exact too */

    struct stamps usage, objects;
    uint64_t *nominated; /* a bit for each position that has nominees */

    struct arena arena;
    VEC(struct zone) zones;
    const struct object **known; /* by node */
    uint64_t cursor, stamp;
    index_vec touched;
    bool started;
};

void node_snapshot_init(struct node_snapshot *snapshot, const struct cluster *cluster);
void node_snapshot_release(struct node_snapshot *snapshot);

/* Make room, once the cluster's node_slots have reached the capacity. */
void node_snapshot_grow(struct node_snapshot *snapshot);

/* Catch up with the cluster, at a cost that follows what has changed. */
void node_snapshot_follow(struct node_snapshot *snapshot);

#endif
