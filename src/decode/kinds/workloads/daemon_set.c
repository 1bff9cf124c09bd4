/* daemon_set.c - DaemonSet: podsim keeps its selector and update strategy, to model its controller */
#include "decode/kinds/workloads/replicated.h"

const struct kind_type daemon_set_kind = {
    .name = "DaemonSet",
    .group = "apps",
    .resource = "daemonsets",
    .flags = KIND_NAMESPACED | KIND_IS_WORKLOAD | KIND_HAS_ONLY_SPEC_AND_STATUS,
    .fields = replicated_fields,
    .plain_fields = REPLICATED_PLAIN_FIELDS,
    .decode = decode_replicated,
};
