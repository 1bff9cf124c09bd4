/* namespace.c - Namespace: podsim keeps only its metadata, because namespace selectors match its labels */
#include "decode/decode.h"

const struct kind_type namespace_kind = {
    .name = "Namespace",
    .group = "",
    .resource = "namespaces",
    .flags = KIND_IN_VIEW | KIND_HAS_ONLY_SPEC_AND_STATUS,
    .fields = no_fields,
};
