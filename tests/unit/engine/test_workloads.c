/* Workloads under their controllers, and what happens to them when nodes are drained or lost. */
#include "tests/support/scenario.h"

/* clang-format off */
#define BIG NODE("n", "100", "", "")
#define SLOW_START SETTINGS("pods.startDelay: 10s")
#define POD_LIFETIMES "SELECT round(created_s), round(ended_s), outcome FROM pods"
#define WAVES "SELECT round(created_s), count(*) FROM pods GROUP BY 1"
#define OUTCOMES "SELECT outcome, count(*) FROM pods GROUP BY 1"
#define JOB(meta, spec, template_meta) \
    OBJ("Job", "a", meta, ", spec: {" spec TEMPLATE("1", template_meta, "") "}")
#define THE_JOB "SELECT size, round(placed_s), round(finished_s), outcome FROM jobs"
#define REVISED(kind, time, spec, cpu) WORKLOAD(kind, AT(time), spec TEMPLATE(cpu, "", ""))
#define DRAINED(name, time) NODE(name, "9", WITH("podsim/drain: " time), "")
#define PDB(limit) \
    OBJ("PodDisruptionBudget", "a", "", ", spec: {" limit ", selector: {matchLabels: {app: a}}}")

static const struct scenario jobs[] = {
    { .name = "slow start",
      .input = BIG JOB("", "parallelism: 10, ", ""),
      .policy = SETTINGS("api.latency: 1s"),
      .sql = WAVES,
      .expected = "1 1; 2 2; 3 4; 4 3" },
    { .name = "the rate limit paces creation",
      .input = NODE("n", "999", WITH("podsim/count: 3"), "") JOB("", "parallelism: 230, ", ""),
      .sql = "SELECT round(max(created_s)) FROM pods",
      .expected = "10" },
    { .name = "the next pod follows a finish by a second",
      .input = BIG JOB("", "parallelism: 2, completions: 5, ", LASTS("10s")),
      .sql = WAVES,
      .expected = "0 2; 11 2; 22 1" },
    { .name = "a Job's row in the results",
      .input = BIG JOB(AT("5s"), "parallelism: 2, completions: 3, ", LASTS("10s")),
      .sql = THE_JOB,
      .expected = "3 16 26 succeeded" },
    { .name = "an evicted pod backs off, and needs all its time again",
      .input = DRAINED("m", "8s") NODE("n", "9", AT("1s"), "") JOB("", "", LASTS("10s")),
      .sql = POD_LIFETIMES,
      .expected = "0 8 evicted; 18 28 succeeded" },
    { .name = "a disruption that podFailurePolicy ignores still backs off",
      .input = DRAINED("m", "8s") NODE("n", "9", AT("1s"), "")
               JOB("",
                   "backoffLimit: 0, podFailurePolicy: {rules: [{action: Ignore, "
                   "onPodConditions: [{type: DisruptionTarget}]}]}, ",
                   LASTS("10s")),
      .sql = POD_LIFETIMES,
      .expected = "0 8 evicted; 18 28 succeeded" },
    { .name = "back-off doubles up to the limit",
      .input = BIG
               OBJ("Job", "a", "",
                   ", spec: {backoffLimit: 2, " TEMPLATE("1", "", ", activeDeadlineSeconds: 1") "}"),
      .sql = POD_LIFETIMES,
      .expected = "0 1 failed; 11 12 failed; 32 33 failed" },
    { .name = "a Job fails at its deadline",
      .input = NODE("n", "1", "", "")
               JOB("", "parallelism: 2, completions: 2, activeDeadlineSeconds: 15, ", LASTS("10s")),
      .sql = THE_JOB,
      .expected = "2 10 15 failed" },
    { .name = "suspension",
      .input = BIG JOB("", "suspend: true, ", LASTS("10s")) JOB(AT("30s"), "", LASTS("10s")),
      .sql = THE_JOB,
      .expected = "1 30 40 succeeded" },
    { .name = "a Job that cannot fit is unfinished",
      .input = NODE("n", "500m", "", "") JOB("", "", LASTS("10s")),
      .sql = THE_JOB,
      .expected = "1 - - unfinished" },
    { .name = "a Job that is given again is another Job",
      .input = BIG JOB("", "", LASTS("5s")) JOB(AT("20s"), "", LASTS("5s")),
      .sql = THE_JOB,
      .expected = "1 0 5 succeeded; 1 20 25 succeeded" },
    { .name = "deleting a Job deletes its pods",
      .input = BIG JOB(WITH("podsim/until: 4s"), "", LASTS("10s")),
      .sql = POD_LIFETIMES,
      .expected = "0 4 deleted" },
};

