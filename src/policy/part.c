#include "policy/backfill/backfill.h"
#include "policy/cluster_autoscaler/pools.h"
#include "policy/component/policy.h"
#include "policy/descheduler/config.h"
#include "policy/kueue/kueue.h"
#include "policy/plugin_host/plugins.h"
#include "policy/queues/queues.h"
#include "policy/volcano/volcano.h"

/* clang-format off */
const struct part_kind *const part_kinds[] = {
    &plugins_part,
    &queues_part,
    &backfill_part,
    &volcano_part,
    &descheduler_part,
    &kueue_part,
    &node_pools_kind,
    NULL,
};
/* clang-format on */

static_assert(ARRAY_LEN(part_kinds) <= MOST_PART_KINDS, "a policy has room for every kind of part");

void *policy_part(const struct policy *policy, const struct part_kind *kind)
{
    size_t index = 0;
    while (part_kinds[index] && part_kinds[index] != kind)
        index++;
    return policy->parts[index];
}
