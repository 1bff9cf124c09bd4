#include "decode/kinds/scheduling/pod_group.h"

/* clang-format off */
const struct field network_topology_fields[] = {
    TEXT("mode"), INTEGER("highestTierAllowed"), TEXT("highestTierName"), DROP(""),
};

static const struct field subgroup_fields[] = {
    INTEGER("subGroupSize"), INTEGER("minSubGroups"), OBJECT("labelSelector", selector_fields), TEXTS("matchLabelKeys"),
    OBJECT("networkTopology", network_topology_fields), DROP("name"),
};

const struct field pod_group_fields[] = {
    OBJECT("spec", FIELDS(
        INTEGER("minMember"), MAP("minTaskMember"), MAP("minResources"), TEXT("queue"), TEXT("priorityClassName"),
        INTEGER("scheduleTimeoutSeconds"),
        OBJECT("networkTopology", network_topology_fields), OBJECTS("subGroupPolicy", subgroup_fields), DROP(""))),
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
