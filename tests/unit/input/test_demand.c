/* Audit events into history, and the line between demand and what the recorded scheduler did. */
#include "tests/support/audit_scenario.h"

/* clang-format off */
#define OLD(name, spec, status) OBJ("Pod", name, ", creationTimestamp: '2025-06-01T00:00:00Z'", ", spec: {" CPU("1") spec "}, status: {" status "}")
#define SUSPEND(time, value) EVENT(time, "admin", "patch", "resource: jobs, apiGroup: batch, name: a", "200", ", responseObject: {kind: Job, metadata: {name: a}, spec: {suspend: " value ", " TEMPLATE("1", "", "") "}}")
#define SET(time, verb, more) EVENT(time, "admin", verb, "resource: statefulsets, apiGroup: apps, name: a", "200", more)
#define SET_BODY ", responseObject: {kind: StatefulSet, metadata: {name: a}, spec: {" TEMPLATE("1", "", "") "}}"
#define LIVES "SELECT name, round(created_s), round(scheduled_s), round(ended_s), outcome FROM pods"

static const struct scenario history[] = {
    { "a life", START CREATE("01", "p", "") RUN("05", "p", "n") PHASE("15", "p", "Succeeded"), RECORDED, LIVES, "p 1 5 15 succeeded" },
    { "lines in any order", PHASE("15", "p", "Succeeded") RUN("05", "p", "n") CREATE("01", "p", "") START CREATE("01", "p", ""), RECORDED, LIVES, "p 1 5 15 succeeded" },
    { "a binding stamped before its creation", START BIND("01", "p", "n") CREATE("01.002", "p", ""), RECORDED, "SELECT count(*), pending_s FROM pods", "1 0" },
    { "failures, dry runs, exec and other groups change nothing", START CREATE("01", "p", "")
      EVENT("02", "admin", "create", A_POD("q"), "403", BODY("q", "", "", ""))
      EVENT("03", "admin", "create", A_POD("r"), "201", BODY("r", "", "", "") ", requestURI: '/pods?dryRun=All'")
      EVENT("04", "admin", "delete", A_POD("p"), "200", ", requestObject: {dryRun: [All]}")
      EVENT("05", "admin", "create", A_POD("s") ", subresource: exec", "200", "")
      EVENT("06", "admin", "create", A_POD("t") ", apiGroup: metrics.k8s.io", "201", BODY("t", "", "", "")), RECORDED, LIVES, "p 1 - - pending" },
    { "a name comes back", START CREATE("01", "p", ", uid: x") DELETE("02", "admin", "p") CREATE("03", "p", ", uid: y") BIND("04", "p", "n"), RECORDED, LIVES, "p 1 - 2 deleted; p 3 4 - running" },
    { "a finalizer holds the room", START CREATE("01", "p", "") RUN("02", "p", "n")
      EVENT("05", "admin", "delete", A_POD("p"), "200", BODY("p", ", finalizers: [f], deletionTimestamp: " STAMP("05"), ", nodeName: n", ""))
      EVENT("20", "admin", "patch", A_POD("p"), "200", BODY("p", ", deletionTimestamp: " STAMP("05"), ", nodeName: n", "")), RECORDED, LIVES, "p 1 2 20 deleted" },
    { "evicting a pod that finished long ago does nothing", START OLD("p", ", nodeName: n", "phase: Succeeded") EVICT("20", "admin", "p") CREATE("01", "q", ""), RECORDED, LIVES, "q 1 - - pending" },
    { "the pod collector's Failed is a lost node", START CREATE("01", "p", "") RUN("02", "p", "n")
      EVENT("40", "gc", "patch", A_POD("p") ", subresource: status", "200", ", requestObject: {status: {phase: Failed, conditions: [{type: DisruptionTarget, status: 'True', reason: DeletionByPodGC}]}}"),
      RECORDED, "SELECT time_s, cause FROM evictions", "40 node-lost" },
    { "a deletion by selector", START CREATE("01", "p", "") EVENT("05", "admin", "deletecollection", "resource: pods", "200", ", responseObject: {kind: PodList, items: [{metadata: {name: p}, spec: {" CPU("1") "}}]}"), RECORDED, LIVES, "p 1 - 5 deleted" },
    { "a failed attempt does not enlarge a Job that has no body", START CREATE("01", "p", OF_JOB) RUN("02", "p", "n") PHASE("03", "p", "Failed") CREATE("13", "q", OF_JOB) RUN("14", "q", "n") PHASE("15", "q", "Succeeded"),
      RECORDED, "SELECT size, outcome FROM jobs", "1 succeeded" },
    { "a long wait beside room is a stale cache", START CREATE("01", "p", "") END, RECORDED, "SELECT cause FROM blocks", "stale cache" },
    { "unless older pods may be missing", START CREATE("01", "p", "") PHASE("02", "older", "Running") END, RECORDED, "SELECT cause FROM blocks", "unobserved" },
    { "recorded needs no nodes", CREATE("01", "p", "") BIND("03", "p", "n"), RECORDED, "SELECT pending_s, node FROM pods", "2 n" },
};

