/* replication_controller.c - ReplicationController
 *
 * podsim keeps its spec, but does not model its controller, and warns the user.  Its pods arrive as
 * recorded. */
#include "decode/decode.h"

const struct kind_type replication_controller_kind = {
    .name = "ReplicationController",
    .group = "",
    .resource = "replicationcontrollers",
    .flags = KIND_NAMESPACED | KIND_NOT_MODELLED,
    .fields = whole_spec_fields,
};
