/* binder.h - decide which volumes claims get, as kube-scheduler's volume binder, the PersistentVolume
 * controller and the provisioners do
 *
 * Deciding binds nothing.  A decision is a CHANGE_PVC_BOUND, which the caller applies. */
#ifndef MODEL_STORAGE_BINDER_H
#define MODEL_STORAGE_BINDER_H

#include "model/change.h"
#include "model/storage/claims.h"

/* Whether the claim is delayed, and gets a volume whichever node its pod takes. */
bool binder_provisions_anywhere(const struct claim *claim);

/* Whether every delayed claim of the pod can get a volume on the node. */
bool binder_can_bind(const struct cluster *cluster, const struct shape *shape, const struct object *node);

/* Whether, attach limits aside, the pod's claims let it use the node. */
bool binder_allows(const struct cluster *cluster, const struct shape *shape, const struct object *node);

/* Give the next binding that placing the pod on the node brings about, or return false if there is none.
 * Apply each before asking for the next.  A claim that can get no volume there stays unbound. */
bool binder_next_for_pod(const struct cluster *cluster, const struct shape *shape, uint32_t node,
                         struct change *binding);

/* The same for the claims that bind without waiting for a pod. */
bool binder_next_immediate(const struct cluster *cluster, struct change *binding);

/* For state.c: leave in the cluster's `choices` the volumes that the pod's claims get on the node. */
void binder_choose(const struct cluster *cluster, const struct shape *shape, const struct object *node);

#endif
