/* resource_quota.c - ResourceQuota
 *
 * podsim does not enforce quotas.  It keeps the spec because a quota can stop pods from being created, and
 * warns the user. */
#include "decode/decode.h"

/* clang-format off */
static const struct field scope_fields[] = { TEXT("scopeName"), TEXT("operator"), TEXTS("values"), DROP("") };

static const struct field spec_fields[] = {
    MAP("hard"), TEXTS("scopes"), OBJECT("scopeSelector", FIELDS(OBJECTS("matchExpressions", scope_fields), DROP(""))),
    DROP(""),
};
/* clang-format on */

static const struct field fields[] = { OBJECT("spec", spec_fields), DROP("*") };

const struct kind_type resource_quota_kind = {
    .name = "ResourceQuota",
    .group = "",
    .resource = "resourcequotas",
    .flags = KIND_NAMESPACED | KIND_NOT_MODELLED,
    .fields = fields,
    .plain_fields = "scopes scopeName",
};
