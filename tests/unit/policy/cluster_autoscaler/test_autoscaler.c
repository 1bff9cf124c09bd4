/* Pools, prices and the autoscaler, on cases that can be worked out by hand. */
#include "tests/support/scenario.h"

/* clang-format off */
#define POOLS(body) "---\n{apiVersion: podsim/v1, kind: NodePools, " body "}\n"
#define POOL(more) POOLS("pools: [{name: p, " more "}]")
#define IN(pool) LABELS("pool: " pool)
#define MEMBER(name, cpu) NODE(name, cpu, IN("p"), "")
#define REPLICAS(count, cpu, meta, more) \
    WORKLOAD("Deployment", "", "replicas: " count ", " TEMPLATE(cpu, meta, more))
#define OWNED(kind) ", ownerReferences: [{apiVersion: x/v1, kind: " kind ", name: o, controller: true}]"
#define ON(node) ", nodeName: " node
#define UNTIL(time) OBJ("Namespace", "end", AT(time), "")
#define SIZES \
    "SELECT round(time_s), pool, nodes FROM cost c WHERE nodes IS NOT (SELECT nodes FROM cost " \
    "WHERE pool = c.pool AND time_s < c.time_s ORDER BY time_s DESC)"
#define BILL "SELECT metric, round(value, 6) FROM summary WHERE metric IN ('cost', 'node_hours') ORDER BY 1"
#define WARNINGS "SELECT count, text FROM notes WHERE kind = 'warning'"
#define REMOVED "SELECT value FROM summary WHERE metric = 'autoscaler.removed'"
#define TYPED(name, type, more) NODE(name, "4", LABELS("node.kubernetes.io/instance-type: " type more), "")

static const struct scenario prices[] = {
    { .name = "node-hours need no prices",
      .input = MEMBER("m", "4") NODE("n", "4", WITH("podsim/at: 1h, podsim/until: 90m"), "")
               POD("a", "1", "", "") UNTIL("2h"),
      .sql = BILL,
      .expected = "node_hours 2.5" },
    { .name = "a pool's price",
      .input = MEMBER("m", "4") MEMBER("n", "4") POD("a", "1", "", "") UNTIL("90m"),
      .policy = POOL("perHour: 0.2"),
      .sql = BILL,
      .expected = "cost 0.6; node_hours 3" },
    { .name = "the most specific price applies",
      .input = TYPED("m", "big", "") TYPED("n", "big", ", karpenter.sh/capacity-type: spot")
               POD("a", "1", "", "") UNTIL("1h"),
      .policy = POOLS("prices: [{perHour: 100}, {instanceType: BIG, perHour: 3}, "
                      "{instanceType: big, capacityType: Spot, perHour: 1}]"),
      .sql = BILL,
      .expected = "cost 4; node_hours 2" },
    { .name = "a node without a price is counted",
      .input = TYPED("m", "big", "") TYPED("n", "small", "") POD("a", "1", "", ""),
      .policy = POOLS("prices: [{instanceType: big, perHour: 3}]"),
      .sql = WARNINGS,
      .expected = "1 nodes of type small have no price, so the cost leaves them out; add a price for that type" },
    { .name = "a node with two prices is counted",
      .input = TYPED("m", "big", ", a: b") POD("a", "1", "", ""),
      .policy = POOLS("prices: [{instanceType: big, perHour: 3}, {labels: {a: b}, perHour: 2}]"),
      .sql = WARNINGS,
      .expected = "1 nodes have several prices that apply equally, so podsim used the first; remove the others" },
    { .name = "the table follows each pool to the end",
      .input = MEMBER("m", "4") NODE("n", "8", WITH("podsim/at: 10s, podsim/until: 20s"), "")
               POD("a", "1", "", "") UNTIL("1m"),
      .policy = POOLS("prices: [{perHour: 2}]"),
      .sql = "SELECT time_s, pool, nodes, cost_per_hour FROM cost",
      .expected = "0 p 1 2; 10 8cpu-64Gi 1 2; 20 8cpu-64Gi 0 0; 60 p 1 2; 60 8cpu-64Gi 0 0" },
};

#define SMALL_AND_LARGE(more) \
    POOLS("pools: [{name: large, max: 9, perHour: 3, template: {allocatable: {cpu: 16, memory: 64Gi}}}, " \
          "{name: p, max: 1, min: 1}," \
          "{name: small, max: 2, perHour: 4, template: {allocatable: {cpu: 4, memory: 64Gi}}}]" more)
