/* resource_claim.c - ResourceClaim
 *
 * podsim does not model Dynamic Resource Allocation.  It keeps the spec because claims affect scheduling, and
 * warns the user. */
#include "decode/decode.h"

/* clang-format off */
/* A device's `config` and its CEL selectors are free text for its driver, and are left out. */
#define DEVICE_FIELDS TEXT("name"), TEXT("deviceClassName"), TEXT("allocationMode"), INTEGER("count")
static const struct field device_fields[] = { DEVICE_FIELDS, DROP("*") };

static const struct field request_fields[] = {
    DEVICE_FIELDS, OBJECT("exactly", device_fields), OBJECTS("firstAvailable", device_fields), DROP("*"),
};

static const struct field spec_fields[] = {
    OBJECT("devices", FIELDS(OBJECTS("requests", request_fields), DROP("*"))), DROP("*"),
};
/* clang-format on */

static const struct field fields[] = { OBJECT("spec", spec_fields), DROP("*") };

const struct kind_type resource_claim_kind = {
    .name = "ResourceClaim",
    .group = "resource.k8s.io",
    .resource = "resourceclaims",
    .flags = KIND_NAMESPACED | KIND_NOT_MODELLED,
    .fields = fields,
    .plain_fields = "allocationMode",
};
