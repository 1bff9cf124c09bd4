/* The RemovePodsViolatingNodeTaints plugin. */
#include "tests/unit/policy/descheduler/clusters.h"

/* clang-format off */
#define TAINTS(args) ONE_PASS DESCHEDULER("", "", "deschedule", "RemovePodsViolatingNodeTaints", args)

static const struct scenario scenarios[] = {
    { .name = "22: PreferNoSchedule is ignored",
      .input = ON_TAINTED("PreferNoSchedule"),
      .policy = TAINTS(""),
      .sql = WHO_WENT,
      .expected = "" },
    { .name = "22: includePreferNoSchedule includes that effect",
      .input = ON_TAINTED("PreferNoSchedule"),
      .policy = TAINTS("includePreferNoSchedule: true"),
      .sql = WHO_WENT,
      .expected = "a" },
    { .name = "a NoSchedule taint",
      .input = ON_TAINTED("NoSchedule"),
      .policy = TAINTS("includedTaints: [k=v]"),
      .sql = WHO_WENT,
      .expected = "a" },
    { .name = "exclusion wins",
      .input = ON_TAINTED("NoSchedule"),
      .policy = TAINTS("includedTaints: [k=v], excludedTaints: [k]"),
      .sql = WHO_WENT,
      .expected = "" },
};
/* clang-format on */

int main(void)
{
    return RUN_TABLE(scenarios, check_scenario) != 0;
}
