/* local_queue.c - Kueue's LocalQueue: podsim keeps its spec, to find the ClusterQueue of each job */
#include "decode/decode.h"

const struct kind_type kueue_local_queue_kind = {
    .name = "LocalQueue",
    .group = "kueue.x-k8s.io",
    .resource = "localqueues",
    .flags = KIND_NAMESPACED,
    .fields = whole_spec_fields,
    .plain_fields = "stopPolicy weight",
};
