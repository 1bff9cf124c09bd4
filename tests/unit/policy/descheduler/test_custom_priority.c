/* Koordinator's CustomPriority plugin. */
#include "tests/unit/policy/descheduler/clusters.h"

/* clang-format off */
#define TWO_CONTAINERS \
    ASKING("gold", "a", CONTAINER("x", "250m", "128Mi") ", " CONTAINER("y", "250m", "256Mi"))
#define TARGET(cpu, memory) SIZED("silver", cpu, memory, "9", TIER("silver"), "")
#define BY_REQUESTS_ONLY CUSTOM(GOLD_TO_SILVER ", mode: DrainNode, nodeFit: false")
#define TWO_SOURCES(cpu, memory) NODE("s", "9", TIER("gold") COPIES("2"), "") TARGET("500m", "1024") \
    ASKING("s-0", "a", CONTAINER("c", "200m", "512")) ASKING("s-1", "b", CONTAINER("c", cpu, memory))
#define EMPTY_TIERS \
    "SELECT count(*) FROM evictions UNION ALL SELECT count FROM notes WHERE text LIKE '%never had a node%'"
#define CORDONS \
    "SELECT count(*) FROM evictions UNION ALL SELECT node || ' ' || (lifted_s IS NULL) FROM cordons"

static const struct scenario scenarios[] = {
    { .name = "1: two distinct tiers are accepted",
      .input = GOLD SILVER("1") SMALL_POD,
      .policy = CUSTOM(GOLD_TO_SILVER),
      .sql = "SELECT name, cause FROM evictions",
      .expected = "a CustomPriority" },
    { .name = "3: a pod must match a selector",
      .input = GOLD SILVER("1") ON("gold", "a", "100m", LABELS("app: a"), "")
               ON("gold", "b", "100m", LABELS("app: b"), ""),
      .policy = CUSTOM(GOLD_TO_SILVER ", podSelectors: [{name: s, selector: {matchLabels: {app: a}}}]"),
      .sql = WHO_WENT,
      .expected = "a" },
    { .name = "3: without selectors any pod passes",
      .input = GOLD SILVER("1") ON("gold", "a", "100m", LABELS("app: a"), "")
               ON("gold", "b", "100m", LABELS("app: b"), ""),
      .policy = CUSTOM(GOLD_TO_SILVER ", podSelectors: [{name: empty}]"),
      .sql = WHO_WENT,
      .expected = "a; b" },
    { .name = "4: without a nodeSelector both nodes are considered",
      .input = GOLD SILVER("1") SMALL_POD,
      .policy = CUSTOM(GOLD_TO_SILVER),
      .sql = EMPTY_TIERS,
      .expected = "1" },
    { .name = "4: one node is considered",
      .input = GOLD SILVER("1") SMALL_POD,
      .policy = CUSTOM(GOLD_TO_SILVER ", nodeSelector: {matchLabels: {tier: gold}}"),
      .sql = EMPTY_TIERS,
      .expected = "0; 1" },
    { .name = "4 and 13: no node is considered",
      .input = GOLD SILVER("1") SMALL_POD,
      .policy = CUSTOM(GOLD_TO_SILVER ", nodeSelector: {matchLabels: {tier: bronze}}"),
      .sql = EMPTY_TIERS,
      .expected = "0; 2" },
    { .name = "5: a malformed tier gets no node",
      .input = GOLD SILVER("1") NODE("bronze", "1", TIER("bronze"), "") SMALL_POD
               ON("silver", "b", "100m", "", ""),
      .policy = CUSTOM("evictionOrder: [" NODES_OF("gold") ", " NODES_OF("silver")
                       ", {name: odd, nodeSelector: {matchExpressions: [{key: tier, operator: Like, "
                       "values: [bronze]}]}}]"),
      .sql = "SELECT name FROM evictions UNION ALL SELECT example FROM notes "
             "WHERE text LIKE '%never had a node%'",
      .expected = "a; odd" },
    { .name = "6: containers' requests add up",
      .input = GOLD TARGET("500m", "384Mi") TWO_CONTAINERS,
      .policy = BY_REQUESTS_ONLY,
      .sql = WHO_WENT,
      .expected = "a" },
    { .name = "6: a target with less CPU than the containers' sum is refused",
      .input = GOLD TARGET("499m", "384Mi") TWO_CONTAINERS,
      .policy = BY_REQUESTS_ONLY,
      .sql = WHO_WENT,
      .expected = "" },
    { .name = "6: a target with less memory than the containers' sum is refused",
      .input = GOLD TARGET("500m", "383Mi") TWO_CONTAINERS,
      .policy = BY_REQUESTS_ONLY,
      .sql = WHO_WENT,
      .expected = "" },
    { .name = "7: pods are sorted by CPU and then memory",
      .input = GOLD SILVER("1") ASKING("gold", "a", CONTAINER("c", "200m", "100"))
               ASKING("gold", "b", CONTAINER("c", "100m", "500"))
               ASKING("gold", "c", CONTAINER("c", "100m", "100")),
      .policy = CUSTOM(GOLD_TO_SILVER),
      .sql = "SELECT name FROM pod_migration_jobs",
      .expected = "c; b; a" },
    { .name = "8: a pod that exceeds the target's remaining room stays",
      .input = TWO_SOURCES("400m", "0"),
      .policy = BY_REQUESTS_ONLY,
      .sql = WHO_WENT,
      .expected = "a" },
    { .name = "8: a pod that exactly fills the remaining room is evicted",
      .input = TWO_SOURCES("300m", "512"),
      .policy = BY_REQUESTS_ONLY,
      .sql = WHO_WENT,
      .expected = "a; b" },
    { .name = "9: only pods that fit are selected",
      .input = GOLD SILVER("1") SMALL_POD ON("gold", "b", "2", "", "") ON("gold", "c", "400m", "", "")
               ON("gold", "d", "3", COPIES("3"), ""),
      .policy = CUSTOM(GOLD_TO_SILVER),
      .sql = WHO_WENT,
      .expected = "a; c" },
    { .name = "10: nodeFit off",
      .input = GOLD SILVER("1") ON("gold", "a", "10m", "", "") ON("gold", "b", "20m", "", ""),
      .policy = CUSTOM(GOLD_TO_SILVER ", nodeFit: false"),
      .sql = EVICTIONS,
      .expected = "2" },
    { .name = "11: a dry run",
      .input = GOLD SILVER("1") ON("gold", "a", "10m", "", "") ON("gold", "b", "20m", "", ""),
      .policy = CUSTOM(GOLD_TO_SILVER ", nodeFit: false, dryRun: true"),
      .sql = EVICTIONS_AND_REFUSED,
      .expected = "evicted 0; dry run 2" },
    { .name = "12: DrainNode cordons and evicts",
      .input = GOLD SILVER("500m") NODE("bronze", "500m", TIER("bronze"), "")
               ON("gold", "a", "100m", COPIES("2"), ""),
      .policy = CUSTOM("evictionOrder: [" NODES_OF("gold") ", " NODES_OF("silver") ", " NODES_OF("bronze")
                       "], mode: DrainNode, autoCordon: true, nodeFit: false"),
      .sql = CORDONS,
      .expected = "2; gold 1" },
    { .name = "13: paused",
      .input = GOLD SILVER("1") SMALL_POD,
      .policy = CUSTOM(GOLD_TO_SILVER ", paused: true"),
      .sql = EVICTIONS,
      .expected = "0" },
    { .name = "BestEffort counts the same free resources for every pod",
      .input = GOLD SILVER("1") ON("gold", "a", "1", COPIES("10"), ""),
      .policy = CUSTOM(GOLD_TO_SILVER),
      .sql = EVICTIONS,
      .expected = "10" },
    { .name = "BestEffort stops after five misses",
      .input = GOLD SILVER("1") ON("gold", "a", "10m", COPIES("5"), ", nodeSelector: {tier: gold}")
               ON("gold", "b", "20m", "", ""),
      .policy = CUSTOM(GOLD_TO_SILVER),
      .sql = EVICTIONS_AND_REFUSED,
      .expected = "evicted 0; after five misses 1; fits nowhere 5" },
    { .name = "four misses do not stop BestEffort",
      .input = GOLD SILVER("1") ON("gold", "a", "10m", COPIES("4"), ", nodeSelector: {tier: gold}")
               ON("gold", "b", "20m", "", ""),
      .policy = CUSTOM(GOLD_TO_SILVER),
      .sql = WHO_WENT,
      .expected = "b" },
    { .name = "Koordinator's fit ignores pod slots",
      .input = GOLD SIZED("silver", "1", "1Gi", "1", TIER("silver"), "") SMALL_POD
               ON("silver", "b", "0", "", ""),
      .policy = CUSTOM(GOLD_TO_SILVER),
      .sql = WHO_WENT,
      .expected = "a" },
    { .name = "a cordoned target takes nothing",
      .input = GOLD NODE("silver", "1", TIER("silver"), CORDONED) SMALL_POD,
      .policy = CUSTOM(GOLD_TO_SILVER),
      .sql = WHO_WENT,
      .expected = "" },
    { .name = "DrainNode moves all or none",
      .input = GOLD SILVER("1") ON("gold", "a", "400m", COPIES("3"), ""),
      .policy = CUSTOM(GOLD_TO_SILVER ", mode: DrainNode, autoCordon: true"),
      .sql = CORDONS,
      .expected = "0" },
    { .name = "a refused eviction uncordons the node",
      .input = GOLD SILVER("1") ON("gold", "a", "100m", COPIES("2"), ""),
      .policy = ONE_PASS
                KOORDINATOR("maxNoOfPodsToEvictTotal: 1, ", OPEN_GATES,
                    GOLD_TO_SILVER ", mode: DrainNode, autoCordon: true"),
      .sql = CORDONS,
      .expected = "1; gold 0" },
    { .name = "a refused eviction lifts even an administrator's cordon",
      .input = NODE("gold", "1", TIER("gold"), CORDONED) SILVER("1") SMALL_POD,
      .policy = ONE_PASS
                KOORDINATOR("maxNoOfPodsToEvictTotal: 0, ", OPEN_GATES,
                    GOLD_TO_SILVER ", mode: DrainNode, autoCordon: true"),
      .sql = "SELECT cause, lifted_s, (SELECT example FROM notes WHERE text LIKE '%lifted%') FROM cordons",
      .expected = "- 1 gold" },
    { .name = "a dry run still cordons",
      .input = GOLD SILVER("1") SMALL_POD,
      .policy = CUSTOM(GOLD_TO_SILVER ", mode: DrainNode, autoCordon: true, dryRun: true"),
      .sql = CORDONS,
      .expected = "0; gold 1" },
    { .name = "a protected pod stays on a drained node",
      .input = GOLD SILVER("1") SMALL_POD POD("bare", "1", "", ", nodeName: gold")
               POD("static", "1", ", ownerReferences: [{apiVersion: v1, kind: Node, name: gold}]",
                   ", nodeName: gold"),
      .policy = CUSTOM(GOLD_TO_SILVER ", mode: DrainNode, autoCordon: true"),
      .sql = "SELECT cause, pods_left, (SELECT value FROM summary "
             "WHERE metric = 'disruption.cordoned_not_empty') FROM cordons",
      .expected = "CustomPriority 1 1" },
    { .name = "a cordon outlasts the node's next version",
      .input = GOLD SILVER("1") SMALL_POD NODE("gold", "32", TIER("gold") AT("9s"), ""),
      .policy = CUSTOM(GOLD_TO_SILVER ", mode: DrainNode, autoCordon: true"),
      .sql = CORDONS,
      .expected = "1; gold 1" },
    { .name = "a label named env survives in a selector",
      .input = NODE("gold", "1", LABELS("env: a"), "") NODE("silver", "1", LABELS("env: b"), "") SMALL_POD,
      .policy = CUSTOM("evictionOrder: [{name: a, nodeSelector: {matchLabels: {env: a}}}, "
                       "{name: b, nodeSelector: {matchLabels: {env: b}}}]"),
      .sql = WHO_WENT,
      .expected = "a" },
};

