/* cluster.h - create a cluster, change it, and try out changes that can be undone
 *
 * These functions keep the resource sums, the topology counts and the log of changed nodes consistent. */
#ifndef MODEL_CLUSTER_H
#define MODEL_CLUSTER_H

#include "model/change.h"
#include "model/cluster_state.h"

enum topology_counts_mode { TOPOLOGY_COUNTS_NONE, TOPOLOGY_COUNTS_KEPT, TOPOLOGY_COUNTS_RECOUNTED };

/* Create an empty cluster.  `pvcs` has an entry for each PVC in the trace's catalog. */
struct cluster *cluster_create(const struct catalog *catalog, const struct pvc_topology *pvcs,
                               enum topology_counts_mode mode);
void cluster_destroy(struct cluster *cluster); /* accepts NULL */

/* A change to a pod that does not exist is ignored.  So is binding a pod to the node that it is already
 * on. */
void cluster_apply(struct cluster *cluster, const struct change *change);

/* Give a pod the priority and group that a policy ranks it by. */
void cluster_rank(struct cluster *cluster, uint32_t pod, int32_t priority, uint16_t group);

/* Choose the GPU that a pod will share.  Call this just before the pod is bound. */
static inline void cluster_assign_gpu(struct cluster *cluster, uint32_t pod, uint8_t gpu)
{
    cluster_edit_pod(cluster, pod)->gpu = gpu;
}

/* A trial adds or removes pods temporarily, to see what would fit.  Undo every trial step before the next
 * cluster_apply. */
void cluster_try_adding(struct cluster *cluster, uint32_t pod, uint32_t node);
void cluster_try_removing(struct cluster *cluster, uint32_t pod);
void cluster_undo_to(struct cluster *cluster, size_t trial_length);

/* A cheaper trial, for filters that read only `used`.  The caller undoes it by calling again with -delta. */
static inline void cluster_shift_used(struct cluster *cluster, uint32_t node, const struct requests *requests,
                                      int64_t delta)
{
    EACH (need, requests->needs)
        cluster->used[need->resource][node] += delta * need->value;
}

/* List the nodes whose object, pods or nominated pods have changed since *cursor, each node once.  Then move
 * the cursor to the present.  A new cursor is 0.  The cost is proportional to the number of changes, or to
 * the number of nodes if that is smaller. */
void cluster_touched_since(const struct cluster *cluster, uint64_t *cursor, index_vec *nodes);

#endif
