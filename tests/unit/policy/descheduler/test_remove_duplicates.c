/* The RemoveDuplicates plugin. */
#include "tests/unit/policy/descheduler/clusters.h"

/* clang-format off */
#define STACKED \
    THREE ON("n-0", "a", "1", COPIES("5"), "") ON("n-1", "b", "1", COPIES("3"), "") \
    ON("n-2", "c", "1", "", "")
#define DUPLICATES(args) ONE_PASS DESCHEDULER("", "", "balance", "RemoveDuplicates", args)

static const struct scenario scenarios[] = {
    { .name = "20: RemoveDuplicates",
      .input = STACKED,
      .policy = DUPLICATES(""),
      .sql = EVICTED_FROM,
      .expected = "n-0 2" },
    { .name = "excludeOwnerKinds",
      .input = STACKED,
      .policy = DUPLICATES("excludeOwnerKinds: [ReplicaSet]"),
      .sql = EVICTIONS,
      .expected = "0" },
    { .name = "duplicates with one usable node stay",
      .input = GOLD SILVER("9") ON("gold", "a", "1", COPIES("4"), NEEDS_GOLD),
      .policy = DUPLICATES(""),
      .sql = EVICTIONS,
      .expected = "0" },
};
/* clang-format on */

int main(void)
{
    return RUN_TABLE(scenarios, check_scenario) != 0;
}
