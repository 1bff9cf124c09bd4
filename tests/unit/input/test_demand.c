/* Building history from audit events, and separating the demand from the recorded scheduler's decisions. */
#include "tests/support/audit_scenario.h"

/* clang-format off */
#define OLD(name, spec, status) \
    OBJ("Pod", name, ", creationTimestamp: '2025-06-01T00:00:00Z'", \
        ", spec: {" CPU("1") spec "}, status: {" status "}")
#define SUSPEND(time, value) \
    EVENT(time, "admin", "patch", "resource: jobs, apiGroup: batch, name: a", "200", \
          ", responseObject: {kind: Job, metadata: {name: a}, spec: {suspend: " value ", " \
          TEMPLATE("1", "", "") "}}")
#define SET(time, verb, more) \
    EVENT(time, "admin", verb, "resource: statefulsets, apiGroup: apps, name: a", "200", more)
#define SET_BODY \
    ", responseObject: {kind: StatefulSet, metadata: {name: a}, spec: {" TEMPLATE("1", "", "") "}}"
#define POD_TIMES "SELECT name, round(created_s), round(scheduled_s), round(ended_s), outcome FROM pods"

static const struct scenario history[] = {
    { .name = "a pod from creation to end",
      .input = START CREATE("01", "p", "") RUN("05", "p", "n") PHASE("15", "p", "Succeeded"),
      .policy = RECORDED,
      .sql = POD_TIMES,
      .expected = "p 1 5 15 succeeded" },
    { .name = "lines in any order",
      .input = PHASE("15", "p", "Succeeded") RUN("05", "p", "n") CREATE("01", "p", "") START
               CREATE("01", "p", ""),
      .policy = RECORDED,
      .sql = POD_TIMES,
      .expected = "p 1 5 15 succeeded" },
    { .name = "a binding stamped before its creation",
      .input = START BIND("01", "p", "n") CREATE("01.002", "p", ""),
      .policy = RECORDED,
      .sql = "SELECT count(*), pending_s FROM pods",
      .expected = "1 0" },
    { .name = "failures, dry runs, exec and other groups change nothing",
      .input = START CREATE("01", "p", "")
               EVENT("02", "admin", "create", A_POD("q"), "403", BODY("q", "", "", ""))
               EVENT("03", "admin", "create", A_POD("r"), "201",
                     BODY("r", "", "", "") ", requestURI: '/pods?dryRun=All'")
               EVENT("04", "admin", "delete", A_POD("p"), "200", ", requestObject: {dryRun: [All]}")
               EVENT("05", "admin", "create", A_POD("s") ", subresource: exec", "200", "")
               EVENT("06", "admin", "create", A_POD("t") ", apiGroup: metrics.k8s.io", "201",
                     BODY("t", "", "", "")),
      .policy = RECORDED,
      .sql = POD_TIMES,
      .expected = "p 1 - - pending" },
    { .name = "a reused name is a new pod",
      .input = START CREATE("01", "p", ", uid: x") DELETE("02", "admin", "p") CREATE("03", "p", ", uid: y")
               BIND("04", "p", "n"),
      .policy = RECORDED,
      .sql = POD_TIMES,
      .expected = "p 1 - 2 deleted; p 3 4 - running" },
    { .name = "a pod with a finalizer stays until the finalizer is removed",
      .input = START CREATE("01", "p", "") RUN("02", "p", "n")
               EVENT("05", "admin", "delete", A_POD("p"), "200",
                     BODY("p", ", finalizers: [f], deletionTimestamp: " STAMP("05"), ", nodeName: n", ""))
               EVENT("20", "admin", "patch", A_POD("p"), "200",
                     BODY("p", ", deletionTimestamp: " STAMP("05"), ", nodeName: n", "")),
      .policy = RECORDED,
      .sql = POD_TIMES,
      .expected = "p 1 2 20 deleted" },
    { .name = "evicting a pod that finished long ago does nothing",
      .input = START OLD("p", ", nodeName: n", "phase: Succeeded") EVICT("20", "admin", "p")
               CREATE("01", "q", ""),
      .policy = RECORDED,
      .sql = POD_TIMES,
      .expected = "q 1 - - pending" },
    { .name = "a pod that the garbage collector fails counts as lost with its node",
      .input = START CREATE("01", "p", "") RUN("02", "p", "n")
               EVENT("40", "gc", "patch", A_POD("p") ", subresource: status", "200",
                     ", requestObject: {status: {phase: Failed, conditions: [{type: DisruptionTarget, "
                     "status: 'True', reason: DeletionByPodGC}]}}"),
      .policy = RECORDED,
      .sql = "SELECT time_s, cause FROM evictions",
      .expected = "40 node-lost" },
    { .name = "a deletion by selector",
      .input = START CREATE("01", "p", "")
               EVENT("05", "admin", "deletecollection", "resource: pods", "200",
                     ", responseObject: {kind: PodList, items: [{metadata: {name: p}, spec: {" CPU("1")
                     "}}]}"),
      .policy = RECORDED,
      .sql = POD_TIMES,
      .expected = "p 1 - 5 deleted" },
    { .name = "a failed attempt does not add to the size of a Job that is not in the input",
      .input = START CREATE("01", "p", OF_JOB) RUN("02", "p", "n") PHASE("03", "p", "Failed")
               CREATE("13", "q", OF_JOB) RUN("14", "q", "n") PHASE("15", "q", "Succeeded"),
      .policy = RECORDED,
      .sql = "SELECT size, outcome FROM jobs",
      .expected = "1 succeeded" },
    { .name = "a long wait while a node has room is blamed on a stale cache",
      .input = START CREATE("01", "p", "") END,
      .policy = RECORDED,
      .sql = "SELECT cause FROM blocks",
      .expected = "stale cache" },
    { .name = "the wait is not blamed on a stale cache if older pods may be missing",
      .input = START CREATE("01", "p", "") PHASE("02", "older", "Running") END,
      .policy = RECORDED,
      .sql = "SELECT cause FROM blocks",
      .expected = "unobserved" },
    { .name = "the recorded policy needs no nodes",
      .input = CREATE("01", "p", "") BIND("03", "p", "n"),
      .policy = RECORDED,
      .sql = "SELECT pending_s, node FROM pods",
      .expected = "2 n" },
};

