/* ResourceQuotas and LimitRanges, the retries of refused creations, and ExtendedResourceToleration. */
#include "tests/support/scenario.h"

/* clang-format off */
#define BIG NODE("n", "64", "", "")
#define IDEAL POLICY("settings: {ties.byName: true, api.latency: 0s, scheduler.cycle: 1us, controllers.qps: 1000000}")
#define QUOTA(meta, hard, more) OBJ("ResourceQuota", "q", meta, ", spec: {hard: {" hard "}" more "}")
#define SIZED(name, resources, more) OBJ("Pod", name, "", ", spec: {containers: [{name: c, resources: {" resources "}}]" more "}")
#define DEPLOYMENT(meta, replicas) WORKLOAD("Deployment", meta, "replicas: " replicas ", " TEMPLATE("1", "", ""))
#define JOB(name, meta, pods, time) OBJ("Job", name, meta, ", spec: {parallelism: " pods ", completions: " pods ", " TEMPLATE("1", LASTS(time), "") "}")
#define NAMES "SELECT name FROM pods"
#define CAUSES "SELECT cause, detail, round(seconds), pods FROM cause_totals WHERE seconds >= 0.5"
#define RANGE(limit) OBJ("LimitRange", "r", "", ", spec: {limits: [{" limit "}]}")
#define REFUSED "SELECT name FROM job_periods WHERE cause = 'limit range'"

#define GPU_NODE(meta) OBJ("Node", "g", meta, ", spec: {taints: [{key: a.io/gpu, effect: NoSchedule}]}, status: {allocatable: {cpu: 8, pods: 9, a.io/gpu: 4}}")
#define GPU_POD SIZED("p", "limits: {a.io/gpu: 1}", "")
#define TOLERATES ", tolerations: [{key: a.io/gpu, operator: Exists, effect: NoSchedule}]"
#define ADMITTED(more) OBJ("Pod", "old", ", creationTimestamp: '2026-01-01T00:00:00Z'", \
    ", spec: {nodeName: g, priority: 0, containers: [{name: c, resources: {limits: {a.io/gpu: 1}}}]" more "}")
#define PLACED "SELECT node FROM pods WHERE name = 'p'"

static const struct scenario limits[] = {
    { "requests", BIG QUOTA("", "requests.cpu: 3", "") POD("a", "2", "", "") POD("b", "2", "", "") POD("c", "1", "", ""), IDEAL, NAMES, "a; c" },
    { "limits, with an init container's peak", BIG QUOTA("", "limits.memory: 4Gi", "")
      SIZED("a", "limits: {memory: 1Gi}", ", initContainers: [{name: i, resources: {limits: {memory: 3Gi}}}]") SIZED("b", "limits: {memory: 2Gi}", "")
      SIZED("c", "limits: {memory: 1Gi}", ""), IDEAL, NAMES, "a; c" },
    { "a container must state what the quota limits", BIG QUOTA("", "limits.cpu: 9", "") POD("a", "1", "", "") SIZED("b", "limits: {cpu: 1}", ""), IDEAL, NAMES, "b" },
    { "a LimitRange supplies it", BIG QUOTA("", "limits.cpu: 3", "") RANGE("type: Container, default: {cpu: 2}") POD("a", "1", "", "") POD("b", "1", "", ""),
      IDEAL, NAMES, "a" },
    { "an extended resource need not be stated", BIG QUOTA("", "requests.a.io/gpu: 0", "") POD("a", "1", "", "") GPU_POD, IDEAL, NAMES, "a" },
    { "another namespace", BIG QUOTA(", namespace: x", "pods: 0", "") POD("a", "1", "", ""), IDEAL, NAMES, "a" },
    { "Pending pods count", BIG QUOTA("", "pods: 1", "") POD("a", "99", "", "") POD("b", "1", "", ""), IDEAL, NAMES, "a" },
    { "BestEffort", BIG QUOTA("", "pods: 0", ", scopes: [BestEffort]") POD("a", "1", "", "") SIZED("b", "", ""), IDEAL, NAMES, "a" },
    { "NotTerminating", BIG QUOTA("", "pods: 0", ", scopes: [NotTerminating]") POD("a", "1", "", "") POD("b", "1", "", ", activeDeadlineSeconds: 5"), IDEAL, NAMES, "b" },
    { "PriorityClass NotIn also covers pods without a class",
      BIG QUOTA("", "pods: 0", ", scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: NotIn, values: [system-node-critical]}]}")
      POD("a", "1", "", "") POD("b", "1", "", ", priorityClassName: system-node-critical"), IDEAL, NAMES, "b" },
    { "CrossNamespacePodAffinity", BIG QUOTA("", "pods: 0", ", scopes: [CrossNamespacePodAffinity]") POD("a", "1", "", "")
      POD("b", "1", "", ", affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: k, namespaces: [x]}]}}"), IDEAL, NAMES, "a" },
    { "a snapshot's Pending pod has been admitted",
      BIG QUOTA("", "pods: 0", "") POD("a", "1", ", creationTimestamp: '2026-01-01T00:00:00Z'", ""), IDEAL, "SELECT node FROM pods", "n" },
    { "a LimitRange's max", BIG RANGE("type: Container, max: {cpu: 4}") SIZED("a", "limits: {cpu: 6}", "") POD("b", "1", "", ""), IDEAL, REFUSED, "a" },
    { "its min for a pod", BIG RANGE("type: Pod, min: {cpu: 2}") POD("a", "1", "", "") POD("b", "2", "", ""), IDEAL, REFUSED, "a" },
    { "its ratio", BIG RANGE("type: Container, maxLimitRequestRatio: {cpu: 2}") SIZED("a", "requests: {cpu: 1}, limits: {cpu: 3}", "")
      SIZED("b", "requests: {cpu: 1}, limits: {cpu: 2}", ""), IDEAL, REFUSED, "a" },
};

