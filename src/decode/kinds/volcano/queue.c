/* queue.c - Volcano's Queue: podsim keeps its spec, for its share and its limits, and its state */
#include "decode/decode.h"

/* clang-format off */
static const struct field node_group_fields[] = { TEXTS(REQUIRED), TEXTS(PREFERRED), DROP("") };

static const struct field spec_fields[] = {
    INTEGER("weight"), INTEGER("priority"), FLAG("reclaimable"), TEXT("parent"), MAP("capability"), MAP("deserved"),
    OBJECT("guarantee", FIELDS(MAP("resource"), DROP(""))), TEXT("type"), TEXT("dequeueStrategy"),
    OBJECT("affinity", FIELDS(OBJECT("nodeGroupAffinity", node_group_fields),
                              OBJECT("nodeGroupAntiAffinity", node_group_fields), DROP(""))),
    DROP("extendClusters state"),
};
/* clang-format on */

static const struct field fields[] = { OBJECT("spec", spec_fields),
                                       OBJECT("status", FIELDS(TEXT("state"), DROP("*"))), DROP("*") };

const struct kind_type volcano_queue_kind = {
    .name = "Queue",
    .group = "scheduling.volcano.sh",
    .resource = "queues",
    .fields = fields,
    .plain_fields = "type dequeueStrategy state",
};
