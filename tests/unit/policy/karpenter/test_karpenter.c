/* Karpenter's provisioning and disruption, one rule a row.  A node is ready 50 s after its launch. */
#include "tests/support/karpenter_scenario.h"

#define TYPES                                                                                                \
    "instance_type,capacity_type,zone,price,cpu,memory,pods\n"                                               \
    "small,on-demand,a,1,2,8Gi,20\nsmall,on-demand,b,1.1,2,8Gi,20\nsmall,spot,a,0.4,2,8Gi,20\n"              \
    "medium,on-demand,a,2,4,16Gi,20\nmedium,on-demand,b,2.1,4,16Gi,20\nmedium,spot,a,0.8,4,16Gi,20\n"        \
    "large,on-demand,a,4,8,32Gi,20\nlarge,on-demand,b,4.1,8,32Gi,20\nlarge,spot,a,1.6,8,32Gi,20\n"

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are string literals */
#define CAPACITY(type) "{key: karpenter.sh/capacity-type, operator: In, values: [" type "]}"
#define ON_DEMAND "requirements: [" CAPACITY("on-demand") "]"
#define REQUIRING(requirement) "requirements: [" CAPACITY("on-demand") ", " requirement "]"
#define POOL(more) NODE_POOL("p", ON_DEMAND, more)
#define DISRUPTION(fields) ", disruption: {" fields "}"
#define AT_ONCE DISRUPTION("budgets: [{nodes: 100%}]")
#define FROZEN DISRUPTION("consolidateAfter: Never")
#define OWNED(name, type, cpu, capacity, meta) NODE(name, cpu, LABELS("karpenter.sh/nodepool: p, kubernetes.io/hostname: " name \
    ", node.kubernetes.io/instance-type: " type ", karpenter.sh/capacity-type: " capacity ", topology.kubernetes.io/zone: a") meta, "")
#define LARGE(name) OWNED(name, "large", "8", "on-demand", "")
#define APP(replicas, cpu, meta, more) WORKLOAD("Deployment", "", "replicas: " replicas ", " TEMPLATE(cpu, meta, more))
#define SPREAD(key, when) ", topologySpreadConstraints: [{maxSkew: 1, topologyKey: " key ", whenUnsatisfiable: " when \
    ", labelSelector: {matchLabels: {app: a}}}]"
#define TERM(key) "{topologyKey: " key ", labelSelector: {matchLabels: {app: a}}}"
#define APART(key) ", affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [" TERM(key) "]}}"
#define PREFERS_ZONE(zone) ", affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, " \
    "preference: {matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [" zone "]}]}}]}}"
#define ON_PORT_80 "containers: [{name: c, ports: [{hostPort: 80}]}]"
#define PROTECTED WITH("karpenter.sh/do-not-disrupt: 'true'")
#define NO_EVICTIONS OBJ("PodDisruptionBudget", "b", "", ", spec: {maxUnavailable: 0, selector: {matchLabels: {app: a}}}")
#define UNTIL_AN_HOUR POD("late", "1m", AT("1h"), ", schedulingGates: [{name: g}]")
#define ZONE "topology.kubernetes.io/zone"
#define HOST "kubernetes.io/hostname"

#define LAUNCHED "SELECT pool, instance_type, price_per_hour FROM nodes WHERE name LIKE '%-new-%' ORDER BY 1, 3"
#define FATES "SELECT instance_type, coalesce(removed_for, 'stays') FROM nodes ORDER BY added_s, 2, 1"
#define WHY "SELECT DISTINCT reason FROM obstacles WHERE actor = 'karpenter' ORDER BY goal LIMIT 1"

/* NOLINTEND(bugprone-macro-parentheses) */

