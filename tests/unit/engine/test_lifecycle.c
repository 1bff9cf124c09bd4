/* Pods' delays and readiness, budgets, the order of a scale-down, and silent nodes. */
#include "tests/support/scenario.h"

/* clang-format off */
#define BIG NODE("n", "64", "", "")
#define IDEAL POLICY("settings: {ties.byName: true, api.latency: 0s, scheduler.cycle: 1us}")
#define CONTAINER(more) "containers: [{name: c, resources: {requests: {cpu: 1}}" more "}]"
#define BARE(spec) OBJ("Pod", "p", WITH("podsim/until: 1000s"), ", spec: {" spec "}")
#define DELAYS "SELECT round(started_s), round(ready_s), round(ended_s) FROM pods"
#define SLOW(delay) WITH("podsim/ready-delay: " delay)
#define BUDGET(spec) OBJ("PodDisruptionBudget", "b", "", ", spec: {selector: {matchLabels: {app: a}}, " spec "}")
#define EVICTIONS "SELECT round(time_s), name FROM evictions"

#define SINCE(time) ", creationTimestamp: '2026-01-01T" time "Z'"
#define OLD_NODE(name, meta) NODE(name, "8", meta SINCE("09:00:00"), "")
#define OLD_SET(replicas) WORKLOAD("ReplicaSet", SINCE("09:00:00"), "replicas: " replicas ", " TEMPLATE("1", "", ""))
#define CONDITION(type, status, time) "{type: " type ", status: '" status "', lastTransitionTime: '2026-01-01T" time "Z'}"
/* A pod that was bound at 09:00:00, and started at `started`. */
#define SHOWN(name, node, meta, ready, time, started, container)                                                        \
    OBJ("Pod", name, SINCE("09:00:00") LABELS("app: a") ", ownerReferences: [{kind: ReplicaSet, name: a}]" meta,        \
        ", spec: {nodeName: " node ", " CPU("1") "}, status: {phase: Running, conditions: ["                            \
        CONDITION("PodScheduled", "True", "09:00:00") ", " CONDITION("Ready", ready, time) "], "                        \
        "containerStatuses: [{state: {running: {startedAt: '2026-01-01T" started "Z'}}" container "}]}")
#define READY(name, node, meta) SHOWN(name, node, meta, "True", "09:00:50", "09:00:10", "")
#define CRASHING(name, node) SHOWN(name, node, "", "False", "10:00:00", "10:00:00", ", restartCount: 9")
#define DRAINED(name) OBJ("Node", name, WITH("podsim/at: 0s, podsim/drain: 10s"), ", status: {allocatable: {cpu: 8, pods: 110}}")
#define COST(cost) WITH("controller.kubernetes.io/pod-deletion-cost: '" cost "'")
#define SCALED(replicas) WORKLOAD("ReplicaSet", AT("10s"), "replicas: " replicas ", " TEMPLATE("1", "", ""))

#define TAINTED(time, taints) NODE("n", "8", AT(time), ", spec: {taints: [" taints "]}")
#define UNREACHABLE "{key: node.kubernetes.io/unreachable, effect: NoSchedule}, {key: node.kubernetes.io/unreachable, effect: NoExecute}"
#define OTHER_NODE NODE("m", "8", AT("5s"), "")
#define ONE(kind, more) WORKLOAD(kind, "", "replicas: 1, " TEMPLATE("1", "", more))
#define LIVES "SELECT node, round(created_s), round(ended_s), outcome FROM pods"

