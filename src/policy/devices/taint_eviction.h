/* taint_eviction.h - the controller that deletes the pods whose devices have a NoExecute taint */
#ifndef POLICY_DEVICES_TAINT_EVICTION_H
#define POLICY_DEVICES_TAINT_EVICTION_H

#include "engine/controller.h"

/* The engine's cluster must have `devices`. */
void add_device_taint_eviction(struct engine *engine);

#endif