static const struct scenario scenarios[] = {
    { "the cheapest type that holds a batch", POOL("") APP("3", "1", "", ""), "", LAUNCHED, "p medium 2" },
    { "a pod waits for the batch and the boot", POOL("") POD("x", "1", "", ""), "",
      "SELECT round(pending_s) FROM pods", "51" },
    { "spot, where the pool allows it", NODE_POOL("p", "", "") POD("x", "1", "", ""), "", LAUNCHED, "p small 0.4" },
    { "a joined NodePool replaces the input's", NODE_POOL("p", "", "") POD("x", "1", "", ""), POOL(""),
      LAUNCHED, "p small 1" },
    { "weight comes before price", NODE_POOL("cheap", "", "") POOL(", weight: 5") POD("x", "1", "", ""), "",
      LAUNCHED, "p small 1" },
    { "a full pool gives way to the next", NODE_POOL("q", "", FROZEN) POOL(", weight: 5, limits: {cpu: 4}" FROZEN)
      APP("2", "3", "", ""), "", LAUNCHED, "p medium 2; q medium 0.8" },
    { "a limit is named", POOL(", limits: {cpu: 2}") POD("x", "3", "", ""), "", WHY,
      "a node for the pod would pass the limits of the NodePool p" },
    { "a limit on nodes", POOL(", limits: {nodes: 2}") APP("3", "7", "", ""), "", LAUNCHED, "p large 4; p large 4" },
    { "too large a pod", POOL("") POD("x", "9", "", ""), "", WHY,
      "the pod is larger than any instance type that a NodePool allows for it" },
    { "a taint", NODE_POOL("p", "taints: [{key: t, effect: NoSchedule}]", "") POD("x", "1", "", ""), "", WHY,
      "no NodePool has nodes that the pod selects and tolerates" },
    { "a startup taint goes", NODE_POOL("p", "startupTaints: [{key: t, effect: NoSchedule}]", "") POD("x", "1", "", ""),
      "", "SELECT node FROM pods", "p-new-1" },
    { "a label of the pool's own", NODE_POOL("p", REQUIRING("{key: team, operator: Exists}"), "")
      POD("x", "1", "", ", nodeSelector: {team: red}"), "", "SELECT node FROM pods", "p-new-1" },
    { "minValues splits a batch", NODE_POOL("p", REQUIRING("{key: node.kubernetes.io/instance-type, operator: Exists, "
      "minValues: 2}"), FROZEN) APP("2", "3", "", ""), "", LAUNCHED, "p medium 2; p medium 2" },
    { "DaemonSet overhead", POOL("") WORKLOAD("DaemonSet", "", TEMPLATE("1", "", "")) POD("x", "1500m", "", ""), "",
      LAUNCHED, "p medium 2" },
    { "a DaemonSet's host port", POOL("") WORKLOAD("DaemonSet", "", "template: {metadata: {labels: {app: a}}, spec: {" ON_PORT_80 "}}")
      OBJ("Pod", "x", "", ", spec: {" ON_PORT_80 "}"), "", WHY, "a DaemonSet would take the pod's host port on any new node" },
    { "launches that never help are stopped", POOL(FROZEN) WORKLOAD("DaemonSet", "", TEMPLATE("1m", "", ", priority: 9, tolerations: [{operator: Exists}]"))
      POD("x", "1", "", APART(HOST)), "", "SELECT count(*), (" WHY ") FROM nodes",
      "20 the scheduler placed the pod on none of the nodes that were launched for it" },
    { "spread over zones", POOL("") APP("2", "100m", "", SPREAD(ZONE, "DoNotSchedule")), "", LAUNCHED,
      "p small 1; p small 1.1" },
    { "anti-affinity by host", POOL("") APP("2", "100m", "", APART(HOST)), "", LAUNCHED, "p small 1; p small 1" },
    { "anti-affinity runs out of zones", POOL("") APP("3", "100m", "", APART(ZONE)), "",
      "SELECT count(node), (" WHY ") FROM pods", "2 the pod's spread or affinity rules out every node that a NodePool could launch" },
    { "a preference is met", POOL("") POD("x", "1", "", PREFERS_ZONE("b")), "", LAUNCHED, "p small 1.1" },
    { "a preference is given up", POOL("") POD("x", "1", "", PREFERS_ZONE("c")), "", LAUNCHED, "p small 1" },
    { "preferences are ignored", POOL("") POD("x", "1", "", PREFERS_ZONE("b")),
      SETTINGS("karpenter.ignorePreferences: true"), LAUNCHED, "p small 1" },
    { "a volume's zone", POOL("") OBJ("PersistentVolume", "v", "", ", spec: {nodeAffinity: {required: {nodeSelectorTerms: "
      "[{matchExpressions: [{key: " ZONE ", operator: In, values: [b]}]}]}}}")
      OBJ("PersistentVolumeClaim", "c", "", ", spec: {volumeName: v}")
      POD("x", "1", "", ", volumes: [{name: v, persistentVolumeClaim: {claimName: c}}]"), "", LAUNCHED, "p small 1.1" },

    { "an empty node goes after consolidateAfter, validation and the drain", POOL(DISRUPTION("consolidateAfter: 5m"))
      LARGE("n") POD("x", "7", LASTS("100s"), ""), "", "SELECT removed_for, removed_s BETWEEN 420 AND 431 FROM nodes", "Empty 1" },
    { "a cheaper node replaces one", POOL("") LARGE("n") APP("1", "1", "", ""), "", FATES,
      "large Underutilized; small stays" },
    { "the replacement is ready before the drain", POOL("") LARGE("n") APP("1", "1", "", ""), "",
      "SELECT max(pending_s) < 1 FROM pods", "1" },
    { "one node replaces several", POOL(AT_ONCE) LARGE("m") LARGE("n") APP("2", "1500m", "", ""), "", FATES,
      "large Underutilized; large Underutilized; medium stays" },
    { "WhenEmpty", POOL(DISRUPTION("consolidationPolicy: WhenEmpty")) LARGE("n") APP("1", "1", "", ""), "", WHY,
      "the node has pods, and its NodePool's consolidationPolicy is WhenEmpty" },
    { "no spot for spot", NODE_POOL("p", "", "") OWNED("n", "large", "8", "spot", "") APP("1", "1", "", ""), "", FATES,
      "large stays" },
    { "spot for spot needs 15 types", NODE_POOL("p", "", "") OWNED("n", "large", "8", "spot", "") APP("1", "1", "", ""),
      SETTINGS("karpenter.spotToSpotConsolidation: true"), WHY, "fewer than 15 cheaper spot types would hold its pods" },
    { "do-not-disrupt on a pod", POOL("") LARGE("n") APP("1", "1", PROTECTED, ""), "", WHY,
      "a pod on the node is annotated karpenter.sh/do-not-disrupt" },
    { "do-not-disrupt for a time", POOL("") LARGE("n") APP("1", "1", WITH("karpenter.sh/do-not-disrupt: 10m"), ""), "",
      "SELECT round(removed_s / 60) FROM nodes WHERE name = 'n'", "11" },
    { "do-not-disrupt on a node", POOL("") OWNED("n", "large", "8", "on-demand", PROTECTED) APP("1", "1", "", ""), "", WHY,
      "the node is annotated karpenter.sh/do-not-disrupt" },
    { "a PodDisruptionBudget", POOL("") LARGE("n") APP("1", "1", "", "") NO_EVICTIONS, "", WHY,
      "a pod on the node is protected by a PodDisruptionBudget" },
    { "a budget of none", POOL(DISRUPTION("budgets: [{nodes: 0}]")) LARGE("n") APP("1", "1", "", ""), "", WHY,
      "the budgets of the NodePool p allow no more disruptions" },
    { "a budget for another reason", POOL(DISRUPTION("budgets: [{nodes: 0, reasons: [Empty]}]")) LARGE("n")
      APP("1", "1", "", ""), "", FATES, "large Underutilized; small stays" },
    { "a budget with a schedule", POOL(DISRUPTION("budgets: [{nodes: 0, schedule: '0 0 * * *', duration: 2h}]")) LARGE("n")
      APP("1", "1", "", ""), "", "SELECT round(removed_s / 3600, 1) FROM nodes WHERE name = 'n'", "2" },
    { "validation sees a new pod", POOL("") LARGE("n") POD("x", "7", AT("10s"), ""), "", FATES, "large stays" },
    { "drift from a requirement", NODE_POOL("p", REQUIRING("{key: " ZONE ", operator: In, values: [b]}"), FROZEN) LARGE("n")
      APP("1", "7", "", ""), "", FATES, "large Drifted; large stays" },
    { "expiry", NODE_POOL("p", ON_DEMAND ", expireAfter: 40m", FROZEN) LARGE("n") APP("1", "1", "", "") UNTIL_AN_HOUR, "",
      FATES, "large Expired; small stays" },
    { "expiry waits for a protected pod", NODE_POOL("p", ON_DEMAND ", expireAfter: 40m", "") LARGE("n")
      APP("1", "1", PROTECTED, "") UNTIL_AN_HOUR, "", FATES, "large stays" },
    { "terminationGracePeriod ends that wait", NODE_POOL("p", ON_DEMAND ", expireAfter: 40m, terminationGracePeriod: 10m", "")
      LARGE("n") APP("1", "1", PROTECTED, "") UNTIL_AN_HOUR, "",
      "SELECT removed_for, round(removed_s / 60) FROM nodes WHERE name = 'n'", "Expired 50" },
    { "endless expiry is stopped", NODE_POOL("p", "expireAfter: 52s", "") APP("1", "1", "", ""), "",
      "SELECT count(*) FROM notes WHERE text LIKE '%without end%'", "1" },
    { "an interruption overrides a PodDisruptionBudget", NODE_POOL("p", ON_DEMAND, FROZEN) OWNED("n", "large", "8", "spot", "")
      APP("1", "1", "", "") NO_EVICTIONS UNTIL_AN_HOUR, NODE_POOL("p", "", FROZEN) SETTINGS("karpenter.spotInterruptionRate: 10"),
      "SELECT removed_for, (SELECT count(*) > 0 FROM evictions WHERE node = 'n') FROM nodes WHERE name = 'n'", "Interrupted 1" },
    { "a pool that only its nodes name", LARGE("n") APP("2", "7", "", ""), "", LAUNCHED, "p large 4" },
};

