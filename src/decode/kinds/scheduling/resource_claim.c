/* resource_claim.c - ResourceClaim */
#include "decode/decode.h"

const struct kind_type resource_claim_kind = {
    .name = "ResourceClaim",
    .group = "resource.k8s.io",
    .resource = "resourceclaims",
    .flags = KIND_NAMESPACED | KIND_NOT_MODELLED,
    .fields = whole_spec_fields,
};