static const struct scenario delays[] = {
    { "a plain pod takes no time", BIG BARE(CONTAINER("")), IDEAL, DELAYS, "0 0 1000" },
    { "a wait of more microseconds than 32 bits hold is exact", BIG OBJ("Pod", "p", "", ", spec: {" CONTAINER("") "}"),
      POLICY("settings: {api.latency: 1h, scheduler.cycle: 3599999999us}"),
      "SELECT CAST(round(scheduling_s * 1e6) AS INTEGER), scheduling_s = pending_s FROM pods", "7199999999 1" },
    { "a readiness probe's initial delay", BIG BARE(CONTAINER(", readinessProbe: {initialDelaySeconds: 120}")), IDEAL, DELAYS, "0 120 1000" },
    { "a probe without a delay passes after a period, and then as often as it must",
      BIG BARE(CONTAINER(", readinessProbe: {periodSeconds: 4, successThreshold: 3}")), IDEAL, DELAYS, "0 12 1000" },
    { "the later of two probes", BIG BARE(CONTAINER(", startupProbe: {initialDelaySeconds: 60}, readinessProbe: {initialDelaySeconds: 5}")),
      IDEAL, DELAYS, "0 60 1000" },
    { "init containers, and a sidecar's startup probe",
      BIG BARE(CONTAINER("") ", initContainers: [{name: i}, {name: s, restartPolicy: Always, startupProbe: {initialDelaySeconds: 7}}]"),
      IDEAL, DELAYS, "12 12 1000" },
    { "each guess is counted", BIG WORKLOAD("Deployment", "", "replicas: 3, template: {metadata: {labels: {app: a}}, spec: {" CONTAINER(", readinessProbe: {}") "}}"),
      IDEAL, "SELECT count, example FROM notes WHERE text LIKE '%from their probes%'", "3 default/a" },
    { "an annotation comes before a probe",
      BIG OBJ("Pod", "p", WITH("podsim/start-delay: 3s, podsim/ready-delay: 4s"), ", spec: {" CONTAINER(", readinessProbe: {}") "}"), IDEAL, DELAYS, "3 7 -" },
    { "a setting comes before an annotation", BIG POD("p", "1", SLOW("4s"), ""), SETTINGS("pods.readyDelay: 9s"), DELAYS, "0 9 -" },
    { "a workload's own annotation", BIG WORKLOAD("Deployment", SLOW("8s"), "replicas: 1, " TEMPLATE("1", "", "")), IDEAL, DELAYS, "0 8 -" },
    { "a pod may never be ready", BIG POD("p", "1", SLOW("never"), ""), IDEAL, DELAYS, "0 - -" },
    { "a pod takes all of a grace period that it states",
      BIG WORKLOAD("Deployment", WITH("podsim/until: 100s"), "replicas: 1, " TEMPLATE("1", "", ", terminationGracePeriodSeconds: 600")), IDEAL, DELAYS, "0 0 700" },
    { "a preStop hook that sleeps", BIG WORKLOAD("Deployment", WITH("podsim/until: 100s"), "replicas: 1, template: {metadata: {labels: {app: a}}, spec: {"
      CONTAINER(", lifecycle: {preStop: {sleep: {seconds: 15}}}") "}}"), IDEAL, DELAYS, "0 0 115" },
    { "the grace period limits a stated delay",
      BIG WORKLOAD("Deployment", WITH("podsim/until: 100s, podsim/stop-delay: 1h"), "replicas: 1, " TEMPLATE("1", "", "")), IDEAL, DELAYS, "0 0 130" },
    { "a snapshot's pods give their workload's delays, and one that restarted does not",
      OLD_NODE("n", "") OLD_SET("3") READY("p", "n", "") SHOWN("q", "n", "", "True", "09:30:00", "09:00:10", ", restartCount: 1")
      SHOWN("r", "n", "", "True", "09:30:00", "09:00:10", ", restartCount: 1") SCALED("4"), IDEAL, DELAYS " WHERE NOT in_place", "20 60 -" },
    { "a snapshot's pod that is still starting becomes ready in time",
      OLD_NODE("n", "") OLD_SET("2") READY("p", "n", "") SHOWN("q", "n", "", "False", "09:10:00", "09:10:00", ""), IDEAL,
      "SELECT name, ready_s FROM pods", "p 0; q 40" },
    { "if every pod of a template crashes, a new one does too", OLD_NODE("n", "") OLD_SET("1") CRASHING("p", "n") SCALED("2"), IDEAL,
      "SELECT count(*), count(started_s), count(ready_s) FROM pods", "2 2 0" },
    { "a rollout waits for readiness and minReadySeconds",
      BIG WORKLOAD("Deployment", "", "replicas: 2, " TEMPLATE("1", "", ""))
      WORKLOAD("Deployment", AT("100s"), "replicas: 2, minReadySeconds: 5, strategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}, " TEMPLATE("2", SLOW("20s"), "")),
      IDEAL, "SELECT round(stopping_s) FROM pods WHERE stopping_s ORDER BY 1", "125; 150" },
    { "an ordered StatefulSet waits for each pod", BIG WORKLOAD("StatefulSet", SLOW("30s"), "replicas: 3, " TEMPLATE("1", "", "")), IDEAL,
      "SELECT round(time_s), desired, ready FROM replicas", "0 3 0; 30 3 1; 60 3 2; 90 3 3" },
};

