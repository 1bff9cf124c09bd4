/* Workloads under their controllers, and what nodes' fates do to them. */
#include "tests/support/scenario.h"

/* clang-format off */
#define BIG NODE("n", "100", "", "")
#define SLOW_START SETTINGS("pods.startDelay: 10s")
#define LIVES "SELECT round(created_s), round(ended_s), outcome FROM pods"
#define WAVES "SELECT round(created_s), count(*) FROM pods GROUP BY 1"
#define OUTCOMES "SELECT outcome, count(*) FROM pods GROUP BY 1"
#define JOB(meta, spec, template_meta) OBJ("Job", "a", meta, ", spec: {" spec TEMPLATE("1", template_meta, "") "}")
#define THE_JOB "SELECT size, round(placed_s), round(finished_s), outcome FROM jobs"
#define REVISED(kind, time, spec, cpu) WORKLOAD(kind, AT(time), spec TEMPLATE(cpu, "", ""))
#define DRAINED(name, time) NODE(name, "9", WITH("podsim/drain: " time), "")
#define BUDGET(limit) OBJ("PodDisruptionBudget", "a", "", ", spec: {" limit ", selector: {matchLabels: {app: a}}}")

static const struct scenario jobs[] = {
    { "slow start", BIG JOB("", "parallelism: 10, ", ""), SETTINGS("api.latency: 1s"), WAVES, "1 1; 2 2; 3 4; 4 3" },
    { "the bucket paces creation", NODE("n", "999", WITH("podsim/count: 3"), "") JOB("", "parallelism: 230, ", ""), NULL, "SELECT round(max(created_s)) FROM pods", "10" },
    { "the next pod follows a finish by a second", BIG JOB("", "parallelism: 2, completions: 5, ", LASTS("10s")), NULL, WAVES, "0 2; 11 2; 22 1" },
    { "its row", BIG JOB(AT("5s"), "parallelism: 2, completions: 3, ", LASTS("10s")), NULL, THE_JOB, "3 16 26 succeeded" },
    { "an evicted pod backs off, and needs all its time again", DRAINED("m", "8s") NODE("n", "9", AT("1s"), "") JOB("", "", LASTS("10s")), NULL, LIVES, "0 8 evicted; 18 28 succeeded" },
    { "unless disruptions are ignored", DRAINED("m", "8s") NODE("n", "9", AT("1s"), "")
      JOB("", "backoffLimit: 0, podFailurePolicy: {rules: [{action: Ignore, onPodConditions: [{type: DisruptionTarget}]}]}, ", LASTS("10s")), NULL, LIVES, "0 8 evicted; 9 19 succeeded" },
    { "back-off doubles up to the limit", BIG OBJ("Job", "a", "", ", spec: {backoffLimit: 2, " TEMPLATE("1", "", ", activeDeadlineSeconds: 1") "}"), NULL, LIVES, "0 1 failed; 11 12 failed; 32 33 failed" },
    { "a deadline fails it", NODE("n", "1", "", "") JOB("", "parallelism: 2, completions: 2, activeDeadlineSeconds: 15, ", LASTS("10s")), NULL, THE_JOB, "2 10 15 failed" },
    { "suspension", BIG JOB("", "suspend: true, ", LASTS("10s")) JOB(AT("30s"), "", LASTS("10s")), NULL, THE_JOB, "1 30 40 succeeded" },
    { "one that cannot fit is unfinished", NODE("n", "500m", "", "") JOB("", "", LASTS("10s")), NULL, THE_JOB, "1 - - unfinished" },
    { "given again, it is another Job", BIG JOB("", "", LASTS("5s")) JOB(AT("20s"), "", LASTS("5s")), NULL, THE_JOB, "1 0 5 succeeded; 1 20 25 succeeded" },
    { "deleting it deletes its pods", BIG JOB(WITH("podsim/until: 4s"), "", LASTS("10s")), NULL, LIVES, "0 4 deleted" },
};

