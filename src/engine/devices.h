/* devices.h - give a pod its devices in the true cluster, and tell the controllers which they are */
#ifndef ENGINE_DEVICES_H
#define ENGINE_DEVICES_H

#include "engine/controller.h"

/* Whether a binding must fail, because the devices that its scheduler chose have gone to other pods since. */
bool devices_were_taken(const struct engine *engine, uint32_t pod);

/* For a pod that is already on a node: use its recorded devices.  Call this before the pod is put there. */
void devices_adopt(struct engine *engine, uint32_t pod);

/* Call this once the pod is on its node. */
void devices_publish(struct engine *engine, uint32_t pod);

#endif
