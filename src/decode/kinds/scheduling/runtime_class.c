/* runtime_class.c - RuntimeClass: admission_defaults.c applies its overhead and scheduling rules to pods */
#include "decode/decode.h"

static const struct field fields[] = { ANY("overhead"), ANY("scheduling"), DROP("*") };

const struct kind_type runtime_class_kind = {
    .name = "RuntimeClass",
    .group = "node.k8s.io",
    .resource = "runtimeclasses",
    .fields = fields,
};
