/* The DefaultEvictor plugin, eviction limits and PodDisruptionBudgets. */
#include "tests/unit/policy/descheduler/clusters.h"

/* clang-format off */
#define MIXED \
    THREE ON("n-0", "plain", "1", LABELS("app: a"), "") ON("n-0", "local", "1", "", EMPTY_DIR) \
    ON("n-0", "critical", "1", "", CRITICAL) POD("bare", "1", "", ", nodeName: n-0") \
    POD("daemon", "1", OWNED_BY("DaemonSet", "d"), ", nodeName: n-0") \
    ON("n-1", "claim", "1", "", \
       ", priority: 5, volumes: [{name: v, persistentVolumeClaim: {claimName: c}}]")
#define SERVICE(count) THREE WORKLOAD("Deployment", "", "replicas: " count ", " TEMPLATE("1", "", ""))

static const struct scenario scenarios[] = {
    { .name = "the default protections",
      .input = MIXED,
      .policy = EVERYONE("", ""),
      .sql = WHO_WENT,
      .expected = "claim; plain" },
    { .name = "the default protections are recorded as refusals",
      .input = MIXED,
      .policy = EVERYONE("", ""),
      .sql = REFUSED,
      .expected = "local storage 1; no owner 1; priority 1" },
    { .name = "the older flags change the protections",
      .input = MIXED,
      .policy = EVERYONE("", "evictLocalStoragePods: true, evictDaemonSetPods: true, ignorePvcPods: true"),
      .sql = WHO_WENT,
      .expected = "daemon; local; plain" },
    { .name = "podProtections changes the protections",
      .input = MIXED,
      .policy = EVERYONE("",
                         "podProtections: {defaultDisabled: [SystemCriticalPods], "
                         "extraEnabled: [PodsWithPVC]}"),
      .sql = WHO_WENT,
      .expected = "critical; plain" },
    { .name = "a priority threshold",
      .input = MIXED,
      .policy = EVERYONE("", "priorityThreshold: {value: 5}"),
      .sql = WHO_WENT,
      .expected = "plain" },
    { .name = "a priority threshold named by its PriorityClass",
      .input = MIXED OBJ("PriorityClass", "five", "", ", value: 5"),
      .policy = EVERYONE("", "priorityThreshold: {name: five}"),
      .sql = WHO_WENT,
      .expected = "plain" },
    { .name = "a label selector",
      .input = MIXED,
      .policy = EVERYONE("", "labelSelector: {matchLabels: {app: a}}"),
      .sql = WHO_WENT,
      .expected = "plain" },
    { .name = "pods without a PDB",
      .input = MIXED PDB("b", "minAvailable: 0"),
      .policy = EVERYONE("", "ignorePodsWithoutPDB: true"),
      .sql = WHO_WENT,
      .expected = "plain" },
    { .name = "namespaces by label",
      .input = THREE ON("n-0", "a", "1", "", "") ON("n-0", "b", "1", ", namespace: lab", ""),
      .policy = EVERYONE("", "namespaceLabelSelector: {matchLabels: {kubernetes.io/metadata.name: lab}}"),
      .sql = WHO_WENT,
      .expected = "b" },
    { .name = "the evict annotation",
      .input = THREE POD("bare", "1", WITH("descheduler.alpha.kubernetes.io/evict: ''"), ", nodeName: n-0"),
      .policy = EVERYONE("", ""),
      .sql = "SELECT next_pod_id, recovery_s, (SELECT value FROM summary "
             "WHERE metric = 'disruption.unrecovered') FROM replacements",
      .expected = "- - 1" },
    { .name = "prefer-no-eviction, when mandatory",
      .input = THREE
               ON("n-0", "a", "1", WITH("descheduler.alpha.kubernetes.io/prefer-no-eviction: 'true'"), ""),
      .policy = EVERYONE("", "noEvictionPolicy: Mandatory"),
      .sql = EVICTIONS_AND_REFUSED,
      .expected = "evicted 0; prefer-no-eviction 1" },
    { .name = "minReplicas",
      .input = SERVICE("2"),
      .policy = EVERYONE("", "minReplicas: 3"),
      .sql = EVICTIONS_AND_REFUSED,
      .expected = "evicted 0; minReplicas 2" },
    { .name = "a pod is evicted once it reaches minPodAge",
      .input = ON_TAINTED("NoSchedule"),
      .policy = EVERY("10s")
                DESCHEDULER("", "minPodAge: 45s", "deschedule", "RemovePodsViolatingNodeTaints", ""),
      .sql = "SELECT time_s FROM evictions",
      .expected = "50" },
    { .name = "nodeFit needs another node",
      .input = GOLD SILVER("1") ON("gold", "big", "2", "", "") SMALL_POD,
      .policy = EVERYONE("", "nodeFit: true"),
      .sql = WHO_WENT,
      .expected = "a" },
    { .name = "nodeFit needs a free pod slot",
      .input = GOLD SIZED("full", "9", "1Gi", "1", "", "") POD("bare", "0", "", ", nodeName: full") SMALL_POD,
      .policy = EVERYONE("", "nodeFit: true"),
      .sql = WHO_WENT,
      .expected = "" },
    { .name = "the total limit",
      .input = SERVICE("6"),
      .policy = EVERYONE("maxNoOfPodsToEvictTotal: 4, ", ""),
      .sql = EVICTIONS,
      .expected = "4" },
    { .name = "the limit for a node",
      .input = SERVICE("6"),
      .policy = EVERYONE("maxNoOfPodsToEvictPerNode: 1, ", ""),
      .sql = EVICTED_FROM,
      .expected = "n-0 1; n-1 1; n-2 1" },
    { .name = "the limit for a namespace",
      .input = SERVICE("6") ON("n-0", "b", "1", ", namespace: lab", ""),
      .policy = EVERYONE("maxNoOfPodsToEvictPerNamespace: 2, ", ""),
      .sql = EVICTIONS,
      .expected = "3" },
    { .name = "a PDB's refusals do not use up a limit",
      .input = SERVICE("6") PDB("b", "maxUnavailable: 2") ON("n-0", "b", "1", AT("1s"), ""),
      .policy = EVERYONE("maxNoOfPodsToEvictTotal: 3, ", ""),
      .sql = EVICTIONS_AND_REFUSED,
      .expected = "evicted 3; disruption budget 4" },
    { .name = "two PDBs refuse outright",
      .input = SERVICE("1") PDB("b", "minAvailable: 0") PDB("c", "minAvailable: 0"),
      .policy = EVERYONE("", ""),
      .sql = REFUSED,
      .expected = "several disruption budgets 1" },
    { .name = "gracePeriodSeconds",
      .input = SERVICE("1"),
      .policy = SETTINGS("pods.stopDelay: 20s, pods.startDelay: 500ms")
                EVERYONE("gracePeriodSeconds: 5, ", ""),
      .sql = "SELECT ended_s, round(recovery_s, 1) FROM replacements JOIN pods USING (pod_id)",
      .expected = "6 0.5" },
    { .name = "an eviction breaks a gang",
      .input = THREE
               OBJ("Job", "j", WITH("podsim/gang-minimum: '3'"),
                   ", spec: {parallelism: 3, completions: 3, " TEMPLATE("1", LASTS("1m"), "") "}"),
      .policy = EVERYONE("maxNoOfPodsToEvictTotal: 2, ", ""),
      .sql = "SELECT sum(broke_gang), (SELECT value FROM summary WHERE metric = 'disruption.broken_gangs') "
             "FROM replacements",
      .expected = "1 1" },
};

static const struct policy_mistake mistakes[] = {
    { .name = "podProtections cannot be combined with the older flags",
      .policy = EVERYONE("", "ignorePvcPods: true, podProtections: {extraEnabled: [PodsWithPVC]}"),
      .message = "cannot be combined with the older" },
};
/* clang-format on */

int main(void)
{
    int failures = RUN_TABLE(scenarios, check_scenario);
    failures += RUN_TABLE(mistakes, check_policy_mistake);
    return failures != 0;
}