static const struct scenario deployments[] = {
    { "a rollout keeps its limits", BIG REVISED("Deployment", "0s", "replicas: 4, ", "1") REVISED("Deployment", "1m", "replicas: 4, ", "2"), SLOW_START,
      "SELECT min(running), max((SELECT count(*) FROM pods WHERE created_s <= time_s AND coalesce(ended_s, 99) > time_s)) FROM throughput WHERE time_s > 20", "3 5" },
    { "one at a time with minReadySeconds", BIG REVISED("Deployment", "0s", "replicas: 3, ", "1") REVISED("Deployment", "1m", "replicas: 3, minReadySeconds: 5, ", "2"), SLOW_START, WAVES, "0 3; 60 1; 75 1; 90 1" },
    { "a rollout that cannot fit stalls", NODE("n", "8", "", "") REVISED("Deployment", "0s", "replicas: 4, ", "1") REVISED("Deployment", "1m", "replicas: 4, ", "9"), NULL, OUTCOMES, "deleted 1; pending 2; running 3" },
    { "a rollback ends the stall", NODE("n", "8", "", "") REVISED("Deployment", "0s", "replicas: 4, ", "1") REVISED("Deployment", "1m", "replicas: 4, ", "9") REVISED("Deployment", "2m", "replicas: 4, ", "1"), NULL, OUTCOMES, "deleted 3; running 4" },
    { "Recreate waits for the old to go", BIG REVISED("Deployment", "0s", "replicas: 2, ", "1") REVISED("Deployment", "1m", "replicas: 2, strategy: {type: Recreate}, ", "2"), SETTINGS("pods.stopDelay: 7s"), WAVES, "0 2; 67 2" },
    { "a paused one only scales", BIG REVISED("Deployment", "0s", "replicas: 2, ", "1") REVISED("Deployment", "1m", "replicas: 3, paused: true, ", "200"), NULL, OUTCOMES, "running 3" },
    { "scaling down takes the unplaced first", NODE("n", "2", "", "") REVISED("ReplicaSet", "0s", "replicas: 4, ", "1") REVISED("ReplicaSet", "1m", "replicas: 2, ", "1"), NULL, "SELECT count(*), count(node) FROM pods WHERE outcome = 'deleted'", "2 0" },
    { "a Job that is made again names its pods afresh", BIG WORKLOAD("Job", WITH("podsim/until: 5s"), TEMPLATE("1", "", "")) WORKLOAD("Job", AT("10s"), TEMPLATE("1", "", "")), NULL, "SELECT count(*), count(DISTINCT name) FROM pods", "2 2" },
    { "pods that finish do not keep a run going", BIG WORKLOAD("Deployment", "", TEMPLATE("1", LASTS("10s"), "")) POD("p", "1", AT("25s"), ""), NULL, "SELECT count(*), (SELECT count(*) FROM notes) FROM pods WHERE owner = 'a'", "3 1" },
};

#define CLAIMS "volumeClaimTemplates: [{metadata: {name: data}}], "

static const struct scenario sets[] = {
    { "a StatefulSet starts in order", BIG REVISED("StatefulSet", "0s", "replicas: 3, ", "1"), SLOW_START, "SELECT name, round(created_s) FROM pods", "a-0 0; a-1 10; a-2 20" },
    { "or in parallel", BIG REVISED("StatefulSet", "0s", "replicas: 3, podManagementPolicy: Parallel, ", "1"), SLOW_START, WAVES, "0 3" },
    { "and updates from the top down to its partition", BIG REVISED("StatefulSet", "0s", "replicas: 3, ", "1") REVISED("StatefulSet", "1m", "replicas: 3, updateStrategy: {rollingUpdate: {partition: 1}}, ", "2"), SLOW_START,
      "SELECT name, round(created_s) FROM pods WHERE created_s > 50", "a-2 60; a-1 70" },
    { "a claim keeps its first pod's zone", NODE("m", "9", IN_ZONE("a") WITH("podsim/until: 10s"), "") NODE("n", "9", IN_ZONE("b") AT("5s"), "") NODE("o", "9", IN_ZONE("a") AT("1m"), "") REVISED("StatefulSet", "0s", CLAIMS, "1"), NULL,
      "SELECT node, round(scheduled_s) FROM pods", "m 0; o 60" },
    { "a volume's own affinity", NODE("m", "99", IN_ZONE("a"), "") NODE("n", "1", IN_ZONE("b"), "") REVISED("StatefulSet", "0s", CLAIMS, "1") OBJ("PersistentVolumeClaim", "data-a-0", "", ", spec: {volumeName: v}")
      OBJ("PersistentVolume", "v", "", ", spec: {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [b]}]}]}}}"), NULL, "SELECT node FROM pods", "n" },
    { "a DaemonSet follows nodes, and outlasts a drain", DRAINED("m", "5s") NODE("n", "9", WITH("podsim/at: 10s, podsim/until: 20s"), "") NODE("o", "9", "", ", spec: {taints: [{key: k, effect: NoSchedule}]}") REVISED("DaemonSet", "0s", "", "1"), NULL,
      "SELECT node, round(created_s), outcome FROM pods", "m 0 running; n 10 deleted" },
    { "and updates a node at a time", NODE("n", "9", WITH("podsim/count: 3"), "") REVISED("DaemonSet", "0s", "", "1") REVISED("DaemonSet", "1m", "", "2"), SLOW_START, WAVES, "0 3; 60 1; 70 1; 80 1" },
    { "or by surge, with no gap", NODE("n", "9", WITH("podsim/count: 2"), "") REVISED("DaemonSet", "0s", "", "1") REVISED("DaemonSet", "1m", "updateStrategy: {rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}, ", "2"), SLOW_START,
      "SELECT round(ended_s) FROM pods WHERE ended_s", "70; 80" },
};

