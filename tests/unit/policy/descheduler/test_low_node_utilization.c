/* The LowNodeUtilization plugin. */
#include "tests/unit/policy/descheduler/clusters.h"

/* clang-format off */
#define LOW(top, args) \
    ONE_PASS \
    DESCHEDULER(top, "", "balance", "LowNodeUtilization", \
        "thresholds: {cpu: 30, pods: 30}, targetThresholds: {cpu: 50, pods: 50}" args)
#define UNEVEN \
    N("n1", "9", "") N("n2", "10", "") N("n3", "10", CORDONED) ON("n1", "a", "400m", COPIES("5"), "") \
    ON("n1", "local", "400m", "", EMPTY_DIR) ON("n1", "critical", "400m", "", CRITICAL) \
    POD("daemon", "400m", OWNED_BY("DaemonSet", "d"), ", nodeName: n1") ON("n2", "b", "400m", "", "")
#define USAGE(args) DESCHEDULER("", "", "balance", "LowNodeUtilization", args)

static const struct scenario scenarios[] = {
    { .name = "18: LowNodeUtilization",
      .input = UNEVEN,
      .policy = LOW("", ""),
      .sql = "SELECT node, count(*), cause FROM evictions",
      .expected = "n1 4 LowNodeUtilization" },
    { .name = "evictionLimits.node",
      .input = UNEVEN,
      .policy = LOW("", ", evictionLimits: {node: 3}"),
      .sql = EVICTIONS,
      .expected = "3" },
    { .name = "numberOfNodes",
      .input = UNEVEN,
      .policy = LOW("", ", numberOfNodes: 1"),
      .sql = EVICTIONS,
      .expected = "0" },
    { .name = "excluded namespaces",
      .input = UNEVEN,
      .policy = LOW("", ", evictableNamespaces: {exclude: [default]}"),
      .sql = EVICTIONS,
      .expected = "0" },
    { .name = "the nodeSelector narrows the nodes",
      .input = UNEVEN,
      .policy = LOW("nodeSelector: 'kubernetes.io/hostname notin (n2)', ", ""),
      .sql = EVICTIONS,
      .expected = "0" },
    { .name = "a node at its threshold is under-used",
      .input = N("n", "99", "") N("m", "99", "") ON("n", "a", "1", COPIES("3"), "")
               ON("m", "b", "1200m", "", ""),
      .policy = LOW("", ""),
      .sql = EVICTIONS,
      .expected = "1" },
    { .name = "a tainted destination is no use",
      .input = N("n", "99", "") N("m", "99", TAINTED("PreferNoSchedule")) ON("n", "a", "1", COPIES("3"), ""),
      .policy = LOW("", ""),
      .sql = EVICTIONS,
      .expected = "0" },
    { .name = "lower priority and then BestEffort go first",
      .input = N("n", "4", "") N("m", "99", "") ON("n", "idle", "0", "", "")
               ON("n", "low", "1", "", ", priority: -1") ON("n", "busy", "1", "", "")
               ON("n", "high", "0", "", ", priority: 1"),
      .policy = LOW("", ""),
      .sql = WHO_WENT,
      .expected = "idle; low" },
    { .name = "deviations from a mean of 50%",
      .input = N("n", "99", "") N("m", "99", "") ON("n", "a", "500m", COPIES("8"), ""),
      .policy = ONE_PASS
                DESCHEDULER("", "", "balance", "LowNodeUtilization",
                    "useDeviationThresholds: true, thresholds: {cpu: 30}, targetThresholds: {cpu: 25}"),
      .sql = EVICTIONS,
      .expected = "2" },
};

static const struct policy_mistake mistakes[] = {
    { .name = "no thresholds",
      .policy = USAGE(""),
      .message = "thresholds names 0 resources" },
    { .name = "over 100%",
      .policy = USAGE("thresholds: {cpu: 120}"),
      .message = "thresholds.cpu is \"120\"" },
    { .name = "thresholds and targetThresholds name different resources",
      .policy = USAGE("thresholds: {cpu: 20}, targetThresholds: {memory: 50}"),
      .message = "name different resources" },
    { .name = "a threshold above its target threshold",
      .policy = USAGE("thresholds: {cpu: 60}, targetThresholds: {cpu: 50}"),
      .message = "above targetThresholds.cpu" },
};
/* clang-format on */

int main(void)
{
    int failures = RUN_TABLE(scenarios, check_scenario);
    failures += RUN_TABLE(mistakes, check_policy_mistake);
    return failures != 0;
}
