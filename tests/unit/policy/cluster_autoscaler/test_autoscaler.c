/* Pools, prices and the autoscaler, on cases that can be worked out by hand. */
#include "tests/support/scenario.h"

/* clang-format off */
#define POOLS(body) "---\n{apiVersion: podsim/v1, kind: NodePools, " body "}\n"
#define POOL(more) POOLS("pools: [{name: p, " more "}]")
#define IN(pool) LABELS("pool: " pool)
#define MEMBER(name, cpu) NODE(name, cpu, IN("p"), "")
#define REPLICAS(count, cpu, meta, more) WORKLOAD("Deployment", "", "replicas: " count ", " TEMPLATE(cpu, meta, more))
#define OWNED(kind) ", ownerReferences: [{apiVersion: x/v1, kind: " kind ", name: o, controller: true}]"
#define ON(node) ", nodeName: " node
#define UNTIL(time) OBJ("Namespace", "end", AT(time), "")
#define SIZES "SELECT round(time_s), pool, nodes FROM cost c WHERE nodes IS NOT (SELECT nodes FROM cost WHERE pool = c.pool AND time_s < c.time_s ORDER BY time_s DESC)"
#define BILL "SELECT metric, round(value, 6) FROM summary WHERE metric IN ('cost', 'node_hours') ORDER BY 1"
#define WARNINGS "SELECT count, text FROM notes WHERE kind = 'warning'"
#define REMOVED "SELECT value FROM summary WHERE metric = 'autoscaler.removed'"
#define TYPED(name, type, more) NODE(name, "4", LABELS("node.kubernetes.io/instance-type: " type more), "")

static const struct scenario prices[] = {
    { "node-hours need no prices", MEMBER("m", "4") NODE("n", "4", WITH("podsim/at: 1h, podsim/until: 90m"), "") POD("a", "1", "", "") UNTIL("2h"), NULL, BILL, "node_hours 2.5" },
    { "a pool's price", MEMBER("m", "4") MEMBER("n", "4") POD("a", "1", "", "") UNTIL("90m"), POOL("perHour: 0.2"), BILL, "cost 0.6; node_hours 3" },
    { "the price that says most counts", TYPED("m", "big", "") TYPED("n", "big", ", karpenter.sh/capacity-type: spot") POD("a", "1", "", "") UNTIL("1h"),
      POOLS("prices: [{perHour: 100}, {instanceType: BIG, perHour: 3}, {instanceType: big, capacityType: Spot, perHour: 1}]"), BILL, "cost 4; node_hours 2" },
    { "a node without a price is counted", TYPED("m", "big", "") TYPED("n", "small", "") POD("a", "1", "", ""), POOLS("prices: [{instanceType: big, perHour: 3}]"),
      WARNINGS, "1 nodes of type small have no price, and the cost leaves them out; add one" },
    { "so is one with two", TYPED("m", "big", ", a: b") POD("a", "1", "", ""), POOLS("prices: [{instanceType: big, perHour: 3}, {labels: {a: b}, perHour: 2}]"),
      WARNINGS, "1 nodes have several prices that apply equally, and the first counts; remove the others" },
    { "the table follows each pool to the end", MEMBER("m", "4") NODE("n", "8", WITH("podsim/at: 10s, podsim/until: 20s"), "") POD("a", "1", "", "") UNTIL("1m"), POOLS("prices: [{perHour: 2}]"),
      "SELECT time_s, pool, nodes, cost_per_hour FROM cost", "0 p 1 2; 10 8cpu-64Gi 1 2; 20 8cpu-64Gi 0 0; 60 p 1 2; 60 8cpu-64Gi 0 0" },
};

#define SMALL_AND_LARGE(more) POOLS("pools: [{name: large, max: 9, perHour: 3, template: {allocatable: {cpu: 16, memory: 64Gi}}}, {name: p, max: 1, min: 1}," \
    "{name: small, max: 2, perHour: 4, template: {allocatable: {cpu: 4, memory: 64Gi}}}]" more)
#define NEW_NODES "SELECT pool, max(nodes) FROM cost WHERE pool <> 'p' GROUP BY 1"
#define DAEMONS(cpu) OBJ("DaemonSet", "d", "", ", spec: {template: {spec: {" CPU(cpu) ", priority: 9}}}")

