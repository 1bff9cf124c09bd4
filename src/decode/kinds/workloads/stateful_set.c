/* stateful_set.c - StatefulSet
 *
 * podsim keeps its replicas, selector, update and ordering rules, and the names of its volume claim
 * templates, to model its controller. */
#include "decode/kinds/workloads/replicated.h"

const struct kind_type stateful_set_kind = {
    .name = "StatefulSet",
    .group = "apps",
    .resource = "statefulsets",
    .flags = KIND_NAMESPACED | KIND_IS_WORKLOAD | KIND_HAS_ONLY_SPEC_AND_STATUS,
    .fields = replicated_fields,
    .plain_fields = REPLICATED_PLAIN_FIELDS,
    .decode = decode_replicated,
};
