/* pod_group.c - Coscheduling's PodGroup: podsim keeps its spec, for a gang's minimum size and timeout */
#include "decode/kinds/scheduling/pod_group.h"

const struct kind_type coscheduling_pod_group_kind = {
    .name = "PodGroup",
    .group = "scheduling.x-k8s.io",
    .former_group = "scheduling.sigs.k8s.io", /* which Koordinator still uses */
    .resource = "podgroups",
    .flags = KIND_NAMESPACED,
    .fields = pod_group_fields,
    .check = check_pod_group,
};
