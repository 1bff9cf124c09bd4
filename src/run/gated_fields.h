/* gated_fields.h - the API server drops a new pod's fields whose feature gate is off */
#ifndef RUN_GATED_FIELDS_H
#define RUN_GATED_FIELDS_H

#include "run/run.h"

/* The shape that a new pod gets in the settings' release. */
const struct shape *shape_in_release(const struct settings *settings, const struct shape *shape);

/* The same for a run, whose notes count the dropped fields. */
const struct shape *drop_gated_fields(struct run *run, const struct shape *shape);

#endif
