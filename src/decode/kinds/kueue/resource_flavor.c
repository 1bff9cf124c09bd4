/* resource_flavor.c - Kueue's ResourceFlavor, which policy/queues reads */
#include "decode/decode.h"

const struct kind_type kueue_resource_flavor_kind = {
    .name = "ResourceFlavor",
    .group = "kueue.x-k8s.io",
    .resource = "resourceflavors",
    .fields = whole_spec_fields,
};
