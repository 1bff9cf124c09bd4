/* pod_group.c - the Coscheduling plugin's PodGroup */
#include "decode/kinds/scheduling/pod_group.h"

const struct kind_type coscheduling_pod_group_kind = {
    .name = "PodGroup",
    .group = "scheduling.x-k8s.io",
    .resource = "podgroups",
    .flags = KIND_NAMESPACED,
    .fields = pod_group_fields,
    .check = check_pod_group,
};
