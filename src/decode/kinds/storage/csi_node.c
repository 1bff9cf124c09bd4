/* csi_node.c - CSINode
 *
 * podsim does not model a node's limit on attached volumes.  It keeps the spec because that limit affects
 * scheduling, and warns the user. */
#include "decode/decode.h"

const struct kind_type csi_node_kind = {
    .name = "CSINode",
    .group = "storage.k8s.io",
    .resource = "csinodes",
    .flags = KIND_NOT_MODELLED,
    .fields = whole_spec_fields,
};
