/* Which cause a wait gets when several filters, or several waiting pods, have a part in it. */
#include "tests/support/gang_scenario.h"

/* clang-format off */
#define CAUSE_OF(name) "SELECT cause, detail FROM causes WHERE name = '" name "' ORDER BY seconds DESC LIMIT 1"
#define ROOM_WAITS "SELECT name, cause, round(seconds) FROM causes WHERE seconds > 0.5 ORDER BY 1, 2"
#define TAINTED ", spec: {taints: [{key: other, effect: NoSchedule}]}"
#define CORDONED ", spec: {unschedulable: true, taints: [{key: node.kubernetes.io/unschedulable, effect: NoSchedule}]}"
#define ON(node) ", nodeName: " node
#define LATER NODE("later", "1", AT("100s"), TAINTED)
#define HALF_FULL \
    NODE("a", "4", "", "") NODE("b", "4", "", "") POD("on-a", "2", "", ON("a")) POD("on-b", "2", "", ON("b"))
#define VOLCANO "{actions: 'enqueue, allocate', tiers: [{plugins: [{name: gang}, {name: overcommit}, {name: predicates}]}]}"
#define POOL(template) \
    "{apiVersion: podsim/v1, kind: NodePools, pools: [{name: p, min: 0, max: 1, template: {allocatable: {" template "}}}]}"

static const struct scenario filters[] = {
    { .name = "a cordon, not another pool's taint",
      .input = NODE("a", "4", "", CORDONED) NODE("b", "4", "", TAINTED) POD("p", "1", "", "") LATER,
      .sql = CAUSE_OF("p"), .expected = "constraint NodeUnschedulable" },
    { .name = "the same under Volcano",
      .input = NODE("a", "4", "", CORDONED) NODE("b", "4", "", TAINTED) POD("p", "1", "", "") LATER,
      .policy = VOLCANO, .sql = CAUSE_OF("p"), .expected = "constraint NodeUnschedulable" },
    { .name = "the taint of the pool that the pod selects, not its selector",
      .input = NODE("a", "4", "", "") NODE("b", "4", IN_ZONE("z"), TAINTED)
               POD("p", "1", "", ", nodeSelector: {topology.kubernetes.io/zone: z}") LATER,
      .sql = CAUSE_OF("p"), .expected = "constraint TaintToleration" },
    { .name = "the taint of the only nodes that have the resource",
      .input = NODE("a", "4", "", "") NODE("b", "4, example.com/x: 1", "", TAINTED) POD("p", "1, example.com/x: 1", "", "") LATER,
      .sql = CAUSE_OF("p"), .expected = "constraint TaintToleration" },
    { .name = "its size, although another pool has larger nodes",
      .input = NODE("a", "4", "", "") NODE("c", "4", "", "") NODE("b", "64", "", TAINTED) POD("p", "5", "", "") LATER,
      .sql = CAUSE_OF("p"), .expected = "oversized request cpu" },
    { .name = "its size, if DaemonSets leave too little on every node",
      .input = NODE("a", "4", "", "") NODE("b", "4", "", "") WORKLOAD("DaemonSet", "", TEMPLATE("100m", "", ""))
               POD("p", "4", AT("5s"), "") LATER,
      .sql = CAUSE_OF("p"), .expected = "oversized request cpu" },
    { .name = "a shortage, while an autoscaler adds a node that is large enough",
      .input = NODE("a", "4", "", "") POD("p", "5", "", ""),
      .policy = POOL("cpu: 8, memory: 8Gi, pods: 9"), .sql = CAUSE_OF("p"), .expected = "shortage cpu" },
    { .name = "a host port on the node with room, although another node is full",
      .input = NODE("a", "4", "", "") NODE("b", "4", "", "") POD("full", "4", "", ON("b"))
               OBJ("Pod", "holder", "", ", spec: {nodeName: a, containers: [{ports: [{hostPort: 80}]}]}")
               OBJ("Pod", "p", "", ", spec: {containers: [{ports: [{hostPort: 80}], resources: {requests: {cpu: 1}}}]}") LATER,
      .sql = CAUSE_OF("p"), .expected = "constraint NodePorts" },
};

static const struct scenario rivals[] = {
    { .name = "the free room serves one pod at a time",
      .input = HALF_FULL POD("first", "3", WITH("podsim/at: 10s, podsim/until: 40s"), "") POD("second", "3", AT("20s"), "") LATER,
      .sql = ROOM_WAITS, .expected = "first fragmentation 30; second fragmentation 60; second shortage 20" },
    { .name = "and a higher priority goes first",
      .input = HALF_FULL POD("first", "3", AT("10s"), ", priority: -2") POD("second", "3", AT("10s"), ", priority: -1") LATER,
      .sql = ROOM_WAITS, .expected = "first shortage 90; second fragmentation 90" },
    { .name = "a pod that would have started keeps its room from later pods, until too little is free",
      .input = HALF_FULL NODE("c", "4", "", "") POD("on-c", "2", "", ON("c"))
               POD("first", "3", AT("10s"), "") POD("second", "3", AT("10s"), "")
               POD("small", "2", AT("20s"), "") POD("smaller", "2", AT("70s"), "") LATER,
      .sql = ROOM_WAITS, .expected = "first fragmentation 60; first shortage 30; second fragmentation 60; second shortage 30" },
    { .name = "pods of different pools are no rivals",
      .input = HALF_FULL NODE("c", "4", IN_ZONE("z"), TAINTED) NODE("d", "4", IN_ZONE("z"), TAINTED)
               POD("on-c", "2", "", ON("c")) POD("on-d", "2", "", ON("d")) POD("first", "3", AT("10s"), "")
               POD("second", "3", AT("20s"), ", tolerations: [{operator: Exists}], nodeSelector: {topology.kubernetes.io/zone: z}") LATER,
      .sql = ROOM_WAITS, .expected = "first fragmentation 90; second fragmentation 80" },
    { .name = "a job's causes agree with its pods'",
      .input = HALF_FULL PLAIN_JOB("first", "1", "3", "1h", AT("10s")) PLAIN_JOB("second", "1", "3", "1h", AT("20s")) LATER,
      .policy = "{actions: allocate, tiers: [{plugins: [{name: gang}, {name: predicates}]}]}",
      .sql = "SELECT name, cause FROM job_causes WHERE seconds > 5 ORDER BY 1", .expected = "first fragmentation; second shortage" },
    { .name = "an enqueued job that waits for room keeps out one that has room",
      .input = NODE("a", "10", "", "") GANG("runs", "1", "4", "100s", "", "") GANG("stalls", "1", "7", "9s", AT("10s"), "")
               GANG("small", "1", "2", "9s", AT("20s"), "") GANG("large", "1", "9", "9s", AT("20s"), ""),
      .policy = VOLCANO,
      .sql = "SELECT name, cause, instr(message, 'default/stalls') > 0 FROM job_causes WHERE seconds > 50 ORDER BY 1",
      .expected = "large shortage 0; small enqueued job 1; stalls shortage 0" },
};
/* clang-format on */

int main(void)
{
    int failures = RUN_TABLE(filters, check_scenario);
    failures += RUN_TABLE(rivals, check_scenario);
    return failures != 0;
}
