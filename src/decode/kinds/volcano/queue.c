/* queue.c - Volcano's Queue: podsim keeps its spec, from which policy/queues reads its share and its
 * limits */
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

static const struct field fields[] = { OBJECT("spec", spec_fields), DROP("*") };

const struct kind_type volcano_queue_kind = {
    .name = "Queue",
    .group = "scheduling.volcano.sh",
    .resource = "queues",
    .fields = fields,
    .plain_fields = "type dequeueStrategy",
};
