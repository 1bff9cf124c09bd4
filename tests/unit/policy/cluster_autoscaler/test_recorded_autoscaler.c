/* A recorded autoscaler's actions are outcomes: followed and counted, or decided afresh. */
#include "tests/support/audit_scenario.h"

/* clang-format off */
#define A_NODE(time, user, verb, name, labels, spec) \
    EVENT(time, user, verb, "resource: nodes, name: " name, "200", \
          ", responseObject: {kind: Node, metadata: {name: " name ", labels: {" labels "}}, spec: {" spec \
          "}, status: {allocatable: {cpu: 1, pods: 9}}}")
#define JOINS(time, name, labels) A_NODE(time, "kubelet", "create", name, labels, "")
#define GOES(time, user, name) EVENT(time, user, "delete", "resource: nodes, name: " name, "200", "")
#define TAINT(key) "taints: [{key: " key ", effect: NoSchedule}]"
#define OF_SET OWNER("apps/v1", "ReplicaSet")

/* b waits for the node m, which is drained and removed once a has finished. */
#define UP_AND_DOWN(labels, autoscaler, taint, deleter) \
    JOINS("00", "n", labels) CREATE("01", "a", "") BIND("01", "a", "n") CREATE("02", "b", OF_SET) \
    JOINS("10", "m", labels) BIND("11", "b", "m") PHASE("20", "a", "Succeeded") \
    A_NODE("30", autoscaler, "update", "m", labels, taint) EVICT("31", autoscaler, "b") \
    CREATE("32", "c", OF_SET) BIND("32", "c", "n") GOES("40", deleter, "m")
#define BY_CLUSTER_AUTOSCALER \
    UP_AND_DOWN("pool: p", "cluster-autoscaler", TAINT("ToBeDeletedByClusterAutoscaler"), "cloud-controller")
#define BY_KARPENTER \
    UP_AND_DOWN("karpenter.sh/nodepool: p", "karpenter", TAINT("karpenter.sh/disrupted"), "karpenter")
#define BY_HAND UP_AND_DOWN("pool: p", "admin", "unschedulable: true", "admin")
#define SCALING(more) "---\n{kind: NodePools, pools: [{name: p, max: 5, " more "}]}\n"
#define COUNTS \
    "SELECT value FROM summary WHERE metric IN ('autoscaler.recorded', 'evictions') ORDER BY metric"
#define NODES_SEEN "SELECT name, round(min(time_s)) FROM changes WHERE kind = 'Node' GROUP BY 1"
#define GUESSED "SELECT count(*) FROM notes WHERE kind = 'guess' AND text LIKE '%an autoscaler was active%'"

static const struct scenario recorded[] = {
    { .name = "Cluster Autoscaler's actions are followed: a new node, a taint, a drain and a removal",
      .input = BY_CLUSTER_AUTOSCALER,
      .sql = COUNTS,
      .expected = "4; 1" },
    { .name = "following a recorded autoscaler causes a warning",
      .input = BY_CLUSTER_AUTOSCALER,
      .sql = "SELECT count FROM notes WHERE text LIKE '%draw no conclusions%'",
      .expected = "4" },
    { .name = "attributing the new node to the autoscaler is a guess",
      .input = BY_CLUSTER_AUTOSCALER,
      .sql = GUESSED,
      .expected = "1" },
    { .name = "Karpenter's actions are followed",
      .input = BY_KARPENTER,
      .sql = COUNTS,
      .expected = "4; 1" },
    { .name = "Karpenter's nodes need no guess",
      .input = BY_KARPENTER,
      .sql = GUESSED,
      .expected = "0" },
    { .name = "the recorded run's cost causes no warning",
      .input = BY_KARPENTER,
      .policy = RECORDED,
      .sql = COUNTS,
      .expected = "0; 1" },
    { .name = "a pool that scales decides afresh",
      .input = BY_CLUSTER_AUTOSCALER,
      .policy = SCALING("bootDelay: 5s"),
      .sql = NODES_SEEN,
      .expected = "n 0; p-new-1 17" },
    { .name = "the boot lasts from a scan after the pod's creation until the node was ready",
      .input = JOINS("00", "n", "pool: p") CREATE("01", "a", "") BIND("01", "a", "n") CREATE("02", "b", "")
               A_NODE("30", "kubelet", "create", "m", "pool: p", TAINT("node.kubernetes.io/not-ready"))
               A_NODE("38", "kubelet", "update", "m", "pool: p", "") BIND("39", "b", "m")
               A_NODE("50", "cluster-autoscaler", "update", "n", "pool: p", ""),
      .policy = SCALING(""),
      .sql = "SELECT key, value FROM settings WHERE key LIKE 'autoscaler.%' ORDER BY 1",
      .expected = "autoscaler.bootDelay 26s; autoscaler.notReadyTime 8s" },
    { .name = "a pool that scales follows no recorded action, and evicts nothing",
      .input = BY_KARPENTER,
      .policy = SCALING("bootDelay: 5s"),
      .sql = COUNTS,
      .expected = "0; 0" },
    { .name = "a pool that only has a price follows the record",
      .input = BY_KARPENTER,
      .policy = "{kind: NodePools, pools: [{name: p, perHour: 1}]}",
      .sql = COUNTS,
      .expected = "4; 1" },
    { .name = "an operator's actions are demand",
      .input = BY_HAND,
      .sql = COUNTS,
      .expected = "0; 1" },
    { .name = "an operator's actions are demand even in a pool that scales",
      .input = BY_HAND,
      .policy = SCALING(""),
      .sql = COUNTS,
      .expected = "0; 1" },
};
/* clang-format on */

int main(void)
{
    return RUN_TABLE(recorded, check_scenario) != 0;
}
