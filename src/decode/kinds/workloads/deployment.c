/* deployment.c - Deployment: podsim keeps its replicas, selector and rollout settings, to model its
 * controller */
#include "decode/kinds/workloads/replicated.h"

const struct kind_type deployment_kind = {
    .name = "Deployment",
    .group = "apps",
    .resource = "deployments",
    .flags = KIND_NAMESPACED | KIND_IS_WORKLOAD | KIND_HAS_ONLY_SPEC_AND_STATUS,
    .fields = replicated_fields,
    .plain_fields = REPLICATED_PLAIN_FIELDS,
    .decode = decode_deployment,
};
