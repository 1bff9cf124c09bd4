/* What Cluster Autoscaler's flags change, and when it scans, on cases that can be worked out by hand. */
#include "tests/support/scenario.h"

/* clang-format off */
#define FLAGS(list) \
    "---\n{kind: Pod, metadata: {name: a}, spec: {containers: [{name: cluster-autoscaler, args: [" list "]}]}}\n"
#define DEFAULTS FLAGS("")
#define MEMBER(name, cpu, pool) NODE(name, cpu, LABELS("eks.amazonaws.com/nodegroup: " pool), "")
#define ZONAL(name, cpu, zone, more) \
    NODE(name, cpu, LABELS("eks.amazonaws.com/nodegroup: " zone ", topology.kubernetes.io/zone: " zone more), "")
#define REPLICAS(count, cpu, more) WORKLOAD("Deployment", "", "replicas: " count ", " TEMPLATE(cpu, "", more))
#define OWNED(kind) ", ownerReferences: [{apiVersion: x/v1, kind: " kind ", name: o, controller: true}]"
#define MOVABLE OWNED("ReplicaSet")
#define ON(node) ", nodeName: " node
#define ONLY(pool) ", nodeSelector: {eks.amazonaws.com/nodegroup: " pool "}"
#define PEAKS "SELECT pool, max(nodes) FROM cost GROUP BY 1"
#define JOINS "SELECT name, round(min(time_s)) FROM changes WHERE name LIKE '%-new-%' GROUP BY 1 ORDER BY 2, 1"
#define DROPS "SELECT name, round(time_s) FROM changes WHERE change = 'drop' ORDER BY 2, 1"
#define TWO_WANTS \
    MEMBER("m", "1", "p") MEMBER("n", "1", "q") POD("a", "1", "", ON("m")) POD("b", "1", "", ON("n")) \
    POD("c", "1", AT("3s"), ONLY("p")) POD("d", "1", AT("3s"), ONLY("q"))
#define JOIN_TIMES "SELECT round(min(time_s), 1) FROM changes WHERE name LIKE '%-new-%' GROUP BY name ORDER BY 1"
#define SIZES_APART MEMBER("m", "2", "small") MEMBER("n", "8", "large") REPLICAS("7", "2", "")
#define PRIORITIES(text) \
    "---\n{kind: ConfigMap, metadata: {name: cluster-autoscaler-priority-expander}, data: {priorities: \"" text "\"}}\n"

static const struct scenario scale_ups[] = {
    { .name = "an unschedulable pod restarts the interval, and a scale-up is followed by another scan at once",
      .input = TWO_WANTS, .policy = DEFAULTS, .sql = JOIN_TIMES, .expected = "193.2; 193.6" },
    { .name = "without frequent loops, each pool waits for a scan of its own",
      .input = TWO_WANTS, .policy = FLAGS("--frequent-loops-enabled=false"), .sql = JOIN_TIMES, .expected = "190; 200" },
    { .name = "a later unschedulable pod brings the scale-up forward, for both pods",
      .input = MEMBER("m", "1", "p") POD("a", "1", "", ON("m")) POD("b", "1", AT("1s"), "") POD("c", "1", AT("4s"), ""),
      .policy = DEFAULTS, .sql = JOINS, .expected = "p-new-1 184; p-new-2 184" },
    { .name = "new-pod-scale-up-delay",
      .input = MEMBER("m", "1", "p") REPLICAS("2", "1", ""),
      .policy = FLAGS("--new-pod-scale-up-delay=1m"), .sql = JOINS, .expected = "p-new-1 240" },
    { .name = "a node is paid for while it is not ready, and takes no pod until it is",
      .input = MEMBER("m", "1", "p") REPLICAS("2", "1", ""),
      .policy = DEFAULTS SETTINGS("autoscaler.notReadyTime: 50s"),
      .sql = "SELECT round(min(time_s)), (SELECT round(max(scheduled_s)) FROM pods), max(nodes) FROM cost WHERE nodes > 1",
      .expected = "140 190 2" },
    { .name = "max-nodes-total",
      .input = MEMBER("m", "1", "p") REPLICAS("9", "1", ""),
      .policy = FLAGS("--max-nodes-total=3"), .sql = PEAKS, .expected = "p 3" },
    { .name = "expendable-pods-priority-cutoff",
      .input = MEMBER("m", "1", "p") POD("a", "1", "", ON("m")) POD("b", "1", "", ", priority: -1"),
      .policy = FLAGS("--expendable-pods-priority-cutoff=0"), .sql = PEAKS, .expected = "p 1" },
    { .name = "least-nodes",
      .input = SIZES_APART, .policy = FLAGS("--expander=least-nodes"), .sql = PEAKS, .expected = "large 2; small 1" },
    { .name = "a second expander breaks the first one's tie",
      .input = SIZES_APART, .policy = FLAGS("'--expander=most-pods,least-waste'"), .sql = PEAKS, .expected = "large 1; small 3" },
    { .name = "the priority expander's ConfigMap",
      .input = SIZES_APART, .policy = FLAGS("--expander=priority") PRIORITIES("10: ['.*']\\n50: ['^la.*e$']"),
      .sql = PEAKS, .expected = "large 2; small 1" },
    { .name = "only the groups of --nodes scale",
      .input = SIZES_APART, .policy = FLAGS("'--nodes=1:9:asg-large'"), .sql = PEAKS, .expected = "large 2; small 1" },
};

