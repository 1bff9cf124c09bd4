#include "decode/kinds/scheduling/pod_group.h"

/* clang-format off */
const struct field pod_group_fields[] = {
    OBJECT("spec", FIELDS(
        INTEGER("minMember"), MAP("minTaskMember"), MAP("minResources"), TEXT("queue"), TEXT("priorityClassName"),
        INTEGER("scheduleTimeoutSeconds"),
        OBJECT("networkTopology", FIELDS(TEXT("mode"), INTEGER("highestTierAllowed"), DROP("*"))), DROP(""))),
    DROP("*"),
};
/* clang-format on */

void check_pod_group(struct decoder *decoder, struct value object)
{
    struct value spec = value_at(object, "spec");
    decode_integer(decoder, spec, "minMember", 0, 0, MOST_REPLICAS);
    EACH_CHILD (amount, value_at(spec, "minResources"))
        decode_quantity(decoder, amount.key, value_text(amount.value));
}
