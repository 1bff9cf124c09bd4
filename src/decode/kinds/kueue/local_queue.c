/* local_queue.c - Kueue's LocalQueue: podsim keeps its spec, to find the ClusterQueue of each job */
#include "decode/decode.h"

/* clang-format off */
static const struct field spec_fields[] = {
    TEXT("clusterQueue"), TEXT("stopPolicy"), OBJECT("fairSharing", FIELDS(TEXT("weight"), DROP(""))), DROP(""),
};
/* clang-format on */

static const struct field fields[] = { OBJECT("spec", spec_fields), DROP("*") };

const struct kind_type kueue_local_queue_kind = {
    .name = "LocalQueue",
    .group = "kueue.x-k8s.io",
    .resource = "localqueues",
    .flags = KIND_NAMESPACED,
    .fields = fields,
    .plain_fields = "stopPolicy weight",
};
