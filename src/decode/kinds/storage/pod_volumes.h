/* pod_volumes.h - the volumes in a pod's spec */
#ifndef DECODE_KINDS_STORAGE_POD_VOLUMES_H
#define DECODE_KINDS_STORAGE_POD_VOLUMES_H

#include "decode/decode.h"

/* Set the spec's pvc_names, volumes and local_storage. */
void decode_pod_volumes(struct decoder *decoder, struct pod_spec *spec, struct value volumes);

/* The claim's JSON without its volume or its state.  The caller owns the result. */
json_t *claim_as_template(const struct catalog *catalog, const struct object *claim);

/* The same shape with another spec, whose reference this takes. */
const struct shape *shape_with_spec(struct decoder *decoder, const struct shape *shape, json_t *spec);

/* The shape of a copy of a pod that gets claims of its own in place of some that the original names.
 * `claims` maps the ids of those to their objects.  The new claims are ephemeral. */
const struct shape *shape_with_own_claims(struct decoder *decoder, const struct shape *shape,
                                          const struct map *claims);

#endif