static const struct policy_mistake mistakes[] = {
    { .name = "1: no evictionOrder",
      .policy = KOORDINATOR("", "", ""),
      .message = "policy:2: CustomPriority: evictionOrder has fewer than 2 tiers" },
    { .name = "1: one tier",
      .policy = KOORDINATOR("", "", "evictionOrder: [" NODES_OF("gold") "]"),
      .message = "fewer than 2 tiers" },
    { .name = "2: two tiers share a name",
      .policy = KOORDINATOR("", "", "evictionOrder: [" NODES_OF("gold") ", " NODES_OF("gold") "]"),
      .message = "are named gold" },
    { .name = "a tier without a selector",
      .policy = KOORDINATOR("", "", "evictionOrder: [" NODES_OF("gold") ", {name: b}]"),
      .message = "has no nodeSelector" },
    { .name = "podSelector for podSelectors",
      .policy = KOORDINATOR("", "", GOLD_TO_SILVER ", podSelector: {}"),
      .message = "unknown field CustomPriority.podSelector" },
    { .name = "a malformed pod selector",
      .policy = KOORDINATOR("", "",
                    GOLD_TO_SILVER
                    ", podSelectors: [{selector: {matchExpressions: [{key: a, operator: Like}]}}]"),
      .message = "operator is \"Like\"" },
};
/* clang-format on */

int main(void)
{
    int failures = RUN_TABLE(scenarios, check_scenario);
    failures += RUN_TABLE(mistakes, check_policy_mistake);
    return failures != 0;
}