static const struct scenario deployments[] = {
    { .name = "a rollout keeps its limits",
      .input = BIG REVISED("Deployment", "0s", "replicas: 4, ", "1")
               REVISED("Deployment", "1m", "replicas: 4, ", "2"),
      .policy = SLOW_START,
      .sql = "SELECT min(running), max((SELECT count(*) FROM pods WHERE created_s <= time_s "
             "AND coalesce(ended_s, 99) > time_s)) FROM throughput WHERE time_s > 20",
      .expected = "3 5" },
    { .name = "one at a time with minReadySeconds",
      .input = BIG REVISED("Deployment", "0s", "replicas: 3, ", "1")
               REVISED("Deployment", "1m", "replicas: 3, minReadySeconds: 5, ", "2"),
      .policy = SLOW_START,
      .sql = WAVES,
      .expected = "0 3; 60 1; 75 1; 90 1" },
    { .name = "a rollout that cannot fit stalls",
      .input = NODE("n", "8", "", "") REVISED("Deployment", "0s", "replicas: 4, ", "1")
               REVISED("Deployment", "1m", "replicas: 4, ", "9"),
      .sql = OUTCOMES,
      .expected = "deleted 1; pending 2; running 3" },
    { .name = "a rollback ends the stall",
      .input = NODE("n", "8", "", "") REVISED("Deployment", "0s", "replicas: 4, ", "1")
               REVISED("Deployment", "1m", "replicas: 4, ", "9")
               REVISED("Deployment", "2m", "replicas: 4, ", "1"),
      .sql = OUTCOMES,
      .expected = "deleted 3; running 4" },
    { .name = "Recreate waits for the old to go",
      .input = BIG REVISED("Deployment", "0s", "replicas: 2, ", "1")
               REVISED("Deployment", "1m", "replicas: 2, strategy: {type: Recreate}, ", "2"),
      .policy = SETTINGS("pods.stopDelay: 7s"),
      .sql = WAVES,
      .expected = "0 2; 67 2" },
    { .name = "a paused Deployment scales, but does not roll out",
      .input = BIG REVISED("Deployment", "0s", "replicas: 2, ", "1")
               REVISED("Deployment", "1m", "replicas: 3, paused: true, ", "200"),
      .sql = OUTCOMES,
      .expected = "running 3" },
    { .name = "scaling down takes the unplaced first",
      .input = NODE("n", "2", "", "") REVISED("ReplicaSet", "0s", "replicas: 4, ", "1")
               REVISED("ReplicaSet", "1m", "replicas: 2, ", "1"),
      .sql = "SELECT count(*), count(node) FROM pods WHERE outcome = 'deleted'",
      .expected = "2 0" },
    { .name = "a recreated Job gives its pods new names",
      .input = BIG WORKLOAD("Job", WITH("podsim/until: 5s"), TEMPLATE("1", "", ""))
               WORKLOAD("Job", AT("10s"), TEMPLATE("1", "", "")),
      .sql = "SELECT count(*), count(DISTINCT name) FROM pods",
      .expected = "2 2" },
    { .name = "pods that finish do not keep a run going",
      .input = BIG WORKLOAD("Deployment", "", TEMPLATE("1", LASTS("10s"), "")) POD("p", "1", AT("25s"), ""),
      .sql = "SELECT count(*), (SELECT count(*) FROM notes) FROM pods WHERE owner = 'a'",
      .expected = "3 1" },
};

#define CLAIMS "volumeClaimTemplates: [{metadata: {name: data}}], "

