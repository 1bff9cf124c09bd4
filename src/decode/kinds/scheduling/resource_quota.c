/* resource_quota.c - ResourceQuota */
#include "decode/decode.h"

const struct kind_type resource_quota_kind = {
    .name = "ResourceQuota",
    .group = "",
    .resource = "resourcequotas",
    .flags = KIND_NAMESPACED | KIND_NOT_MODELLED,
    .fields = whole_spec_fields,
};
