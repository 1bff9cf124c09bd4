/* limit_range.c - LimitRange
 *
 * podsim keeps its spec, so that admission_defaults.c can give pods the default requests and limits. */
#include "decode/decode.h"

const struct kind_type limit_range_kind = {
    .name = "LimitRange",
    .group = "",
    .resource = "limitranges",
    .flags = KIND_NAMESPACED,
    .fields = whole_spec_fields,
    .plain_fields = "type",
};
