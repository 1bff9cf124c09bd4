/* resource_flavor.c - Kueue's ResourceFlavor: podsim keeps its spec, which ties a quota to a set of nodes */
#include "decode/decode.h"

const struct kind_type kueue_resource_flavor_kind = {
    .name = "ResourceFlavor",
    .group = "kueue.x-k8s.io",
    .resource = "resourceflavors",
    .fields = whole_spec_fields,
};