static const struct scenario sets[] = {
    { .name = "a StatefulSet starts in order",
      .input = BIG REVISED("StatefulSet", "0s", "replicas: 3, ", "1"),
      .policy = SLOW_START,
      .sql = "SELECT name, round(created_s) FROM pods",
      .expected = "a-0 0; a-1 10; a-2 20" },
    { .name = "a Parallel StatefulSet starts its pods together",
      .input = BIG REVISED("StatefulSet", "0s", "replicas: 3, podManagementPolicy: Parallel, ", "1"),
      .policy = SLOW_START,
      .sql = WAVES,
      .expected = "0 3" },
    { .name = "a StatefulSet updates from the highest ordinal down to its partition",
      .input = BIG REVISED("StatefulSet", "0s", "replicas: 3, ", "1")
               REVISED("StatefulSet", "1m", "replicas: 3, updateStrategy: {rollingUpdate: {partition: 1}}, ",
                       "2"),
      .policy = SLOW_START,
      .sql = "SELECT name, round(created_s) FROM pods WHERE created_s > 50",
      .expected = "a-2 60; a-1 70" },
    { .name = "a PersistentVolumeClaim keeps its first pod's zone",
      .input = NODE("m", "9", IN_ZONE("a") WITH("podsim/until: 10s"), "")
               NODE("n", "9", IN_ZONE("b") AT("5s"), "") NODE("o", "9", IN_ZONE("a") AT("1m"), "")
               REVISED("StatefulSet", "0s", CLAIMS, "1"),
      .sql = "SELECT node, round(scheduled_s) FROM pods",
      .expected = "m 0; o 60" },
    { .name = "a volume's own affinity",
      .input = NODE("m", "99", IN_ZONE("a"), "") NODE("n", "1", IN_ZONE("b"), "")
               REVISED("StatefulSet", "0s", CLAIMS, "1")
               OBJ("PersistentVolumeClaim", "data-a-0", "", ", spec: {volumeName: v}")
               OBJ("PersistentVolume", "v", "",
                   ", spec: {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: "
                   "[{key: topology.kubernetes.io/zone, operator: In, values: [b]}]}]}}}"),
      .sql = "SELECT node FROM pods",
      .expected = "n" },
    { .name = "a DaemonSet follows nodes, and outlasts a drain",
      .input = DRAINED("m", "5s") NODE("n", "9", WITH("podsim/at: 10s, podsim/until: 20s"), "")
               NODE("o", "9", "", ", spec: {taints: [{key: k, effect: NoSchedule}]}")
               REVISED("DaemonSet", "0s", "", "1"),
      .sql = "SELECT node, round(created_s), outcome FROM pods",
      .expected = "m 0 running; n 10 deleted" },
    { .name = "a DaemonSet updates one node at a time",
      .input = NODE("n", "9", WITH("podsim/count: 3"), "") REVISED("DaemonSet", "0s", "", "1")
               REVISED("DaemonSet", "1m", "", "2"),
      .policy = SLOW_START,
      .sql = WAVES,
      .expected = "0 3; 60 1; 70 1; 80 1" },
    { .name = "a DaemonSet with maxSurge updates with no gap",
      .input = NODE("n", "9", WITH("podsim/count: 2"), "") REVISED("DaemonSet", "0s", "", "1")
               REVISED("DaemonSet", "1m",
                       "updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}, ", "2"),
      .policy = SLOW_START,
      .sql = "SELECT round(ended_s) FROM pods WHERE ended_s",
      .expected = "70; 80" },
};

#define OF_A_SET ", ownerReferences: [{kind: ReplicaSet, name: s}]"
#define EVICTIONS "SELECT round(time_s), cause FROM evictions"

