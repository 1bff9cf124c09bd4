/* workload.c - Kueue's Workload: podsim keeps its spec, for a job's queue, priority and time limit */
#include "decode/decode.h"

const struct kind_type kueue_workload_kind = {
    .name = "Workload",
    .group = "kueue.x-k8s.io",
    .resource = "workloads",
    .flags = KIND_NAMESPACED,
    .fields = whole_spec_fields,
    .plain_fields = "kind",
};