#define NEW_NODES "SELECT pool, max(nodes) FROM cost WHERE pool <> 'p' GROUP BY 1"
#define DAEMONS(cpu) OBJ("DaemonSet", "d", "", ", spec: {template: {spec: {" CPU(cpu) ", priority: 9}}}")

static const struct scenario growth[] = {
    { .name = "as many nodes as the pods need, a scan and a boot later",
      .input = MEMBER("m", "4") REPLICAS("7", "2", "", ""),
      .policy = POOL("max: 9"),
      .sql = SIZES,
      .expected = "0 p 1; 190 p 4" },
    { .name = "pods are scheduled when the new node has booted",
      .input = MEMBER("m", "4") REPLICAS("3", "2", "", ""),
      .policy = POOL("max: 9, bootDelay: 45s"),
      .sql = "SELECT round(max(scheduled_s)) FROM pods",
      .expected = "55" },
    { .name = "a pool does not grow beyond its maximum",
      .input = MEMBER("m", "4") REPLICAS("7", "2", "", ""),
      .policy = POOL("max: 2"),
      .sql = WARNINGS,
      .expected = "1 pools were at their max while Pending pods would have fitted a new node; "
                  "raise the pool's max to add more" },
    { .name = "no scale-up for a pod that would not fit a new node",
      .input = MEMBER("m", "4") POD("a", "5", "", "") POD("b", "1", "", ", nodeSelector: {x: y}"),
      .policy = POOL("min: 1, max: 9"),
      .sql = SIZES,
      .expected = "0 p 1" },
    { .name = "no scale-up for an expendable or a gated pod",
      .input = MEMBER("m", "4") POD("a", "4", "", "") POD("b", "4", "", ", priority: -11")
               POD("c", "4", "", ", schedulingGates: [{name: g}]"),
      .policy = POOL("max: 9"),
      .sql = SIZES,
      .expected = "0 p 1" },
    { .name = "no scale-up for a pod whose victim is terminating",
      .input = MEMBER("m", "4") POD("a", "4", "", "") POD("b", "4", AT("1s"), ", priority: 1"),
      .policy = POOL("max: 9") SETTINGS("pods.stopDelay: 25s"),
      .sql = SIZES,
      .expected = "0 p 1" },
    { .name = "anti-affinity needs a node each",
      .input = MEMBER("m", "64")
               REPLICAS("3", "1", "",
                        ", affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
                        "[{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: a}}}]}}"),
      .policy = POOL("max: 9"),
      .sql = SIZES,
      .expected = "0 p 1; 190 p 3" },
    { .name = "DaemonSets take their share of new nodes",
      .input = MEMBER("m", "4") DAEMONS("1") REPLICAS("4", "2", "", ""),
      .policy = POOL("max: 9"),
      .sql = "SELECT owner, count(DISTINCT node), sum(outcome = 'running') FROM pods GROUP BY 1",
      .expected = "a 4 4; d 4 4" },
    { .name = "a DaemonSet that is known only by its pods takes its share",
      .input = MEMBER("m", "4") POD("d-m", "1", OWNED("DaemonSet"), ON("m") ", priority: 9")
               REPLICAS("4", "2", "", ""),
      .policy = POOL("max: 9"),
      .sql = "SELECT owner, count(DISTINCT node), sum(outcome = 'running') FROM pods GROUP BY 1",
      .expected = "a 4 4; o 4 4" },
    { .name = "static pods take their share of new nodes",
      .input = MEMBER("m", "4") POD("proxy-m", "1", OWNED("Node"), ON("m")) REPLICAS("4", "2", "", ""),
      .policy = POOL("max: 9"),
      .sql = "SELECT owner, count(DISTINCT node), sum(outcome = 'running') FROM pods GROUP BY 1",
      .expected = "- 4 4; a 4 4" },
    { .name = "a pool grows in the zone that is needed",
      .input = NODE("m", "4", LABELS("pool: p, topology.kubernetes.io/zone: a"), "")
               NODE("n", "4", LABELS("pool: p, topology.kubernetes.io/zone: b"), "")
               REPLICAS("2", "3", "", ", nodeSelector: {topology.kubernetes.io/zone: b}"),
      .policy = POOL("max: 9"),
      .sql = "SELECT node FROM pods WHERE outcome = 'running' ORDER BY 1",
      .expected = "n; p-new-1" },
    { .name = "a lost node is replaced to keep the minimum",
      .input = MEMBER("m", "4") NODE("n", "4", IN("p") WITH("podsim/until: 55s"), "")
               POD("a", "1", "", ON("m")),
      .policy = POOL("min: 2, max: 9"),
      .sql = SIZES,
      .expected = "0 p 2; 55 p 1; 240 p 2" },
    { .name = "least waste",
      .input = MEMBER("m", "3") REPLICAS("2", "3", "", ""),
      .policy = SMALL_AND_LARGE(""),
      .sql = NEW_NODES,
      .expected = "small 1" },
    { .name = "most pods",
      .input = MEMBER("m", "3") REPLICAS("4", "3", "", ""),
      .policy = SMALL_AND_LARGE(", expander: most-pods"),
      .sql = NEW_NODES,
      .expected = "large 1" },
    { .name = "price",
      .input = MEMBER("m", "3") REPLICAS("2", "3", "", ""),
      .policy = SMALL_AND_LARGE(", expander: price"),
      .sql = NEW_NODES,
      .expected = "large 1" },
    { .name = "priority",
      .input = MEMBER("m", "3") REPLICAS("2", "3", "", ""),
      .policy = SMALL_AND_LARGE(", expander: priority"),
      .sql = NEW_NODES,
      .expected = "large 1" },
    { .name = "inferred pools",
      .input = NODE("m", "4", LABELS("cloud.google.com/gke-nodepool: g"), "")
               NODE("c", "1", LABELS("node-role.kubernetes.io/control-plane: ''"), "")
               REPLICAS("2", "3", "", ""),
      .policy = POOLS("inferredPools: {}"),
      .sql = SIZES,
      .expected = "0 g 1; 0 control-plane 1; 190 g 2" },
};

