/* runtime_class.c - RuntimeClass
 *
 * podsim keeps its overhead and scheduling rules, so that admission_defaults.c can add them to pods. */
#include "decode/decode.h"

static const struct field fields[] = { ANY("overhead"), ANY("scheduling"), DROP("*") };

const struct kind_type runtime_class_kind = {
    .name = "RuntimeClass",
    .group = "node.k8s.io",
    .resource = "runtimeclasses",
    .fields = fields,
};