static const struct scenario growth[] = {
    { "as many nodes as the pods need, a scan and a boot later", MEMBER("m", "4") REPLICAS("7", "2", "", ""), POOL("max: 9"), SIZES, "0 p 1; 190 p 4" },
    { "and the pods start then", MEMBER("m", "4") REPLICAS("3", "2", "", ""), POOL("max: 9, bootDelay: 45s"), "SELECT round(max(scheduled_s)) FROM pods", "55" },
    { "no further than the maximum", MEMBER("m", "4") REPLICAS("7", "2", "", ""), POOL("max: 2"), WARNINGS, "1 pools were at their max while pods waited for a node like theirs" },
    { "not for a pod that a new node would not take", MEMBER("m", "4") POD("a", "5", "", "") POD("b", "1", "", ", nodeSelector: {x: y}"), POOL("min: 1, max: 9"), SIZES, "0 p 1" },
    { "nor for an expendable or a gated one", MEMBER("m", "4") POD("a", "4", "", "") POD("b", "4", "", ", priority: -11") POD("c", "4", "", ", schedulingGates: [{name: g}]"), POOL("max: 9"), SIZES, "0 p 1" },
    { "nor for one whose victim is stopping", MEMBER("m", "4") POD("a", "4", "", "") POD("b", "4", AT("1s"), ", priority: 1"), POOL("max: 9") SETTINGS("pods.stopDelay: 25s"), SIZES, "0 p 1" },
    { "anti-affinity needs a node each", MEMBER("m", "64") REPLICAS("3", "1", "", ", affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
      "[{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: a}}}]}}"), POOL("max: 9"), SIZES, "0 p 1; 190 p 3" },
    { "DaemonSets take their share of new nodes", MEMBER("m", "4") DAEMONS("1") REPLICAS("4", "2", "", ""), POOL("max: 9"),
      "SELECT owner, count(DISTINCT node), sum(outcome = 'running') FROM pods GROUP BY 1", "a 4 4; d 4 4" },
    { "even one that is known only by its pods", MEMBER("m", "4") POD("d-m", "1", OWNED("DaemonSet"), ON("m") ", priority: 9") REPLICAS("4", "2", "", ""), POOL("max: 9"),
      "SELECT owner, count(DISTINCT node), sum(outcome = 'running') FROM pods GROUP BY 1", "a 4 4; o 4 4" },
    { "and so do static pods", MEMBER("m", "4") POD("proxy-m", "1", OWNED("Node"), ON("m")) REPLICAS("4", "2", "", ""), POOL("max: 9"),
      "SELECT owner, count(DISTINCT node), sum(outcome = 'running') FROM pods GROUP BY 1", "- 4 4; a 4 4" },
    { "a pool grows in the zone that is needed", NODE("m", "4", LABELS("pool: p, topology.kubernetes.io/zone: a"), "") NODE("n", "4", LABELS("pool: p, topology.kubernetes.io/zone: b"), "")
      REPLICAS("2", "3", "", ", nodeSelector: {topology.kubernetes.io/zone: b}"), POOL("max: 9"), "SELECT node FROM pods WHERE outcome = 'running' ORDER BY 1", "n; p-new-1" },
    { "a lost node is made up to the minimum", MEMBER("m", "4") NODE("n", "4", IN("p") WITH("podsim/until: 55s"), "") POD("a", "1", "", ON("m")), POOL("min: 2, max: 9"), SIZES, "0 p 2; 55 p 1; 240 p 2" },
    { "least waste", MEMBER("m", "3") REPLICAS("2", "3", "", ""), SMALL_AND_LARGE(""), NEW_NODES, "small 1" },
    { "most pods", MEMBER("m", "3") REPLICAS("4", "3", "", ""), SMALL_AND_LARGE(", expander: most-pods"), NEW_NODES, "large 1" },
    { "price", MEMBER("m", "3") REPLICAS("2", "3", "", ""), SMALL_AND_LARGE(", expander: price"), NEW_NODES, "large 1" },
    { "priority", MEMBER("m", "3") REPLICAS("2", "3", "", ""), SMALL_AND_LARGE(", expander: priority"), NEW_NODES, "large 1" },
    { "inferred pools", NODE("m", "4", LABELS("cloud.google.com/gke-nodepool: g"), "") NODE("c", "1", LABELS("node-role.kubernetes.io/control-plane: ''"), "") REPLICAS("2", "3", "", ""),
      POOLS("inferredPools: {}"), SIZES, "0 g 1; 0 control-plane 1; 190 g 2" },
};

/* Each pod could move to the other's node, and `keep` is too full to go. */
#define BESIDE(meta, more) MEMBER("keep", "8") MEMBER("m", "8") POD("big", "5", "", ON("keep")) POD("a", "1", meta, ", nodeName: m" more)
#define MOVABLE OWNED("ReplicaSet")
#define STAYS(why) "1 nodes are underused at the end, and stay because a pod on them " why
#define BUDGET(limit) OBJ("PodDisruptionBudget", "a", "", ", spec: {" limit ", selector: {}}")