#define THREE_ZONES(cpu, more) \
    ZONAL("m", "4", "a", "") ZONAL("n", "4", "b", "") ZONAL("o", cpu, "c", more) REPLICAS("9", "4", "")
#define SORTED_PEAKS "SELECT max(nodes) FROM cost GROUP BY pool ORDER BY 1"
#define BALANCE "--balance-similar-node-groups"

static const struct scenario balancing[] = {
    { .name = "without balancing, one group grows",
      .input = THREE_ZONES("4", ""), .policy = DEFAULTS, .sql = SORTED_PEAKS, .expected = "1; 1; 7" },
    { .name = "similar groups share the nodes",
      .input = THREE_ZONES("4", ""), .policy = FLAGS(BALANCE), .sql = PEAKS, .expected = "a 3; b 3; c 3" },
    { .name = "within their limits",
      .input = THREE_ZONES("4", ""), .policy = FLAGS(BALANCE ", '--nodes=1:9:a', '--nodes=1:9:b', '--nodes=1:1:c'"),
      .sql = PEAKS, .expected = "a 4; b 4; c 1" },
    { .name = "a group of another size is not similar",
      .input = THREE_ZONES("5", ""), .policy = FLAGS(BALANCE), .sql = PEAKS, .expected = "a 4; b 4; c 1" },
    { .name = "nor is one with another label",
      .input = THREE_ZONES("4100m", ", team: x"), .policy = FLAGS(BALANCE), .sql = PEAKS, .expected = "a 4; b 4; c 1" },
    { .name = "unless that label is ignored",
      .input = THREE_ZONES("4100m", ", team: x"), .policy = FLAGS(BALANCE ", --balancing-ignore-label=team"),
      .sql = PEAKS, .expected = "a 3; b 3; c 3" },
    { .name = "a group that the pods cannot use gets no share",
      .input = ZONAL("m", "4", "a", "") ZONAL("n", "4", "b", "") REPLICAS("4", "4", ONLY("a")),
      .policy = FLAGS(BALANCE), .sql = PEAKS, .expected = "a 4; b 1" },
};

/* `keep` has room for every pod, and its own pod keeps it. */
#define KEEP MEMBER("keep", "64", "p") POD("bare", "1", "", ON("keep"))
#define BUSY_DAEMON(owner) KEEP MEMBER("m", "4", "p") POD("d", "2", OWNED(owner), ON("m")) POD("a", "500m", MOVABLE, ON("m"))
#define TWO_TO_DRAIN \
    KEEP MEMBER("m", "4", "p") MEMBER("n", "4", "p") POD("a", "1", MOVABLE LABELS("app: a"), ON("m")) \
    POD("b", "1", MOVABLE LABELS("app: a"), ON("n"))
#define UNREACHABLE(name, count) \
    NODE(name, "4", LABELS("eks.amazonaws.com/nodegroup: p") WITH("podsim/count: " count), \
         ", spec: {taints: [{key: node.kubernetes.io/unreachable, effect: NoSchedule}]}")