static const struct scenario retries[] = {
    { "a Job retries after 1, 2, 4 and so on seconds, and freed quota does not wake it",
      BIG QUOTA("", "pods: 1", "") JOB("a", "", "1", "20s") JOB("b", AT("2s"), "1", "1s"), IDEAL,
      "SELECT round(created_s), round(held_s) FROM pods WHERE job = 'b'", "33 31" },
    { "that time has the quota as its cause", BIG QUOTA("", "pods: 1", "") JOB("a", "", "1", "20s") JOB("b", AT("2s"), "1", "1s"), IDEAL, CAUSES,
      "resource quota default/q 31 1" },
    { "the delay stops growing at a minute", BIG QUOTA("", "pods: 1", "") JOB("a", "", "1", "1000s") JOB("b", AT("2s"), "1", "1s"), IDEAL,
      "SELECT round(created_s) FROM pods WHERE job = 'b'", "1025" },
    { "a raised quota waits for the next retry too", BIG QUOTA("", "pods: 0", "") QUOTA(AT("100s"), "pods: 9", "") DEPLOYMENT("", "2"), IDEAL,
      "SELECT round(created_s) FROM pods", "164; 164" },
    { "pods that are never created still count", BIG QUOTA("", "pods: 1", "") DEPLOYMENT("", "700") NODE("late", "1", AT("50s"), ""), IDEAL,
      "SELECT round(value) FROM summary WHERE metric IN ('wait.p50', 'pods.unserved', 'pods.waiting_for_good')", "50; 699; 699" },
    { "a scale-down ends their wait", BIG QUOTA("", "pods: 1", "") DEPLOYMENT("", "3") DEPLOYMENT(AT("10s"), "1") NODE("late", "1", AT("50s"), ""), IDEAL, CAUSES,
      "resource quota default/q 20 2" },
    { "a rollout without quota for its surge stalls", BIG QUOTA("", "pods: 2", "") DEPLOYMENT("", "2") WORKLOAD("Deployment", AT("10s"), "replicas: 2, " TEMPLATE("2", "", "")),
      IDEAL, "SELECT count(*), count(ended_s) FROM pods", "2 0" },
    { "a terminating pod counts until it is gone",
      BIG QUOTA("", "pods: 1", "") WORKLOAD("Deployment", WITH("podsim/until: 10s, podsim/stop-delay: 20s"), "replicas: 1, " TEMPLATE("1", "", "")) JOB("b", AT("11s"), "1", "1s"),
      IDEAL, "SELECT round(created_s) FROM pods WHERE job = 'b'", "42" },
};

static const struct scenario tolerations[] = {
    { "off by default", GPU_NODE("") GPU_POD, IDEAL, PLACED, "-" },
    { "on by the setting", GPU_NODE("") GPU_POD, SETTINGS("admission.extendedResourceToleration: true"), PLACED, "g" },
    { "on in GKE", GPU_NODE(LABELS("cloud.google.com/gke-nodepool: x")) GPU_POD, IDEAL, PLACED, "g" },
    { "off in GKE by the setting", GPU_NODE(LABELS("cloud.google.com/gke-nodepool: x")) GPU_POD, SETTINGS("admission.extendedResourceToleration: false"), PLACED, "-" },
    { "on if an admitted pod has the toleration", GPU_NODE("") ADMITTED(TOLERATES) GPU_POD, IDEAL, PLACED, "g" },
    { "off if one lacks it", GPU_NODE(LABELS("cloud.google.com/gke-nodepool: x")) ADMITTED("") GPU_POD, IDEAL, PLACED, "-" },
};
/* clang-format on */

int main(void)
{
    return RUN_TABLE(limits, check_scenario) + RUN_TABLE(retries, check_scenario) +
           RUN_TABLE(tolerations, check_scenario);
}