static const struct scenario shrinking[] = {
    { "an empty node goes after ten minutes", MEMBER("m", "4") POD("a", "3", LASTS("95s"), ""), POOL("max: 9"), SIZES, "0 p 1; 700 p 0" },
    { "ten at a time, and not below the minimum", NODE("n", "4", IN("p") WITH("podsim/count: 25"), "") POD("a", "9", "", ""), POOL("min: 2, max: 30"), SIZES, "0 p 25; 600 p 15; 610 p 5; 620 p 2" },
    { "use starts the wait again", MEMBER("m", "4") POD("a", "3", WITH("podsim/at: 500s, podsim/duration: 15s"), ""), POOL("max: 9"), SIZES, "0 p 1; 1120 p 0" },
    { "and so does growth, for every pool", MEMBER("m", "1") NODE("n", "4", IN("q"), "") POD("a", "3", "", "") POD("b", "3", AT("295s"), ""), POOLS("inferredPools: {}"), SIZES, "0 p 1; 0 q 1; 480 q 2; 900 p 0" },
    { "an underused node is drained", BESIDE(MOVABLE, ""), POOL("max: 9"), "SELECT e.time_s, e.node, cause, p.node FROM evictions e JOIN pods p ON replaces = e.pod_id", "600 m drain keep" },
    { "and paid for until its pods have stopped", BESIDE(MOVABLE, ""), POOL("max: 9") SETTINGS("pods.stopDelay: 25s"), SIZES, "0 p 2; 630 p 1" },
    { "half full is not underused", MEMBER("m", "4") NODE("n", "64", "", "") POD("a", "2", MOVABLE, ON("m")), POOL("max: 9"), REMOVED, "0" },
    { "two nodes do not count on each other", MEMBER("m", "8") MEMBER("n", "8") POD("a", "1", MOVABLE, ON("m")) POD("b", "1", MOVABLE, ON("n")), POOL("max: 9"), SIZES, "0 p 2; 600 p 1" },
    { "no room elsewhere", BESIDE(MOVABLE, ", nodeSelector: {kubernetes.io/hostname: m}"), POOL("max: 9"), WARNINGS, STAYS("fits on no other node") },
    { "a bare pod", BESIDE("", ""), POOL("max: 9"), WARNINGS, STAYS("has no controller") },
    { "unless it is safe to evict", BESIDE(WITH("cluster-autoscaler.kubernetes.io/safe-to-evict: 'true'"), ""), POOL("max: 9"), REMOVED, "1" },
    { "not safe to evict", BESIDE(MOVABLE WITH("cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'"), ""), POOL("max: 9"), WARNINGS, STAYS("is annotated against eviction") },
    { "do not disrupt", BESIDE(MOVABLE WITH("karpenter.sh/do-not-disrupt: true"), ""), POOL("max: 9"), WARNINGS, STAYS("is annotated against eviction") },
    { "an operator's pod", BESIDE(OWNED("RayCluster"), ""), POOL("max: 9"), WARNINGS, STAYS("has a custom controller") },
    { "a system pod", BESIDE(MOVABLE ", namespace: kube-system", ""), POOL("max: 9"), WARNINGS, STAYS("is in kube-system and has no disruption budget") },
    { "local storage", BESIDE(MOVABLE, ", volumes: [{name: v, emptyDir: {}}]"), POOL("max: 9"), WARNINGS, STAYS("has local storage") },
    { "unless it may be lost", BESIDE(MOVABLE WITH("cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes: 'u,v'"), ", volumes: [{name: v, emptyDir: {}}]"), POOL("max: 9"), REMOVED, "1" },
    { "a spent budget", BESIDE(MOVABLE, "") BUDGET("minAvailable: 2"), POOL("max: 9"), WARNINGS, STAYS("is held by a disruption budget") },
    { "a protected node", NODE("m", "4", IN("p") WITH("cluster-autoscaler.kubernetes.io/scale-down-disabled: 'true'"), "") POD("a", "9", "", ""), POOL("max: 9"), REMOVED, "0" },
    { "a drain that a budget holds up is given up after two minutes", BESIDE(MOVABLE, "") POD("b", "1", MOVABLE, ON("m")) BUDGET("minAvailable: 2"), POOL("max: 9") SETTINGS("pods.startDelay: 150s"),
      "SELECT round(time_s) FROM changes WHERE name = 'm' AND time_s > 0 LIMIT 2", "600; 720" },
    { "and after three such, it stops trying", BESIDE(MOVABLE, "") POD("b", "100m", MOVABLE WITH("podsim/count: 5"), ON("m")) BUDGET("minAvailable: 6"), POOL("max: 9") SETTINGS("pods.startDelay: 150s"),
      "SELECT count(*), (SELECT count FROM notes WHERE text LIKE '%undoing%') FROM evictions", "3 1" },
    { "a later version does not bring a removed node back", MEMBER("m", "4") NODE("m", "4", LABELS("pool: p, a: b") AT("1h"), "") POD("a", "9", "", ""), POOL("max: 9"), SIZES, "0 p 1; 600 p 0" },
};
/* clang-format on */

int main(void)
{
    return RUN_TABLE(prices, check_scenario) + RUN_TABLE(growth, check_scenario) +
           RUN_TABLE(shrinking, check_scenario);
}
