/* gated_fields.h - the API server drops a new pod's fields whose feature gate is off */
#ifndef RUN_GATED_FIELDS_H
#define RUN_GATED_FIELDS_H

#include "run/run.h"

/* The shape that a new pod gets in the run's release.  Dropped fields are counted in the run's notes. */
const struct shape *drop_gated_fields(struct run *run, const struct shape *shape);

#endif
