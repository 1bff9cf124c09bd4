/* cluster_snapshot.h - the autoscaler's copy of the cluster, in which it tries nodes and moves and then
 * undoes them
 *
 * As upstream, it asks the default scheduler's filters, and takes the first node that passes. */
#ifndef POLICY_CLUSTER_AUTOSCALER_CLUSTER_SNAPSHOT_H
#define POLICY_CLUSTER_AUTOSCALER_CLUSTER_SNAPSHOT_H

#include "policy/kube/framework/framework.h"

struct cluster_snapshot {
    struct cluster *cluster; /* apply real changes to it only while `undo` is empty */
    struct framework *framework;
    VEC(struct change) undo;
    uint32_t next_daemon_id; /* the id for a pod that exists only here */
};

void cluster_snapshot_init(struct cluster_snapshot *snapshot, const struct run *run,
                           const struct kube_config *config, bool reference);
void cluster_snapshot_release(struct cluster_snapshot *snapshot);

void cluster_snapshot_add_node(struct cluster_snapshot *snapshot, const struct object *node);
void cluster_snapshot_remove_node(struct cluster_snapshot *snapshot, uint32_t node);
void cluster_snapshot_add_daemon(struct cluster_snapshot *snapshot, const struct shape *shape, uint32_t node);

/* Put the pod on the first of `nodes` that takes it, from position `from` on, and return that position.  NONE
 * if none does; the pod is then on no node. */
uint32_t cluster_snapshot_place(struct cluster_snapshot *snapshot, uint32_t pod, const index_vec *nodes,
                                size_t from);

/* Back to when `undo` had this length. */
void cluster_snapshot_undo_to(struct cluster_snapshot *snapshot, size_t mark);

#endif
