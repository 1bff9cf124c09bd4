/* workload.c - Kueue's Workload: podsim keeps its spec, which supplies settings for its owner's gang */
#include "decode/decode.h"

const struct kind_type kueue_workload_kind = {
    .name = "Workload",
    .group = "kueue.x-k8s.io",
    .resource = "workloads",
    .flags = KIND_NAMESPACED,
    .fields = whole_spec_fields,
    .plain_fields = "kind",
};
