/* resource_claim.c - ResourceClaim
 *
 * podsim does not model Dynamic Resource Allocation.  It keeps the spec because claims affect scheduling, and
 * warns the user. */
#include "decode/decode.h"

const struct kind_type resource_claim_kind = {
    .name = "ResourceClaim",
    .group = "resource.k8s.io",
    .resource = "resourceclaims",
    .flags = KIND_NAMESPACED | KIND_NOT_MODELLED,
    .fields = whole_spec_fields,
};