static const struct scenario scale_downs[] = {
    { .name = "DaemonSet pods count",
      .input = BUSY_DAEMON("DaemonSet"), .policy = FLAGS("--ignore-mirror-pods-utilization"), .sql = DROPS, .expected = "" },
    { .name = "unless ignore-daemonsets-utilization",
      .input = BUSY_DAEMON("DaemonSet"), .policy = FLAGS("--ignore-daemonsets-utilization"), .sql = DROPS, .expected = "m 605" },
    { .name = "which also takes their requests off the node's size",
      .input = BUSY_DAEMON("DaemonSet") POD("b", "600m", MOVABLE, ON("m")),
      .policy = FLAGS("--ignore-daemonsets-utilization"), .sql = DROPS, .expected = "" },
    { .name = "static pods have a flag of their own",
      .input = BUSY_DAEMON("Node"), .policy = FLAGS("--ignore-mirror-pods-utilization"), .sql = DROPS, .expected = "m 605" },
    { .name = "expendable pods never count",
      .input = KEEP MEMBER("m", "4", "p") POD("a", "4", MOVABLE, ON("m") ", priority: -11"),
      .policy = DEFAULTS, .sql = DROPS, .expected = "m 605" },
    { .name = "scale-down-enabled",
      .input = TWO_TO_DRAIN, .policy = FLAGS("--scale-down-enabled=false"), .sql = DROPS, .expected = "" },
    { .name = "one drain at a time, beside the empty nodes",
      .input = TWO_TO_DRAIN MEMBER("o", "4", "p"), .policy = DEFAULTS, .sql = DROPS, .expected = "m 605; o 605; n 616" },
    { .name = "max-drain-parallelism",
      .input = TWO_TO_DRAIN, .policy = FLAGS("--max-drain-parallelism=2"), .sql = DROPS, .expected = "m 605; n 605" },
    { .name = "scale-down-delay-after-delete",
      .input = TWO_TO_DRAIN, .policy = FLAGS("--scale-down-delay-after-delete=1m"), .sql = DROPS, .expected = "m 605; n 666" },
    { .name = "two nodes do not count on one allowed disruption",
      .input = TWO_TO_DRAIN OBJ("PodDisruptionBudget", "a", "", ", spec: {minAvailable: 1, selector: {matchLabels: {app: a}}}"),
      .policy = DEFAULTS,
      .sql = "SELECT count(*), max(time_s) - min(time_s) > 600 FROM evictions", .expected = "2 1" },
    { .name = "the scheduler avoids an unneeded node",
      .input = MEMBER("m", "8", "p") POD("a", "5", "", ON("m")) MEMBER("n", "8", "p") POD("b", "1", AT("1m"), ""),
      .policy = DEFAULTS, .sql = "SELECT node FROM pods WHERE name = 'b'", .expected = "m" },
    { .name = "unless max-bulk-soft-taint-count is 0",
      .input = MEMBER("m", "8", "p") POD("a", "5", "", ON("m")) MEMBER("n", "8", "p") POD("b", "1", AT("1m"), ""),
      .policy = FLAGS("--max-bulk-soft-taint-count=0"), .sql = "SELECT node FROM pods WHERE name = 'b'", .expected = "n" },
    { .name = "an unready node goes after twenty minutes",
      .input = KEEP UNREACHABLE("m", "2"), .policy = DEFAULTS, .sql = DROPS, .expected = "m-0 1205; m-1 1205" },
    { .name = "too many unready nodes stop the autoscaler",
      .input = KEEP UNREACHABLE("m", "4") POD("a", "64", "", ""), .policy = DEFAULTS,
      .sql = "SELECT value FROM summary WHERE metric IN ('autoscaler.added', 'autoscaler.removed')", .expected = "0; 0" },
};
/* clang-format on */

int main(void)
{
    int failures = RUN_TABLE(scale_ups, check_scenario);
    failures += RUN_TABLE(balancing, check_scenario);
    failures += RUN_TABLE(scale_downs, check_scenario);
    return failures != 0;
}
