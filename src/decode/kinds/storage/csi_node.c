/* csi_node.c - CSINode
 *
 * podsim does not model a node's limit on attached volumes.  It keeps the spec because that limit affects
 * scheduling, and warns the user. */
#include "decode/decode.h"

/* clang-format off */
static const struct field driver_fields[] = {
    TEXT("name"), TEXTS("topologyKeys"), OBJECT("allocatable", FIELDS(INTEGER("count"), DROP("*"))), DROP("*"),
};

static const struct field spec_fields[] = {
    OBJECTS("drivers", driver_fields), DROP("*"),
};
/* clang-format on */

static const struct field fields[] = { OBJECT("spec", spec_fields), DROP("*") };

const struct kind_type csi_node_kind = {
    .name = "CSINode",
    .group = "storage.k8s.io",
    .resource = "csinodes",
    .flags = KIND_NOT_MODELLED,
    .fields = fields,
};