static const struct scenario demand[] = {
    { "run time is measured, and the wait is not kept", START CREATE("01", "p", "") RUN("20", "p", "n") PHASE("30", "p", "Failed"), NULL, LIVES, "p 1 1 11 failed" },
    { "a user's deletion keeps its instant", START CREATE("01", "p", "") RUN("20", "p", "n") DELETE("30", "admin", "p"), NULL, LIVES, "p 1 1 30 deleted" },
    { "a preemption is an outcome", START CREATE("01", "p", "") RUN("02", "p", "n") DELETE("30", "kube-scheduler", "p"), NULL, LIVES, "p 1 1 - running" },
    { "victim and replacement are one demand", START JOB("01", "") CREATE("02", "p", OF_JOB) RUN("03", "p", "n") EVICT("05", "descheduler", "p") CREATE("15", "q", OF_JOB) RUN("16", "q", "n") PHASE("36", "q", "Succeeded"),
      NULL, LIVES, "p 2 2 22 succeeded" },
    { "also without the owner's body", START CREATE("02", "p", OWNER("apps/v1", "ReplicaSet")) RUN("03", "p", "n") EVICT("05", "descheduler", "p") CREATE("06", "q", OWNER("apps/v1", "ReplicaSet")), NULL, LIVES, "p 2 2 - running" },
    { "a sibling is not a replacement", START CREATE("02", "p", OWNER("apps/v1", "ReplicaSet")) CREATE("02.5", "q", OWNER("apps/v1", "ReplicaSet")) EVICT("03", "descheduler", "p") CREATE("40", "r", OWNER("apps/v1", "ReplicaSet")),
      NULL, "SELECT name FROM pods", "p; q" },
    { "a suspended pod and its successor are one demand", START JOB("01", "") CREATE("02", "p", OF_JOB) RUN("03", "p", "n") SUSPEND("05", "true") DELETE("06", "kube-controller-manager", "p") SUSPEND("10", "false")
      CREATE("11", "q", OF_JOB) RUN("12", "q", "n") PHASE("32", "q", "Succeeded"), NULL, "SELECT round(finished_s), outcome FROM jobs", "30 succeeded" },
    { "a Job that is deleted while it backs off is deleted", START JOB("01", "") CREATE("02", "p", OF_JOB) RUN("03", "p", "n") DELETE("09", "kube-scheduler", "p")
      EVENT("15", "admin", "delete", "resource: jobs, apiGroup: batch, name: a", "200", ""), NULL, LIVES, "p 2 2 15 deleted" },
    { "pods that only name an owner still arrive", START SET("01", "create", ", responseObject: {kind: StatefulSet, metadata: {name: a}, spec: {replicas: 0, " TEMPLATE("1", "", "") "}}")
      CREATE("05", "a-0", OWNER("apps/v1", "StatefulSet")), NULL, LIVES, "a-0 5 5 - running" },
    { "a node that is not Ready needs its taint", OBJ("Node", "n", "", ", status: {conditions: [{type: Ready, status: 'False'}]}") OBJ("Node", "up", "", ", status: {conditions: [{type: Ready, status: 'True'}]}")
      OBJ("Node", "tainted", "", ", spec: {taints: [{key: node.kubernetes.io/unreachable, effect: NoSchedule}]}, status: {conditions: [{type: Ready, status: Unknown}]}") POD("p", "1", "", ""),
      NULL, "SELECT count, example FROM notes WHERE text LIKE '%not Ready%'", "1 n" },
    { "a selector that misses its template", NODE("n", "1", "", "") OBJ("Deployment", "a", "", ", spec: {selector: {matchLabels: {app: b}}, " TEMPLATE("1", "", "") "}"),
      NULL, "SELECT count, example FROM notes WHERE text LIKE '%selectors do not match%'", "1 a" },
    { "a selector with a bare number matches", NODE("n", "1", "", "") OBJ("Deployment", "a", "", ", spec: {selector: {matchLabels: {v: 1}}, template: {metadata: {labels: {v: 1}}, spec: {" CPU("1") "}}}"),
      NULL, "SELECT count(*) FROM notes WHERE kind = 'warning'", "0" },
    { "a set that is made again adopts its orphans", START SET("01", "create", SET_BODY) CREATE("02", "a-0", OWNER("apps/v1", "StatefulSet")) SET("10", "delete", ", requestObject: {propagationPolicy: Orphan}") SET("20", "create", SET_BODY),
      NULL, LIVES, "a-0 1 1 - running" },
    { "a Job's later pod follows the finish", START JOB("01", "completions: 2, ") CREATE("02", "p", OF_JOB) RUN("30", "p", "n") PHASE("35", "p", "Succeeded") CREATE("36", "q", OF_JOB) RUN("37", "q", "n") PHASE("40", "q", "Succeeded"),
      NULL, LIVES, "p 2 2 7 succeeded; q 8 8 11 succeeded" },
    { "tidying a finished Job away cuts nothing short", START JOB("01", "") CREATE("02", "p", OF_JOB) RUN("03", "p", "n") PHASE("13", "p", "Succeeded")
      EVENT("14", "kube-controller-manager", "delete", "resource: jobs, apiGroup: batch, name: a", "200", ""), SETTINGS("pods.startDelay: 30s"), LIVES, "p 2 2 42 succeeded" },
    { "an operator's workers need their run time", START CREATE("01", "p", OWNER("ray.io/v1", "RayCluster")) RUN("20", "p", "n") DELETE("30", "admin", "p"), NULL, LIVES, "p 1 1 11 deleted" },
    { "a drain hits whatever the replay put there", START CREATE("01", "p", "") RUN("02", "p", "n") CREATE("03", "q", "") LOGGED_NODE("10", "patch", "n", "unschedulable: true") EVICT("11", "admin", "p"),
      NULL, "SELECT round(time_s), name, cause FROM evictions", "11 p drain; 11 q drain" },
    { "a cordon alone evicts nothing", START CREATE("01", "p", "") RUN("02", "p", "n") CREATE("03", "q", "") LOGGED_NODE("10", "patch", "n", "unschedulable: true") DELETE("11", "admin", "p"), NULL, "SELECT count(*) FROM evictions", "0" },
    { "siblings give a missing run time, and that is counted", START JOB("01", "parallelism: 2, completions: 2, ") CREATE("02", "p", OF_JOB) CREATE("02", "q", OF_JOB) RUN("03", "p", "n") PHASE("13", "p", "Succeeded") END,
      NULL, "SELECT round(ended_s), (SELECT sum(count) FROM notes WHERE kind = 'guess') FROM pods WHERE name = 'q'", "12 1" },
    { "a pod older than the log starts on its node", START LOGGED_NODE("00", "create", "m", "") END
      OBJ("Pod", "old", ", creationTimestamp: '2025-06-01T00:00:00Z'", ", spec: {" CPU("1") ", nodeName: m}, status: {phase: Running}"), NULL, "SELECT created_s, pending_s, node, in_place FROM pods", "0 0 m 1" },
    { "an inventory does not double what the log shows", START CREATE("01", "p", ", uid: x") RUN("02", "p", "n") END NODE("n", "50", ", creationTimestamp: " STAMP("00"), "")
      OBJ("Pod", "p", ", uid: x, creationTimestamp: " STAMP("01"), ", spec: {" CPU("1") ", nodeName: n}"), NULL, "SELECT count(*), in_place, (SELECT round(value) FROM summary WHERE metric = 'utilisation.cpu') FROM pods", "1 0 49" },
    { "a scenario starts from a snapshot", NODE("n", "2", ", creationTimestamp: " STAMP("00"), "") POD("new", "1", WITH("podsim/count: 2"), "")
      OBJ("Pod", "old", ", creationTimestamp: " STAMP("30"), ", spec: {" CPU("1") ", nodeName: n}, status: {phase: Running}"), NULL, "SELECT name, outcome FROM pods ORDER BY name", "new-0 running; new-1 pending; old running" },
};
/* clang-format on */

int main(void)
{
    return RUN_TABLE(history, check_scenario) | RUN_TABLE(demand, check_scenario);
}
