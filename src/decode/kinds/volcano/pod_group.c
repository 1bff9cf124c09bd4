/* pod_group.c - Volcano's PodGroup: podsim keeps its spec, for a gang's minimums, queue and priority */
#include "decode/kinds/scheduling/pod_group.h"

const struct kind_type volcano_pod_group_kind = {
    .name = "PodGroup",
    .group = "scheduling.volcano.sh",
    .resource = "podgroups",
    .flags = KIND_NAMESPACED,
    .fields = pod_group_fields,
    .plain_fields = "mode",
    .check = check_pod_group,
};
