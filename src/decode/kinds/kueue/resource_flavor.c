/* resource_flavor.c - Kueue's ResourceFlavor: podsim keeps its spec, which ties a quota to a set of nodes */
#include "decode/decode.h"

/* clang-format off */
static const struct field spec_fields[] = {
    MAP("nodeLabels"), OBJECTS("nodeTaints", taint_fields), OBJECTS("tolerations", toleration_fields),
    TEXT("topologyName"), DROP(""),
};
/* clang-format on */

static const struct field fields[] = { OBJECT("spec", spec_fields), DROP("*") };

const struct kind_type kueue_resource_flavor_kind = {
    .name = "ResourceFlavor",
    .group = "kueue.x-k8s.io",
    .resource = "resourceflavors",
    .fields = fields,
};
