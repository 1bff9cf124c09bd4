/* state.h - how a cluster's claims and volumes follow its changes; only cluster.c calls these
 *
 * A delayed claim gets its volume as soon as its pod is put on a node, as in kube-scheduler's cache, so the
 * next pod cannot take the same volume.  The claim loses the volume again if its pods leave before a
 * CHANGE_PVC_BOUND has made it final.  A trial changes no claim's volume. */
#ifndef MODEL_STORAGE_STATE_H
#define MODEL_STORAGE_STATE_H

#include "model/change.h"
#include "model/cluster_state.h"

struct cluster_storage *storage_create(const struct catalog *catalog, const struct pvc_topology *pvcs);
void storage_destroy(struct cluster_storage *storage);

/* Call this once the cluster has the change.  `before` is the version that it replaced, or NULL. */
void storage_follow_object(struct cluster *cluster, const struct change *change, const struct object *before);
void storage_bind_claim(struct cluster *cluster, const struct change *change);

/* The rest are only for pods that have volumes. */
void storage_add_pod(struct cluster *cluster, const struct shape *shape);
void storage_count_pod(struct cluster *cluster, const struct pod *pod, int delta);
void storage_assume_volumes(struct cluster *cluster, uint32_t pod);
void storage_forget_volumes(struct cluster *cluster, uint32_t pod);

#endif
