/* cluster.h - create a cluster, change it, and try changes in it
 *
 * These functions keep the sums, the topology counts and the log of touched nodes in step. */
#ifndef MODEL_CLUSTER_H
#define MODEL_CLUSTER_H

#include "model/change.h"
#include "model/cluster_state.h"

enum topology_counts_mode { TOPOLOGY_COUNTS_NONE, TOPOLOGY_COUNTS_KEPT, TOPOLOGY_COUNTS_RECOUNTED };

/* An empty cluster.  `pvcs` has an entry for each claim in the trace's catalog. */
struct cluster *cluster_create(const struct catalog *catalog, const struct pvc_topology *pvcs,
                               enum topology_counts_mode mode);
void cluster_destroy(struct cluster *cluster); /* accepts NULL */

/* Changes to a pod that is not there are ignored, and so is binding a pod to the node that it is on. */
void cluster_apply(struct cluster *cluster, const struct change *change);

/* Give a pod the priority and group that a policy ranks it by. */
void cluster_rank(struct cluster *cluster, uint32_t pod, int32_t priority, uint16_t group);

/* Say which GPU a pod is to share, just before it is bound. */
static inline void cluster_assign_gpu(struct cluster *cluster, uint32_t pod, uint8_t gpu)
{
    cluster->pods.at[pod].gpu = gpu;
}

/* Trials: what if this pod were here, or gone?  Undo them all before the next cluster_apply. */
void cluster_try_adding(struct cluster *cluster, uint32_t pod, uint32_t node);
void cluster_try_removing(struct cluster *cluster, uint32_t pod);
void cluster_undo_to(struct cluster *cluster, size_t trial_length);

/* A cheaper trial, for filters that read only `used`: its maker shifts it back. */
static inline void cluster_shift_used(struct cluster *cluster, uint32_t node, const struct requests *requests,
                                      int64_t delta)
{
    EACH (need, requests->needs)
        cluster->used[need->resource][node] += delta * need->value;
}

/* List, once each, the nodes whose object, pods or nominees have changed since *cursor, and move the cursor
 * to the present.  A new cursor is 0.  The cost follows the number of changes, up to the number of nodes. */
void cluster_touched_since(const struct cluster *cluster, uint64_t *cursor, index_vec *nodes);

#endif
