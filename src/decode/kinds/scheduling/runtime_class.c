/* runtime_class.c - RuntimeClass
 *
 * podsim keeps its overhead and scheduling rules, so that admission_defaults.c can add them to pods. */
#include "decode/decode.h"

/* clang-format off */
static const struct field fields[] = {
    OBJECT("overhead", FIELDS(MAP("podFixed"), DROP(""))),
    OBJECT("scheduling", FIELDS(MAP("nodeSelector"), OBJECTS("tolerations", toleration_fields), DROP(""))),
    DROP("*"),
};
/* clang-format on */

const struct kind_type runtime_class_kind = {
    .name = "RuntimeClass",
    .group = "node.k8s.io",
    .resource = "runtimeclasses",
    .fields = fields,
};
