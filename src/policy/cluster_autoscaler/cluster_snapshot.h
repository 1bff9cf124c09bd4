/* cluster_snapshot.h - the autoscaler's copy of the cluster, for trial changes that it then undoes
 *
 * As upstream, a pod is placed on the first node that passes the default scheduler's filters. */
#ifndef POLICY_CLUSTER_AUTOSCALER_CLUSTER_SNAPSHOT_H
#define POLICY_CLUSTER_AUTOSCALER_CLUSTER_SNAPSHOT_H

#include "policy/kube/framework/framework.h"

struct cluster_snapshot {
    struct cluster *cluster; /* apply real changes to it only while `undo` is empty */
    struct framework *framework;
    VEC(struct change) undo;
    uint32_t next_daemon_id; /* the id for the next daemon pod, which exists only in the snapshot */
};

void cluster_snapshot_init(struct cluster_snapshot *snapshot, const struct run *run,
                           const struct kube_config *config, bool reference);
void cluster_snapshot_release(struct cluster_snapshot *snapshot);

/* Add the node, or replace its version. */
void cluster_snapshot_put_node(struct cluster_snapshot *snapshot, const struct object *node);
void cluster_snapshot_remove_node(struct cluster_snapshot *snapshot, uint32_t node);
void cluster_snapshot_add_daemon(struct cluster_snapshot *snapshot, const struct shape *shape, uint32_t node);

/* Put the pod on the first of `nodes` that it fits, starting at index `from`, and return that node's index.
 * Return NONE if it fits none; the pod is then on no node. */
uint32_t cluster_snapshot_place(struct cluster_snapshot *snapshot, uint32_t pod, const index_vec *nodes,
                                size_t from);

/* Undo changes until `undo` has the length `mark`. */
void cluster_snapshot_undo_to(struct cluster_snapshot *snapshot, size_t mark);

#endif