static const struct scenario demand[] = {
    { .name = "run time is measured, and the wait is not kept",
      .input = START CREATE("01", "p", "") RUN("20", "p", "n") PHASE("30", "p", "Failed"),
      .sql = POD_TIMES,
      .expected = "p 1 1 11 failed" },
    { .name = "a user's deletion happens at its recorded time",
      .input = START CREATE("01", "p", "") RUN("20", "p", "n") DELETE("30", "admin", "p"),
      .sql = POD_TIMES,
      .expected = "p 1 1 30 deleted" },
    { .name = "a recorded preemption is not replayed",
      .input = START CREATE("01", "p", "") RUN("02", "p", "n") DELETE("30", "kube-scheduler", "p"),
      .sql = POD_TIMES,
      .expected = "p 1 1 - running" },
    { .name = "an evicted pod and its replacement are one task",
      .input = START JOB("01", "") CREATE("02", "p", OF_JOB) RUN("03", "p", "n")
               EVICT("05", "descheduler", "p") CREATE("15", "q", OF_JOB) RUN("16", "q", "n")
               PHASE("36", "q", "Succeeded"),
      .sql = POD_TIMES,
      .expected = "p 2 2 22 succeeded" },
    { .name = "they are also one task if their owner is not in the input",
      .input = START CREATE("02", "p", OWNER("apps/v1", "ReplicaSet")) RUN("03", "p", "n")
               EVICT("05", "descheduler", "p") CREATE("06", "q", OWNER("apps/v1", "ReplicaSet")),
      .sql = POD_TIMES,
      .expected = "p 2 2 - running" },
    { .name = "a sibling is not a replacement",
      .input = START CREATE("02", "p", OWNER("apps/v1", "ReplicaSet"))
               CREATE("02.5", "q", OWNER("apps/v1", "ReplicaSet")) EVICT("03", "descheduler", "p")
               CREATE("40", "r", OWNER("apps/v1", "ReplicaSet")),
      .sql = "SELECT name FROM pods",
      .expected = "p; q" },
    { .name = "a suspended Job's pod and its replacement are one task",
      .input = START JOB("01", "") CREATE("02", "p", OF_JOB) RUN("03", "p", "n") SUSPEND("05", "true")
               DELETE("06", "kube-controller-manager", "p") SUSPEND("10", "false") CREATE("11", "q", OF_JOB)
               RUN("12", "q", "n") PHASE("32", "q", "Succeeded"),
      .sql = "SELECT round(finished_s), outcome FROM jobs",
      .expected = "30 succeeded" },
    { .name = "a Job that is deleted while it backs off is deleted",
      .input = START JOB("01", "") CREATE("02", "p", OF_JOB) RUN("03", "p", "n")
               DELETE("09", "kube-scheduler", "p")
               EVENT("15", "admin", "delete", "resource: jobs, apiGroup: batch, name: a", "200", ""),
      .sql = POD_TIMES,
      .expected = "p 2 2 15 deleted" },
    { .name = "a pod arrives even if its owner has no replicas",
      .input = START
               SET("01", "create",
                   ", responseObject: {kind: StatefulSet, metadata: {name: a}, spec: {replicas: 0, "
                   TEMPLATE("1", "", "") "}}")
               CREATE("05", "a-0", OWNER("apps/v1", "StatefulSet")),
      .sql = POD_TIMES,
      .expected = "a-0 5 5 - running" },
    { .name = "a node that is not Ready and has no taint gives a warning",
      .input = OBJ("Node", "n", "", ", status: {conditions: [{type: Ready, status: 'False'}]}")
               OBJ("Node", "up", "", ", status: {conditions: [{type: Ready, status: 'True'}]}")
               OBJ("Node", "tainted", "",
                   ", spec: {taints: [{key: node.kubernetes.io/unreachable, effect: NoSchedule}]}, "
                   "status: {conditions: [{type: Ready, status: Unknown}]}")
               POD("p", "1", "", ""),
      .sql = "SELECT count, example FROM notes WHERE text LIKE '%not Ready%'",
      .expected = "1 n" },
    { .name = "a selector that does not match its template gives a warning",
      .input = NODE("n", "1", "", "")
               OBJ("Deployment", "a", "",
                   ", spec: {selector: {matchLabels: {app: b}}, " TEMPLATE("1", "", "") "}"),
      .sql = "SELECT count, example FROM notes WHERE text LIKE '%selectors do not match%'",
      .expected = "1 a" },
    { .name = "a selector with a bare number matches",
      .input = NODE("n", "1", "", "")
               OBJ("Deployment", "a", "",
                   ", spec: {selector: {matchLabels: {v: 1}}, template: {metadata: {labels: {v: 1}}, spec: {"
                   CPU("1") "}}}"),
      .sql = "SELECT count(*) FROM notes WHERE kind = 'warning'",
      .expected = "0" },
    { .name = "a StatefulSet that is created again adopts its orphaned pods",
      .input = START SET("01", "create", SET_BODY) CREATE("02", "a-0", OWNER("apps/v1", "StatefulSet"))
               SET("10", "delete", ", requestObject: {propagationPolicy: Orphan}")
               SET("20", "create", SET_BODY),
      .sql = POD_TIMES,
      .expected = "a-0 1 1 - running" },
    { .name = "a Job's next pod is created when the previous pod finishes",
      .input = START JOB("01", "completions: 2, ") CREATE("02", "p", OF_JOB) RUN("30", "p", "n")
               PHASE("35", "p", "Succeeded") CREATE("36", "q", OF_JOB) RUN("37", "q", "n")
               PHASE("40", "q", "Succeeded"),
      .sql = POD_TIMES,
      .expected = "p 2 2 7 succeeded; q 8 8 11 succeeded" },
    { .name = "the deletion of a finished Job does not stop a slower replay of it",
      .input = START JOB("01", "") CREATE("02", "p", OF_JOB) RUN("03", "p", "n") PHASE("13", "p", "Succeeded")
               EVENT("14", "kube-controller-manager", "delete", "resource: jobs, apiGroup: batch, name: a",
                     "200", ""),
      .policy = SETTINGS("pods.startDelay: 30s"),
      .sql = POD_TIMES,
      .expected = "p 2 2 42 succeeded" },
    { .name = "an operator's workers need their run time",
      .input = START CREATE("01", "p", OWNER("ray.io/v1", "RayCluster")) RUN("20", "p", "n")
               DELETE("30", "admin", "p"),
      .sql = POD_TIMES,
      .expected = "p 1 1 11 deleted" },
    { .name = "a drain evicts the pods that the replay placed on the node",
      .input = START CREATE("01", "p", "") RUN("02", "p", "n") CREATE("03", "q", "")
               LOGGED_NODE("10", "patch", "n", "unschedulable: true") EVICT("11", "admin", "p"),
      .sql = "SELECT round(time_s), name, cause FROM evictions",
      .expected = "11 p drain; 11 q drain" },
    { .name = "a cordon alone evicts nothing",
      .input = START CREATE("01", "p", "") RUN("02", "p", "n") CREATE("03", "q", "")
               LOGGED_NODE("10", "patch", "n", "unschedulable: true") DELETE("11", "admin", "p"),
      .sql = "SELECT count(*) FROM evictions",
      .expected = "0" },
    { .name = "a missing run time comes from the Job's other pods, and counts as a guess",
      .input = START JOB("01", "parallelism: 2, completions: 2, ") CREATE("02", "p", OF_JOB)
               CREATE("02", "q", OF_JOB) RUN("03", "p", "n") PHASE("13", "p", "Succeeded") END,
      .sql = "SELECT round(ended_s), (SELECT sum(count) FROM notes WHERE kind = 'guess') FROM pods "
             "WHERE name = 'q'",
      .expected = "12 1" },
    { .name = "a pod older than the log starts on its node",
      .input = START LOGGED_NODE("00", "create", "m", "") END
               OBJ("Pod", "old", ", creationTimestamp: '2025-06-01T00:00:00Z'",
                   ", spec: {" CPU("1") ", nodeName: m}, status: {phase: Running}"),
      .sql = "SELECT created_s, pending_s, node, in_place FROM pods",
      .expected = "0 0 m 1" },
    { .name = "a pod in both a snapshot and the log counts once",
      .input = START CREATE("01", "p", ", uid: x") RUN("02", "p", "n") END
               NODE("n", "50", ", creationTimestamp: " STAMP("00"), "")
               OBJ("Pod", "p", ", uid: x, creationTimestamp: " STAMP("01"),
                   ", spec: {" CPU("1") ", nodeName: n}"),
      .sql = "SELECT count(*), in_place, (SELECT round(value) FROM summary WHERE metric = 'utilisation.cpu') "
             "FROM pods",
      .expected = "1 0 49" },
    { .name = "a scenario starts from a snapshot",
      .input = NODE("n", "2", ", creationTimestamp: " STAMP("00"), "")
               POD("new", "1", WITH("podsim/count: 2"), "")
               OBJ("Pod", "old", ", creationTimestamp: " STAMP("30"),
                   ", spec: {" CPU("1") ", nodeName: n}, status: {phase: Running}"),
      .sql = "SELECT name, outcome FROM pods ORDER BY name",
      .expected = "new-0 running; new-1 pending; old running" },
};
/* clang-format on */

int main(void)
{
    int failures = RUN_TABLE(history, check_scenario);
    failures += RUN_TABLE(demand, check_scenario);
    return failures != 0;
}
