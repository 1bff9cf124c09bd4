/* resource_quota.c - ResourceQuota
 *
 * podsim does not enforce quotas.  It keeps the spec because a quota can stop pods from being created, and
 * warns the user. */
#include "decode/decode.h"

const struct kind_type resource_quota_kind = {
    .name = "ResourceQuota",
    .group = "",
    .resource = "resourcequotas",
    .flags = KIND_NAMESPACED | KIND_NOT_MODELLED,
    .fields = whole_spec_fields,
};