#define OF_A_SET ", ownerReferences: [{kind: ReplicaSet, name: s}]"
#define EVICTIONS "SELECT round(time_s), cause FROM evictions"

static const struct scenario nodes[] = {
    { "a lost node", NODE("n", "9", WITH("podsim/until: 5s"), "") POD("p", "1", "", ""), NULL, EVICTIONS, "5 node-lost" },
    { "a drain waits for its budget", DRAINED("m", "20s") NODE("n", "9", AT("15s"), "") REVISED("Deployment", "0s", "replicas: 2, ", "1") BUDGET("maxUnavailable: 1"), SLOW_START, EVICTIONS, "20 drain; 35 drain" },
    { "a stuck drain does not keep a run going", DRAINED("m", "20s") REVISED("Deployment", "0s", "replicas: 2, ", "1") BUDGET("minAvailable: 2"), NULL, "SELECT end_s, (SELECT count(*) FROM evictions) FROM runs", "20 0" },
    { "an unreachable node is tolerated for five minutes", NODE("n", "9", "", "") NODE("n", "9", AT("10s"), ", spec: {taints: [{key: node.kubernetes.io/unreachable, effect: NoExecute}]}") POD("p", "1", "", ""), NULL, EVICTIONS, "310 node-lost" },
    { "a pod that is evicted wherever it lands stops being replaced", NODE("n", "9", "", ", spec: {taints: [{key: k, effect: NoExecute}]}")
      WORKLOAD("ReplicaSet", "", TEMPLATE("1", "", ", tolerations: [{key: k, operator: Exists, tolerationSeconds: 1}]")), NULL, "SELECT count(*) FROM evictions", "101" },
    { "a drain reaches bindings that were waiting for tokens", NODE("n", "99", WITH("podsim/drain: 2s"), "") POD("p", "1", WITH("podsim/count: 9"), ""), SETTINGS("scheduler: {qps: 1, burst: 1}"), OUTCOMES, "evicted 9" },
    { "a copy of an evicted pod keeps its lifted gate", DRAINED("m", "20s") NODE("n", "9", AT("15s"), "") POD("p", "1", OF_A_SET, ", schedulingGates: [{name: g}]") POD("p", "1", OF_A_SET AT("9s"), ""), NULL, OUTCOMES, "evicted 1; running 1" },
    { "a copy that is on its way is deleted with the rest", DRAINED("m", "20s") NODE("n", "9", AT("15s"), "") POD("p", "1", OF_A_SET WITH("podsim/count: 9, podsim/until: 22s"), ""),
      SETTINGS("controllers: {qps: 1, burst: 1}"), "SELECT count(*) FROM pods WHERE ended_s IS NULL", "0" },
    { "a pod that is given again replaces the first", BIG POD("p", "1", LASTS("5s"), "") POD("p", "1", WITH("podsim/at: 9s, podsim/duration: 5s"), ""), NULL, LIVES, "0 5 succeeded; 9 14 succeeded" },
    { "whatever the order of the documents", BIG POD("p", "1", AT("9s"), "") POD("p", "1", WITH("podsim/until: 9s"), ""), NULL, LIVES, "0 9 deleted; 9 - running" },
    { "and a later version's until wins", NODE("n", "9", WITH("podsim/until: 9s"), "") NODE("n", "9", WITH("podsim/at: 5s, podsim/until: 50s"), "") POD("p", "1", "", ""), NULL, EVICTIONS, "50 node-lost" },
    { "a pod found on a node stays there", NODE("m", "99", "", "") NODE("n", "1", "", "") POD("p", "1", "", ", nodeName: n"), NULL, "SELECT node, in_place, pending_s FROM pods", "n 1 0" },
};
/* clang-format on */

int main(void)
{
    return RUN_TABLE(jobs, check_scenario) | RUN_TABLE(deployments, check_scenario) |
           RUN_TABLE(sets, check_scenario) | RUN_TABLE(nodes, check_scenario);
}
