/* dynamic_resources.c - DynamicResources, as it treats a pod that claims no device
 *
 * Device claims are not modelled.  The pods that have them are counted when the trace is read. */
#include "policy/kube/framework/plugin.h"

static enum stage pre_score(const struct call *call, const uint32_t *nodes, size_t count)
{
    (void)nodes, (void)count;
    return call_has(call, FEATURE_DEVICE_SCORE) ? STAGE_ZERO : STAGE_SKIP;
}

static int64_t score(const struct call *call, uint32_t node)
{
    (void)call, (void)node;
    return 0;
}

const struct kube_plugin dynamic_resources_plugin = {
    .name = "DynamicResources",
    .points = BIT(AT_PRE_ENQUEUE) | FILTERING | BIT(AT_POST_FILTER) | BIT(AT_SCORE) | BIT(AT_RESERVE) |
              BIT(AT_PRE_BIND),
    .weight = 2,
    .pre_score = pre_score,
    .skips_by_pod = true,
    .score = score,
};
