/* The RemovePodsViolatingTopologySpreadConstraint plugin. */
#include "tests/unit/policy/descheduler/clusters.h"

/* clang-format off */
#define ZONES(last_cpu) \
    NODE("a", "99", IN_ZONE("a"), "") NODE("b", "99", IN_ZONE("b"), "") \
    NODE("c", last_cpu, IN_ZONE("c"), "")
#define SPREADS(when) \
    ", topologySpreadConstraints: [{maxSkew: 1, topologyKey: " ZONE_LABEL ", whenUnsatisfiable: " when \
    ", labelSelector: {matchLabels: {app: a}}}]"
#define SKEWED(when) \
    ON("a", "a", "1", LABELS("app: a") COPIES("8"), SPREADS(when)) \
    ON("b", "b", "1", LABELS("app: a") COPIES("7"), SPREADS(when))
#define SPREAD(args) \
    ONE_PASS DESCHEDULER("", "", "balance", "RemovePodsViolatingTopologySpreadConstraint", args)

static const struct scenario scenarios[] = {
    { .name = "24: topology spread",
      .input = ZONES("99") SKEWED("DoNotSchedule"),
      .policy = SPREAD(""),
      .sql = EVICTED_FROM,
      .expected = "a 3; b 2" },
    { .name = "soft constraints are ignored",
      .input = ZONES("99") SKEWED("ScheduleAnyway"),
      .policy = SPREAD(""),
      .sql = EVICTIONS,
      .expected = "0" },
    { .name = "soft constraints count if they are listed",
      .input = ZONES("99") SKEWED("ScheduleAnyway"),
      .policy = SPREAD("constraints: [ScheduleAnyway]"),
      .sql = EVICTIONS,
      .expected = "5" },
    { .name = "topologyBalanceNodeFit",
      .input = ZONES("500m") SKEWED("DoNotSchedule"),
      .policy = SPREAD(""),
      .sql = EVICTIONS_AND_REFUSED,
      .expected = "evicted 0; fits nowhere 5" },
};
/* clang-format on */

int main(void)
{
    return RUN_TABLE(scenarios, check_scenario) != 0;
}
