/* queue.c - Volcano's Queue: podsim keeps its spec, from which policy/queues reads its share and its
 * limits */
#include "decode/decode.h"

const struct kind_type volcano_queue_kind = {
    .name = "Queue",
    .group = "scheduling.volcano.sh",
    .resource = "queues",
    .fields = whole_spec_fields,
    .plain_fields = "weight type",
};