static const struct policy_mistake mistakes[] = {
    { "no NodePool", KARPENTER_POLICY, "Karpenter has no NodePool" },
    { "one name twice", POOL("") POOL(""), "two NodePools are named p" },
    { "a schedule alone", POOL(DISRUPTION("budgets: [{nodes: 1, schedule: '@daily'}]")), "both a schedule and a duration" },
    { "an unknown reason", POOL(DISRUPTION("budgets: [{nodes: 1, reasons: [Idle]}]")), "the reason \"Idle\"" },
    { "a bad duration", POOL(DISRUPTION("consolidateAfter: soon")), "consolidateAfter" },
    { "a bound that is no number", NODE_POOL("p", REQUIRING("{key: k, operator: Gte, values: [x]}"), ""), "one whole number" },
};
/* clang-format on */

static void check_with_types(void **state)
{
    const struct scenario *scenario = *state;
    struct text text = { 0 };
    text_format(&text, KARPENTER_POLICY "%s", scenario->policy);
    struct trace *trace = trace_with_types(scenario->input, TYPES);
    struct policy *policy = policy_of(text_string(&text), trace);
    struct run *run = run_both_paths(policy, trace, 1, NEVER);
    char *rows = query_run(run, scenario->sql);
    assert_string_equal(rows, scenario->expected);
    free(rows);
    run_destroy(run);
    policy_destroy(policy);
    trace_destroy(trace);
    text_release(&text);
}

int main(void)
{
    return (RUN_TABLE(scenarios, check_with_types) + RUN_TABLE(mistakes, check_policy_mistake)) != 0;
}
