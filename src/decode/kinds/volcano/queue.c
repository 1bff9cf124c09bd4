/* queue.c - Volcano's Queue, which policy/queues reads */
#include "decode/decode.h"

const struct kind_type volcano_queue_kind = {
    .name = "Queue",
    .group = "scheduling.volcano.sh",
    .resource = "queues",
    .fields = whole_spec_fields,
    .plain_fields = "weight type",
};
