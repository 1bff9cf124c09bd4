/* The HighNodeUtilization plugin. */
#include "tests/unit/policy/descheduler/clusters.h"

/* clang-format off */
#define HIGH(args) \
    ONE_PASS DESCHEDULER("", "", "balance", "HighNodeUtilization", "thresholds: {cpu: 30, pods: 30}" args)
#define THIN \
    N("n1", "10", "") N("n2", "10", "") N("n3", "10", CORDONED) ON("n1", "a", "400m", "", "") \
    ON("n1", "critical", "400m", "", CRITICAL) ON("n2", "b", "400m", COPIES("4"), "") \
    ON("n3", "c", "400m", "", "")

static const struct scenario scenarios[] = {
    { .name = "19: HighNodeUtilization",
      .input = THIN,
      .policy = HIGH(""),
      .sql = WHO_WENT,
      .expected = "a; c" },
    { .name = "nothing is packed when all are under-used",
      .input = THREE ON("n-0", "a", "1", "", ""),
      .policy = HIGH(""),
      .sql = EVICTIONS,
      .expected = "0" },
    { .name = "OnlyThresholdingResources",
      .input = THIN ON("n3", "idle", "0", "", ""),
      .policy = ONE_PASS
                DESCHEDULER("", "", "balance", "HighNodeUtilization",
                    "thresholds: {cpu: 30}, evictionModes: [OnlyThresholdingResources]"),
      .sql = WHO_WENT,
      .expected = "a; c" },
};
/* clang-format on */

int main(void)
{
    return RUN_TABLE(scenarios, check_scenario) != 0;
}
