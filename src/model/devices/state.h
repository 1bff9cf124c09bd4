/* state.h - how a cluster's devices follow its changes
 *
 * A pod gets its devices as soon as it is put on a node, as in kube-scheduler's cache.  They are those that a
 * CHANGE_DEVICES planned for that node, or else the first that fit.  A claim frees its devices when its last
 * pod leaves.  A trial changes nothing, because kube-scheduler neither counts on a victim's devices nor keeps
 * any for a nominated pod. */
#ifndef MODEL_DEVICES_STATE_H
#define MODEL_DEVICES_STATE_H

#include "model/change.h"
#include "model/cluster_state.h"

/* NULL if the catalog has no object of Dynamic Resource Allocation.  The other functions are then not called.
 */
struct cluster_devices *devices_create(const struct catalog *catalog);
void devices_destroy(struct cluster_devices *devices);

/* Call this once the cluster has the change.  `before` is the version that it replaced, or NULL.  Return the
 * node on which the resources that classes provide may have changed, EVERY_NODE, or NONE. */
#define EVERY_NODE (NONE - 1)
uint32_t devices_follow_object(struct cluster *cluster, const struct change *change,
                               const struct object *before);

/* Return whether the pod is on a node, and has now got other devices. */
bool devices_plan(struct cluster *cluster, const struct change *change);

/* Call both while the pod is on its node.  cluster.c does so, except in a trial. */
void devices_allocate(struct cluster *cluster, uint32_t pod);
void devices_deallocate(struct cluster *cluster, uint32_t pod);

#endif
