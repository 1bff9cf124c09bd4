/* replica_set.c - ReplicaSet: podsim keeps its replicas and selector, to model its controller */
#include "decode/kinds/workloads/replicated.h"

const struct kind_type replica_set_kind = {
    .name = "ReplicaSet",
    .group = "apps",
    .resource = "replicasets",
    .flags = KIND_NAMESPACED | KIND_IS_WORKLOAD | KIND_HAS_ONLY_SPEC_AND_STATUS,
    .fields = replicated_fields,
    .plain_fields = REPLICATED_PLAIN_FIELDS,
    .decode = decode_replicated,
};
