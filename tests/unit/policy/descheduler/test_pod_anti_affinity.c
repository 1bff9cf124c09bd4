/* The RemovePodsViolatingInterPodAntiAffinity plugin. */
#include "tests/unit/policy/descheduler/clusters.h"

/* clang-format off */
#define REPELS(app, key) \
    ", affinity: {podAntiAffinity: {" REQUIRED ": [{topologyKey: " key \
    ", labelSelector: {matchLabels: {app: " app "}}}]}}"
#define ANTI_AFFINITY \
    ONE_PASS DESCHEDULER("", "", "deschedule", "RemovePodsViolatingInterPodAntiAffinity", "")

static const struct scenario scenarios[] = {
    { .name = "23: the least important pod of a conflict is evicted",
      .input = NODE("n", "9", TIER("gold"), "") NODE("other", "9", "", "")
               ON("n", "high", "1", LABELS("app: a"), ", priority: 100" REPELS("b", "tier"))
               ON("n", "middle", "1", LABELS("app: a"), ", priority: 50" REPELS("b", "tier"))
               ON("n", "low", "1", LABELS("app: b"), REPELS("a", "tier")),
      .policy = ANTI_AFFINITY,
      .sql = WHO_WENT,
      .expected = "low" },
    { .name = "a mutual conflict across a zone evicts one pod",
      .input = NODE("n", "9", IN_ZONE("a") COPIES("2"), "")
               ON("n-0", "a", "1", LABELS("app: a"), REPELS("a", ZONE_LABEL))
               ON("n-1", "b", "1", LABELS("app: a"), REPELS("a", ZONE_LABEL)),
      .policy = ANTI_AFFINITY,
      .sql = WHO_WENT,
      .expected = "a" },
};
/* clang-format on */

int main(void)
{
    return RUN_TABLE(scenarios, check_scenario) != 0;
}