static const struct scenario budgets[] = {
    { "a crashing pod may go while its budget is met",
      DRAINED("n") OLD_NODE("m", "") OLD_SET("2") READY("p", "m", "") CRASHING("q", "n") BUDGET("minAvailable: 1"), IDEAL, EVICTIONS, "10 q" },
    { "a crashing pod stays while its budget is not met",
      DRAINED("n") OLD_NODE("m", "") OLD_SET("2") READY("p", "m", "") CRASHING("q", "n") BUDGET("minAvailable: 2"), IDEAL, EVICTIONS, "" },
    { "AlwaysAllow lets it go, but not a ready pod",
      DRAINED("n") OLD_NODE("m", "") OLD_SET("2") READY("p", "n", "") CRASHING("q", "n") BUDGET("minAvailable: 2, unhealthyPodEvictionPolicy: AlwaysAllow"),
      IDEAL, EVICTIONS, "10 q" },
    { "a snapshot's budget counts the pods that its status counts",
      DRAINED("n") OLD_NODE("m", "") READY("p", "n", "") READY("q", "m", "")
      OBJ("PodDisruptionBudget", "b", SINCE("09:00:00"), ", spec: {selector: {matchLabels: {app: a}}, maxUnavailable: 1}, "
          "status: {expectedPods: 3, currentHealthy: 2, disruptionsAllowed: 0}"), IDEAL, EVICTIONS, "" },
};

static const struct scenario scale_downs[] = {
    { "an unready pod goes first, whatever its cost",
      OLD_NODE("n", "") OLD_SET("2") READY("p", "n", COST("-9")) CRASHING("q", "n") SCALED("1"), IDEAL, "SELECT name FROM pods WHERE ended_s", "q" },
    { "the cost comes before crowding",
      OLD_NODE("n", "") OLD_NODE("m", "") OLD_SET("3") READY("p", "m", COST("-1")) READY("q", "n", "") READY("r", "n", "") SCALED("2"), IDEAL,
      "SELECT name FROM pods WHERE ended_s", "p" },
    { "crowding comes before age",
      OLD_NODE("n", "") OLD_NODE("m", "") OLD_SET("3") READY("p", "n", "") READY("q", "n", COST("5")) SHOWN("r", "m", "", "True", "09:50:00", "09:00:10", "") SCALED("2"),
      IDEAL, "SELECT name FROM pods WHERE ended_s", "p" },
    { "the pod that has been ready for less time goes",
      OLD_NODE("n", "") OLD_SET("2") SHOWN("p", "n", "", "True", "09:50:00", "09:00:10", "") READY("q", "n", "") SCALED("1"), IDEAL,
      "SELECT name FROM pods WHERE ended_s", "p" },
};

static const struct scenario silent_nodes[] = {
    { "a Deployment's pod is replaced, and stays terminating", BIG OTHER_NODE TAINTED("60s", UNREACHABLE) ONE("Deployment", ""), IDEAL, LIVES,
      "n 0 - evicted; m 360 - running" },
    { "a StatefulSet's pod is replaced when the node returns", BIG OTHER_NODE TAINTED("60s", UNREACHABLE) TAINTED("900s", "") ONE("StatefulSet", ""), IDEAL,
      "SELECT round(created_s), round(ended_s) FROM pods", "0 900; 900 -" },
    { "or when the node is out of service",
      BIG OTHER_NODE TAINTED("60s", UNREACHABLE) TAINTED("500s", UNREACHABLE ", {key: node.kubernetes.io/out-of-service, effect: NoExecute}") ONE("StatefulSet", ""),
      IDEAL, LIVES, "n 0 500 evicted; m 500 - running" },
    { "or at once, without a grace period", BIG OTHER_NODE TAINTED("60s", UNREACHABLE) ONE("StatefulSet", ", terminationGracePeriodSeconds: 0"), IDEAL, LIVES,
      "n 0 360 evicted; m 360 - running" },
    { "a short outage only makes the pod unready", BIG TAINTED("60s", UNREACHABLE) TAINTED("100s", "") ONE("Deployment", ""), IDEAL,
      "SELECT round(time_s), ready FROM replicas WHERE time_s > 1", "60 0; 100 1" },
    { "a pod's end is reported when the node returns", BIG TAINTED("60s", UNREACHABLE) TAINTED("100s", "") POD("p", "1", LASTS("70s"), ""), IDEAL, LIVES,
      "n 0 100 succeeded" },
    { "a pod starts when the node returns", BIG TAINTED("10s", UNREACHABLE) TAINTED("100s", "") POD("p", "1", WITH("podsim/start-delay: 20s"), ""), IDEAL, DELAYS,
      "120 120 -" },
    { "a pod that is never evicted is lost all the same",
      BIG TAINTED("60s", UNREACHABLE) POD("p", "1", "", ", tolerations: [{operator: Exists}]"), IDEAL,
      "SELECT value FROM summary WHERE metric IN ('pods.unserved', 'pods.on_lost_nodes')", "1; 1" },
};
/* clang-format on */

int main(void)
{
    return RUN_TABLE(delays, check_scenario) + RUN_TABLE(budgets, check_scenario) +
           RUN_TABLE(scale_downs, check_scenario) + RUN_TABLE(silent_nodes, check_scenario);
}
