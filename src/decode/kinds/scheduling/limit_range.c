/* limit_range.c - LimitRange
 *
 * podsim keeps its spec, to give pods the default requests and limits, and to refuse those outside its
 * bounds. */
#include "decode/decode.h"

/* clang-format off */
static const struct field limit_fields[] = {
    TEXT("type"), MAP("default"), MAP("defaultRequest"), MAP("min"), MAP("max"), MAP("maxLimitRequestRatio"), DROP(""),
};

static const struct field spec_fields[] = {
    OBJECTS("limits", limit_fields), DROP(""),
};
/* clang-format on */

static const struct field fields[] = { OBJECT("spec", spec_fields), DROP("*") };

const struct kind_type limit_range_kind = {
    .name = "LimitRange",
    .group = "",
    .resource = "limitranges",
    .flags = KIND_NAMESPACED,
    .fields = fields,
    .plain_fields = "type",
};
