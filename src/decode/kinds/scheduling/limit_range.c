/* limit_range.c - LimitRange: admission_defaults.c applies its defaults to pods */
#include "decode/decode.h"

const struct kind_type limit_range_kind = {
    .name = "LimitRange",
    .group = "",
    .resource = "limitranges",
    .flags = KIND_NAMESPACED,
    .fields = whole_spec_fields,
    .plain_fields = "type",
};
