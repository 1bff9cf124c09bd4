/* node_snapshot.h - the nodes in scan order, with their resources in arrays for vector instructions
 *
 * The order takes one node from each zone in turn.  Within a zone, the nodes that exist at the first cycle
 * are sorted by name, and later nodes follow in order of arrival. */
#ifndef POLICY_KUBE_FRAMEWORK_NODE_SNAPSHOT_H
#define POLICY_KUBE_FRAMEWORK_NODE_SNAPSHOT_H

#include "model/cluster.h"
#include "policy/kube/framework/block.h"

struct zone {
    uint64_t key;
    index_vec nodes;
};

/* A stamp increases whenever its node or block changes.  A cached result is valid until then. */
struct stamps {
    uint64_t *of_position, *of_block;
};

struct node_snapshot {
    const struct cluster *cluster;
    index_vec order;    /* position to node */
    uint32_t *position; /* node to position; stale for an absent node */
    size_t capacity;    /* the length of the arrays by position: a whole number of blocks */

    /* [resource][position].  Doubles hold these integers exactly, and unlike integers they have vector
     * division. */
    double **allocatable, **used;
    double *scored[2];
    bool scores_sidecars; /* whether `scored` includes the cluster's `scored_sidecars` */
    bool exact;           /* every allocatable amount is small enough for that division to be exact */

    struct stamps usage, objects;
    uint64_t *nominated; /* a bit for each position whose node has nominated pods */

    struct arena arena;
    VEC(struct zone) zones;
    const struct object **known; /* by node: the version that was last copied */
    uint64_t cursor, stamp;
    index_vec touched;
    bool started;
};

/* The CPU or memory in use on a node, as the NodeResourcesFit score counts it. */
static inline int64_t scored_on_node(const struct cluster *cluster, uint32_t resource, uint32_t node,
                                     bool scores_sidecars)
{
    return cluster->scored[resource][node] - (scores_sidecars ? 0 : cluster->scored_sidecars[resource][node]);
}

void node_snapshot_init(struct node_snapshot *snapshot, const struct cluster *cluster);
void node_snapshot_release(struct node_snapshot *snapshot);

/* Enlarge the arrays.  Call this when the cluster's node_slots reaches `capacity`. */
void node_snapshot_grow(struct node_snapshot *snapshot);

void node_snapshot_score_sidecars(struct node_snapshot *snapshot, bool scores_sidecars);

/* Bring the snapshot up to date.  The cost is proportional to what has changed in the cluster. */
void node_snapshot_follow(struct node_snapshot *snapshot);

#endif
