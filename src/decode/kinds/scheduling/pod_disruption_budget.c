/* pod_disruption_budget.c - PodDisruptionBudget
 *
 * podsim keeps its selector and limit, which restrict evictions and guide preemption.  It also keeps
 * the counts in its status, to rebuild the cluster as it was recorded. */
#include "decode/decode.h"

/* clang-format off */
static const struct field fields[] = {
    OBJECT("spec", FIELDS(OBJECT("selector", selector_fields), TEXT("minAvailable"), TEXT("maxUnavailable"),
                          TEXT("unhealthyPodEvictionPolicy"), DROP(""))),
    OBJECT("status", FIELDS(INTEGER("disruptionsAllowed"), INTEGER("currentHealthy"), INTEGER("expectedPods"),
                            DROP("*"))),
    DROP("*"),
};
/* clang-format on */

static const void *decode(struct decoder *decoder, struct value value)
{
    struct pdb_spec *pdb = ARENA_NEW(&decoder->catalog->arena, struct pdb_spec, 1);
    struct value spec = value_at(value, "spec");
    pdb->selector = decode_selector(decoder, value_at(spec, "selector"));
    pdb->limits_unavailable = value_exists(value_at(spec, "maxUnavailable"));
    if (pdb->limits_unavailable && value_exists(value_at(spec, "minAvailable")))
        decode_fail(decoder, "maxUnavailable", "minAvailable and maxUnavailable are both set; keep one");
    pdb->limit =
        decode_int_or_percent(decoder, spec, pdb->limits_unavailable ? "maxUnavailable" : "minAvailable",
                              (struct int_or_percent){ 0 });
    pdb->has_limit = pdb->limits_unavailable || value_exists(value_at(spec, "minAvailable"));
    pdb->always_evicts_unready =
        decode_choice(decoder, spec, "unhealthyPodEvictionPolicy", "IfHealthyBudget AlwaysAllow", 0);
    pdb->recorded_allowance =
        decode_integer(decoder, value, "status.disruptionsAllowed", 0, INT32_MIN, INT32_MAX);
    pdb->recorded_healthy = decode_integer(decoder, value, "status.currentHealthy", 0, 0, INT32_MAX);
    pdb->recorded_expected = decode_integer(decoder, value, "status.expectedPods", 0, 0, INT32_MAX);
    return pdb;
}

const struct kind_type pod_disruption_budget_kind = {
    .name = "PodDisruptionBudget",
    .group = "policy",
    .resource = "poddisruptionbudgets",
    .flags = KIND_NAMESPACED | KIND_IN_VIEW | KIND_HAS_ONLY_SPEC_AND_STATUS,
    .fields = fields,
    .plain_fields = "minAvailable maxUnavailable unhealthyPodEvictionPolicy",
    .decode = decode,
};
