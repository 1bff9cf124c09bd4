/* volumes.h - bind claims, as the PersistentVolume controller and the provisioners do; binding takes no time
 */
#ifndef ENGINE_VOLUMES_H
#define ENGINE_VOLUMES_H

#include "engine/controller.h"

/* Bind the claims that do not wait for a pod.  Call this after a change to an object, and after a pod with
 * claims is created. */
void volumes_bind_immediate(struct engine *engine);

/* Bind the pod's claims for its node.  Call this before the pod is put there. */
void volumes_bind_for_pod(struct engine *engine, const struct shape *shape, uint32_t node);

/* Whether a binding must fail, because the volumes that the scheduler counted on have gone to other pods
 * since it decided. */
bool volumes_were_taken(const struct engine *engine, uint32_t pod, uint32_t node);

/* Whether one of the pod's volumes is still attached to a silent node.  The attach-detach controller leaves
 * it there for as long as the old pod's last status shows a running container. */
bool volumes_are_held_by_silent_node(const struct engine *engine, uint32_t pod);

#endif