static const struct scenario nodes[] = {
    { .name = "a lost node",
      .input = NODE("n", "9", WITH("podsim/until: 5s"), "") POD("p", "1", "", ""),
      .sql = EVICTIONS,
      .expected = "5 node-lost" },
    { .name = "a drain waits for its PDB",
      .input = DRAINED("m", "20s") NODE("n", "9", AT("15s"), "")
               REVISED("Deployment", "0s", "replicas: 2, ", "1") PDB("maxUnavailable: 1"),
      .policy = SLOW_START,
      .sql = EVICTIONS,
      .expected = "20 drain; 35 drain" },
    { .name = "a late PDB counts the pods that exist, and follows a new scale before any new pod does",
      .input = BIG REVISED("Deployment", "0s", "replicas: 2, ", "1") REVISED("Deployment", "20s", "replicas: 3, ", "1")
               OBJ("PodDisruptionBudget", "a", AT("15s"), ", spec: {maxUnavailable: 1, selector: {matchLabels: {app: a}}}"),
      .policy = SETTINGS("api.latency: 1s"),
      .sql = "SELECT time_s, value FROM changes WHERE change = 'allowance' AND time_s < 22",
      .expected = "15 1; 20 0" },
    { .name = "a stuck drain does not keep a run going",
      .input = DRAINED("m", "20s") REVISED("Deployment", "0s", "replicas: 2, ", "1") PDB("minAvailable: 2"),
      .sql = "SELECT end_s, (SELECT count(*) FROM evictions) FROM runs",
      .expected = "20 0" },
    { .name = "an unreachable node is tolerated for five minutes",
      .input = NODE("n", "9", "", "")
               NODE("n", "9", AT("10s"),
                    ", spec: {taints: [{key: node.kubernetes.io/unreachable, effect: NoExecute}]}")
               POD("p", "1", "", ""),
      .sql = EVICTIONS,
      .expected = "310 node-lost" },
    { .name = "a pod that is evicted wherever it lands stops being replaced",
      .input = NODE("n", "9", "", ", spec: {taints: [{key: k, effect: NoExecute}]}")
               WORKLOAD("ReplicaSet", "",
                        TEMPLATE("1", "",
                                 ", tolerations: [{key: k, operator: Exists, tolerationSeconds: 1}]")),
      .sql = "SELECT count(*) FROM evictions",
      .expected = "101" },
    { .name = "a drain evicts pods whose bindings were delayed by the rate limit",
      .input = NODE("n", "99", WITH("podsim/drain: 2s"), "") POD("p", "1", WITH("podsim/count: 9"), ""),
      .policy = SETTINGS("scheduler: {qps: 1, burst: 1}"),
      .sql = OUTCOMES,
      .expected = "evicted 9" },
    { .name = "a copy of an evicted pod keeps its lifted gate",
      .input = DRAINED("m", "20s") NODE("n", "9", AT("15s"), "")
               POD("p", "1", OF_A_SET, ", schedulingGates: [{name: g}]") POD("p", "1", OF_A_SET AT("9s"), ""),
      .sql = OUTCOMES,
      .expected = "evicted 1; running 1" },
    { .name = "a copy that is on its way is deleted with the rest",
      .input = DRAINED("m", "20s") NODE("n", "9", AT("15s"), "")
               POD("p", "1", OF_A_SET WITH("podsim/count: 9, podsim/until: 22s"), ""),
      .policy = SETTINGS("controllers: {qps: 1, burst: 1}"),
      .sql = "SELECT count(*) FROM pods WHERE ended_s IS NULL",
      .expected = "0" },
    { .name = "a pod that is given again replaces the first",
      .input = BIG POD("p", "1", LASTS("5s"), "")
               POD("p", "1", WITH("podsim/at: 9s, podsim/duration: 5s"), ""),
      .sql = POD_LIFETIMES,
      .expected = "0 5 succeeded; 9 14 succeeded" },
    { .name = "a later pod replaces the first, whatever the order of the documents",
      .input = BIG POD("p", "1", AT("9s"), "") POD("p", "1", WITH("podsim/until: 9s"), ""),
      .sql = POD_LIFETIMES,
      .expected = "0 9 deleted; 9 - running" },
    { .name = "the podsim/until of a node's later version wins",
      .input = NODE("n", "9", WITH("podsim/until: 9s"), "")
               NODE("n", "9", WITH("podsim/at: 5s, podsim/until: 50s"), "") POD("p", "1", "", ""),
      .sql = EVICTIONS,
      .expected = "50 node-lost" },
    { .name = "a pod that is already on a node stays there",
      .input = NODE("m", "99", "", "") NODE("n", "1", "", "") POD("p", "1", "", ", nodeName: n"),
      .sql = "SELECT node, in_place, pending_s FROM pods",
      .expected = "n 1 0" },
};
/* clang-format on */

int main(void)
{
    int failures = RUN_TABLE(jobs, check_scenario);
    failures += RUN_TABLE(deployments, check_scenario);
    failures += RUN_TABLE(sets, check_scenario);
    failures += RUN_TABLE(nodes, check_scenario);
    return failures != 0;
}
