/* gated_objects.h - the API server drops the fields of slices and classes whose feature gate is off */
#ifndef POLICY_DEVICES_GATED_OBJECTS_H
#define POLICY_DEVICES_GATED_OBJECTS_H

#include "run/run.h"

/* The object as the run's release would store it.  The run's notes count the dropped fields. */
const struct object *drop_gated_device_fields(struct run *run, const struct object *object);

#endif
