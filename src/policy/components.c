#include "policy/backfill/backfill.h"
#include "policy/cluster_autoscaler/pools.h"
#include "policy/component/policy.h"
#include "policy/descheduler/config.h"
#include "policy/kueue/kueue.h"
#include "policy/plugin_host/plugins.h"
#include "policy/queues/queues.h"
#include "policy/volcano/volcano.h"

/* clang-format off */
const struct component_type *const component_types[] = {
    &plugin_host_component,
    &queues_component,
    &backfill_component,
    &volcano_component,
    &descheduler_component,
    &kueue_component,
    &cluster_autoscaler_component,
    NULL,
};
/* clang-format on */

static_assert(ARRAY_LEN(component_types) <= MOST_COMPONENT_TYPES, "a policy has room for every kind of part");

void *policy_component(const struct policy *policy, const struct component_type *kind)
{
    size_t index = 0;
    while (component_types[index] && component_types[index] != kind)
        index++;
    return policy->parts[index];
}
