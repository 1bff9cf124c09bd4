/* topology.c - Kueue's Topology: the node labels that name blocks, racks and the like, widest first */
#include "decode/decode.h"

/* clang-format off */
static const struct field fields[] = {
    OBJECT("spec", FIELDS(OBJECTS("levels", FIELDS(TEXT("nodeLabel"), DROP(""))), DROP(""))), DROP("*"),
};
/* clang-format on */

const struct kind_type kueue_topology_kind = {
    .name = "Topology",
    .group = "kueue.x-k8s.io",
    .resource = "topologies",
    .fields = fields,
};
