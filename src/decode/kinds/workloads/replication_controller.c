/* replication_controller.c - ReplicationController
 *
 * podsim keeps its spec, but does not model its controller, and warns the user.  Its pods arrive as
 * recorded. */
#include "decode/decode.h"

/* clang-format off */
static const struct field spec_fields[] = {
    INTEGER("replicas"), INTEGER("minReadySeconds"), MAP("selector"), OBJECT("template", pod_template_fields), DROP("*"),
};
/* clang-format on */

static const struct field fields[] = { OBJECT("spec", spec_fields), DROP("*") };

const struct kind_type replication_controller_kind = {
    .name = "ReplicationController",
    .group = "",
    .resource = "replicationcontrollers",
    .flags = KIND_NAMESPACED | KIND_NOT_MODELLED,
    .fields = fields,
};
