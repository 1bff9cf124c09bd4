/* The RemovePodsViolatingNodeAffinity plugin. */
#include "tests/unit/policy/descheduler/clusters.h"

/* clang-format off */
#define LIKES_GOLD ", affinity: {nodeAffinity: {" PREFERRED ": [{weight: 1, preference: " GOLD_TERM "}]}}"
#define AFFINITY(top, type) \
    DESCHEDULER(top, "", "deschedule", "RemovePodsViolatingNodeAffinity", "nodeAffinityType: [" type "]")

static const struct scenario scenarios[] = {
    { .name = "21: required node affinity",
      .input = GOLD SILVER("1") ON("silver", "a", "1", "", NEEDS_GOLD),
      .policy = ONE_PASS AFFINITY("", REQUIRED),
      .sql = WHO_WENT,
      .expected = "a" },
    { .name = "21: a limit of 0 forbids all",
      .input = GOLD SILVER("1") ON("silver", "a", "1", "", NEEDS_GOLD),
      .policy = ONE_PASS AFFINITY("maxNoOfPodsToEvictPerNode: 0, ", REQUIRED),
      .sql = EVICTIONS_AND_REFUSED,
      .expected = "evicted 0; maxNoOfPodsToEvictPerNode 1" },
    { .name = "a misplaced pod that fits nowhere stays",
      .input = GOLD SILVER("99") ON("silver", "a", "65", "", NEEDS_GOLD),
      .policy = ONE_PASS AFFINITY("", REQUIRED),
      .sql = EVICTIONS_AND_REFUSED,
      .expected = "evicted 0; fits nowhere 1" },
    { .name = "a full preferred node makes a loop",
      .input = GOLD SILVER("99") ON("silver", "a", "65", "", LIKES_GOLD),
      .policy = EVERY("20m") AFFINITY("", PREFERRED),
      .sql = "SELECT value FROM summary WHERE metric IN ('evictions', 'disruption.loops', "
             "'disruption.same_node')",
      .expected = "6; 1; 100" },
};
/* clang-format on */

int main(void)
{
    return RUN_TABLE(scenarios, check_scenario) != 0;
}
