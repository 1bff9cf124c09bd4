/* gates.h - the feature gates that an object of Dynamic Resource Allocation depends on */
#ifndef MODEL_DEVICES_GATES_H
#define MODEL_DEVICES_GATES_H

#include "model/devices/specs.h"
#include "model/release.h"

/* A bit for each feature.  0 for an object of any other kind. */
uint64_t device_object_gates(const struct object *object);

#endif