/* Each pod could move to the other's node, and `keep` is too full to go. */
#define BESIDE(meta, more) \
    MEMBER("keep", "8") MEMBER("m", "8") POD("big", "5", "", ON("keep")) \
    POD("a", "1", meta, ", nodeName: m" more)
#define MOVABLE OWNED("ReplicaSet")
#define STAYS(why) \
    "1 nodes are underutilized at the end, but are not removed because a pod on them " why
#define PDB(limit) OBJ("PodDisruptionBudget", "a", "", ", spec: {" limit ", selector: {}}")

static const struct scenario shrinking[] = {
    { .name = "an empty node goes after ten minutes",
      .input = MEMBER("m", "4") POD("a", "3", LASTS("95s"), ""),
      .policy = POOL("max: 9"),
      .sql = SIZES,
      .expected = "0 p 1; 705 p 0" },
    { .name = "ten at a time, and not below the minimum",
      .input = NODE("n", "4", IN("p") WITH("podsim/count: 25"), "") POD("a", "9", "", ""),
      .policy = POOL("min: 2, max: 30"),
      .sql = SIZES,
      .expected = "0 p 25; 605 p 15; 616 p 5; 627 p 2" },
    { .name = "maxEmptyBulkDelete sets how many go in each scan",
      .input = NODE("n", "4", IN("p") WITH("podsim/count: 11"), "") POD("a", "9", "", ""),
      .policy = POOL("min: 2, max: 30") SETTINGS("autoscaler.maxEmptyBulkDelete: 4"),
      .sql = SIZES,
      .expected = "0 p 11; 605 p 7; 616 p 3; 627 p 2" },
    { .name = "using a node restarts its unneeded time",
      .input = MEMBER("m", "4") POD("a", "3", WITH("podsim/at: 500s, podsim/duration: 15s"), ""),
      .policy = POOL("max: 9"),
      .sql = SIZES,
      .expected = "0 p 1; 1125 p 0" },
    { .name = "a scale-up delays scale-down in every pool",
      .input = MEMBER("m", "1") NODE("n", "4", IN("q"), "") POD("a", "3", "", "")
               POD("b", "3", AT("295s"), ""),
      .policy = POOLS("inferredPools: {}"),
      .sql = SIZES,
      .expected = "0 p 1; 0 q 1; 485 q 2; 911 p 0" },
    { .name = "an underutilized node is drained",
      .input = BESIDE(MOVABLE, ""),
      .policy = POOL("max: 9"),
      .sql = "SELECT e.time_s, e.node, cause, p.node FROM evictions e JOIN pods p ON replaces = e.pod_id",
      .expected = "605 m drain keep" },
    { .name = "a drained node is paid for until its pods have stopped",
      .input = BESIDE(MOVABLE, ""),
      .policy = POOL("max: 9") SETTINGS("pods.stopDelay: 25s"),
      .sql = SIZES,
      .expected = "0 p 2; 630 p 1" },
    { .name = "before v1.36, a half-full node is not underutilized",
      .input = MEMBER("m", "4") NODE("n", "64", "", "") POD("a", "2", MOVABLE, ON("m")),
      .policy = POOL("max: 9") SETTINGS("kubernetes.version: v1.35"),
      .sql = REMOVED,
      .expected = "0" },
    { .name = "from v1.36, it is",
      .input = MEMBER("m", "4") NODE("n", "64", "", "") POD("a", "2", MOVABLE, ON("m")),
      .policy = POOL("max: 9") SETTINGS("kubernetes.version: v1.36"),
      .sql = REMOVED,
      .expected = "1" },
    { .name = "a fuller node goes if scaleDownUtilizationThreshold is higher",
      .input = MEMBER("m", "4") NODE("n", "64", "", "") POD("a", "3", MOVABLE, ON("m")),
      .policy = POOL("max: 9") SETTINGS("autoscaler.scaleDownUtilizationThreshold: 0.76"),
      .sql = REMOVED,
      .expected = "1" },
    { .name = "a node that is an eighth full stays if scaleDownUtilizationThreshold is below that",
      .input = BESIDE(MOVABLE, ""),
      .policy = POOL("max: 9") SETTINGS("autoscaler.scaleDownUtilizationThreshold: 0.12"),
      .sql = REMOVED,
      .expected = "0" },
    { .name = "two nodes do not count on each other",
      .input = MEMBER("m", "8") MEMBER("n", "8") POD("a", "1", MOVABLE, ON("m"))
               POD("b", "1", MOVABLE, ON("n")),
      .policy = POOL("max: 9"),
      .sql = SIZES,
      .expected = "0 p 2; 605 p 1" },
    { .name = "no room elsewhere",
      .input = BESIDE(MOVABLE, ", nodeSelector: {kubernetes.io/hostname: m}"),
      .policy = POOL("max: 9"),
      .sql = WARNINGS,
      .expected = STAYS("fits on no other node") },
    { .name = "a bare pod",
      .input = BESIDE("", ""),
      .policy = POOL("max: 9"),
      .sql = WARNINGS,
      .expected = STAYS("has no controller") },
    { .name = "a bare pod that is safe to evict lets its node go",
      .input = BESIDE(WITH("cluster-autoscaler.kubernetes.io/safe-to-evict: 'true'"), ""),
      .policy = POOL("max: 9"),
      .sql = REMOVED,
      .expected = "1" },
    { .name = "not safe to evict",
      .input = BESIDE(MOVABLE WITH("cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'"), ""),
      .policy = POOL("max: 9"),
      .sql = WARNINGS,
      .expected = STAYS("is annotated against eviction") },
    { .name = "do not disrupt",
      .input = BESIDE(MOVABLE WITH("karpenter.sh/do-not-disrupt: true"), ""),
      .policy = POOL("max: 9"),
      .sql = WARNINGS,
      .expected = STAYS("is annotated against eviction") },
    { .name = "an operator's pod",
      .input = BESIDE(OWNED("RayCluster"), ""),
      .policy = POOL("max: 9"),
      .sql = WARNINGS,
      .expected = STAYS("has a custom controller") },
    { .name = "from v1.33, a system pod keeps its node for an hour",
      .input = BESIDE(MOVABLE ", namespace: kube-system", ""),
      .policy = POOL("max: 9"),
      .sql = "SELECT time_s BETWEEN 3600 + 600 AND 3600 + 300 + 605 FROM evictions",
      .expected = "1" },
    { .name = "before that, for good",
      .input = BESIDE(MOVABLE ", namespace: kube-system", ""),
      .policy = POOL("max: 9") SETTINGS("kubernetes.version: v1.32"),
      .sql = WARNINGS,
      .expected = STAYS("is in kube-system and has no PodDisruptionBudget") },
    { .name = "skipNodesWithSystemPods: false lets its node go",
      .input = BESIDE(MOVABLE ", namespace: kube-system", ""),
      .policy = POOL("max: 9") SETTINGS("autoscaler.skipNodesWithSystemPods: false, kubernetes.version: v1.32"),
      .sql = REMOVED,
      .expected = "1" },
    { .name = "skipNodesWithLocalStorage: false does not affect a system pod",
      .input = BESIDE(MOVABLE ", namespace: kube-system", ""),
      .policy = POOL("max: 9") SETTINGS("autoscaler.skipNodesWithLocalStorage: false, kubernetes.version: v1.32"),
      .sql = REMOVED,
      .expected = "0" },
    { .name = "local storage",
      .input = BESIDE(MOVABLE, ", volumes: [{name: v, emptyDir: {}}]"),
      .policy = POOL("max: 9"),
      .sql = WARNINGS,
      .expected = STAYS("has local storage") },
    { .name = "an emptyDir in memory is not local storage",
      .input = BESIDE(MOVABLE, ", volumes: [{name: v, emptyDir: {medium: Memory}}]"),
      .policy = POOL("max: 9"),
      .sql = REMOVED,
      .expected = "1" },
    { .name = "safe-to-evict-local-volumes lets the node go",
      .input = BESIDE(MOVABLE WITH("cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: 'u,v'"),
                      ", volumes: [{name: v, emptyDir: {}}]"),
      .policy = POOL("max: 9"),
      .sql = REMOVED,
      .expected = "1" },
    { .name = "skipNodesWithLocalStorage: false lets a node with local storage go",
      .input = BESIDE(MOVABLE, ", volumes: [{name: v, emptyDir: {}}]"),
      .policy = POOL("max: 9") SETTINGS("autoscaler.skipNodesWithLocalStorage: false"),
      .sql = REMOVED,
      .expected = "1" },
    { .name = "skipNodesWithSystemPods: false does not affect local storage",
      .input = BESIDE(MOVABLE, ", volumes: [{name: v, emptyDir: {}}]"),
      .policy = POOL("max: 9") SETTINGS("autoscaler.skipNodesWithSystemPods: false"),
      .sql = REMOVED,
      .expected = "0" },
    { .name = "a PDB that allows no disruption",
      .input = BESIDE(MOVABLE, "") PDB("minAvailable: 2"),
      .policy = POOL("max: 9"),
      .sql = WARNINGS,
      .expected = STAYS("is protected by a PodDisruptionBudget") },
    { .name = "a protected node",
      .input = NODE("m", "4", IN("p") WITH("cluster-autoscaler.kubernetes.io/scale-down-disabled: 'true'"),
                    "")
               POD("a", "9", "", ""),
      .policy = POOL("max: 9"),
      .sql = REMOVED,
      .expected = "0" },
    { .name = "a drain that a PDB holds up is given up after two minutes",
      .input = BESIDE(MOVABLE, "") POD("b", "1", MOVABLE, ON("m")) PDB("minAvailable: 2"),
      .policy = POOL("max: 9") SETTINGS("pods.startDelay: 150s, autoscaler.maxBulkSoftTaintCount: 0"),
      .sql = "SELECT round(time_s) FROM changes WHERE name = 'm' AND time_s > 0 LIMIT 2",
      .expected = "900; 1025" },
    { .name = "after three failed drains, the autoscaler stops trying",
      .input = BESIDE(MOVABLE, "") POD("b", "100m", MOVABLE WITH("podsim/count: 5"), ON("m"))
               PDB("minAvailable: 6"),
      .policy = POOL("max: 9") SETTINGS("pods.startDelay: 150s"),
      .sql = "SELECT count(*), (SELECT count FROM notes WHERE text LIKE '%undoing%') FROM evictions",
      .expected = "3 1" },
    { .name = "a later version does not bring a removed node back",
      .input = MEMBER("m", "4") NODE("m", "4", LABELS("pool: p, a: b") AT("1h"), "") POD("a", "9", "", ""),
      .policy = POOL("max: 9"),
      .sql = SIZES,
      .expected = "0 p 1; 605 p 0" },
};
/* clang-format on */

int main(void)
{
    int failures = RUN_TABLE(prices, check_scenario);
    failures += RUN_TABLE(growth, check_scenario);
    failures += RUN_TABLE(shrinking, check_scenario);
    return failures != 0;
}
