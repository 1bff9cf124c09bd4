/* test_scheduler.c - kube-scheduler's queue, preemption, profiles, tiers and faults
 *
 * Scores and messages are compared with recordings in tests/fidelity. */
#include "tests/support/scenario.h"

/* clang-format off */
#define BOUND "SELECT name, round(scheduled_s), node FROM pods ORDER BY name"
#define WHEN(name) "SELECT round(scheduled_s, 1) FROM pods WHERE name = '" name "'"
#define CAUSE(name) \
    "SELECT cause, detail, round(seconds) FROM causes WHERE name = '" name \
    "' AND seconds > 0.5 ORDER BY seen_s"
#define EVICTED "SELECT name, cause FROM evictions ORDER BY name"
#define PRIORITY(value) ", priority: " value
#define ON(node) ", nodeName: " node
#define RULE(side, key) \
    ", affinity: {" side \
    ": {requiredDuringSchedulingIgnoredDuringExecution: [{labelSelector: {matchLabels: {app: a}}, " \
    "topologyKey: " key "}]}}"
#define HOST "kubernetes.io/hostname"
#define TWO_TIERS(first) "tiers: [{name: gold, namespaces: [gold]" first "}, {name: rest}]"
/* In this release no event wakes a pod that another pod's anti-affinity keeps out. */
#define WITHOUT_HINT SETTINGS("kubernetes.version: 1.34")
#define GOLD ", namespace: gold"

static const struct scenario queue[] = {
    { .name = "a lone pod waits for one cycle and one API request",
      .input = NODE("n", "1", "", "") POD("p", "1", "", ""),
      .sql = "SELECT scheduled_s, pending_s, scheduling_s FROM pods",
      .expected = "0.005 0.005 0.005" },
    { .name = "1,000 bindings take 18 s under the request limit",
      .input = NODE("n", "999", WITH("podsim/count: 10"), "") POD("p", "1", WITH("podsim/count: 1000"), ""),
      .sql = "SELECT round(max(scheduled_s), 1), sum(request_limit_s) > sum(behind_s) FROM pods",
      .expected = "18 1" },
    { .name = "clientConnection sets the request limit",
      .input = NODE("n", "99", "", "") POD("p", "1", WITH("podsim/count: 30"), ""),
      .policy = SCHEDULER("clientConnection: {qps: 2, burst: 10}"),
      .sql = "SELECT round(max(scheduled_s), 1) FROM pods",
      .expected = "10" },
    { .name = "priority goes first",
      .input = NODE("n", "1", "", "") POD("a", "1", LASTS("5s"), "")
               POD("b", "1", LASTS("5s"), PRIORITY("1")),
      .sql = BOUND,
      .expected = "a 5 n; b 0 n" },
    { .name = "an idle scheduler shows no back-off",
      .input = NODE("n", "1", "", "") POD("a", "1", LASTS("200ms"), "") POD("b", "1", "", ""),
      .sql = WHEN("b"),
      .expected = "0.2" },
    { .name = "a missed queueing hint waits for the flush",
      .input = NODE("n", "9", "", "") POD("a", "1", LASTS("10s"), ON("n") RULE("podAntiAffinity", HOST))
               POD("b", "1", LABELS("app: a"), ""),
      .policy = WITHOUT_HINT,
      .sql = WHEN("b"),
      .expected = "330" },
    { .name = "the flush keeps its period through a quiet year",
      .input = NODE("n", "9", "", "") POD("a", "1", LASTS("8760h"), ON("n") RULE("podAntiAffinity", HOST))
               POD("b", "1", LABELS("app: a"), ""),
      .policy = WITHOUT_HINT,
      .sql = "SELECT round(scheduled_s), attempts FROM pods WHERE name = 'b'",
      .expected = "31536120 2" },
    { .name = "a gate holds until it is lifted",
      .input = NODE("n", "1", "", "") POD("p", "1", "", ", schedulingGates: [{name: g}]")
               POD("p", "1", AT("7s"), ""),
      .sql = CAUSE("p"),
      .expected = "gated - 7" },
    { .name = "a relabelled pod is tried again",
      .input = NODE("n", "9", "", "") POD("a", "1", "", ON("n") RULE("podAntiAffinity", HOST))
               POD("b", "1", LABELS("app: a"), "") POD("b", "1", AT("40s"), ""),
      .policy = WITHOUT_HINT,
      .sql = WHEN("b"),
      .expected = "330" },
    { .name = "a pod that never fits counts to the end",
      .input = NODE("n", "1", "", "") POD("a", "1", LASTS("60s"), "") POD("b", "2", "", ""),
      .sql = "SELECT outcome, round(pending_s), (SELECT round(value) FROM summary "
             "WHERE metric = 'pending.max') FROM pods WHERE name = 'b'",
      .expected = "pending 60 60" },
    { .name = "a pod is bound to a node that joins later",
      .input = NODE("n", "1", AT("20s"), "") POD("p", "1", "", ""),
      .sql = "SELECT scheduled_s BETWEEN 20 AND 31 FROM pods",
      .expected = "1" },
    { .name = "the cause changes from shortage to fragmentation",
      .input = NODE("m", "4", "", "") NODE("n", "3", AT("10s"), "") NODE("o", "4", AT("30s"), "")
               POD("resident", "1", "", ", nodeName: m")
               NODE("m", "4", AT("10s"), ", spec: {taints: [{key: k, effect: PreferNoSchedule}]}")
               POD("p", "4", "", ""),
      .sql = CAUSE("p"),
      .expected = "shortage cpu 10; fragmentation cpu 20" },
    { .name = "a tainted node does not hide a shortage",
      .input = NODE("m", "2", "", "") NODE("n", "9", "", ", spec: {taints: [{key: k, effect: NoSchedule}]}")
               POD("resident", "1", "", ", nodeName: m") POD("p", "2", WITH("podsim/until: 9s"), ""),
      .sql = CAUSE("p"),
      .expected = "shortage cpu 9" },
    { .name = "a constraint is named",
      .input = NODE("n", "9", "", "") NODE("n", "9", LABELS("disk: ssd") AT("8s"), "")
               POD("p", "1", "", ", nodeSelector: {disk: ssd}"),
      .sql = CAUSE("p"),
      .expected = "constraint NodeAffinity 8" },
};

static const struct scenario preemption[] = {
    { .name = "the least important pod is evicted",
      .input = NODE("n", "2", "", "") POD("a", "1", "", PRIORITY("1")) POD("b", "1", "", "")
               POD("c", "1", AT("5s"), PRIORITY("9")),
      .sql = EVICTED,
      .expected = "b preemption" },
    { .name = "the preemptor waits for its victim's grace period",
      .input = NODE("n", "1", "", "") POD("a", "1", "", ", terminationGracePeriodSeconds: 4")
               POD("b", "1", AT("5s"), PRIORITY("9")),
      .policy = SETTINGS("pods.stopDelay: 1m"),
      .sql = CAUSE("b"),
      .expected = "waiting for victims - 4" },
    { .name = "a nomination holds the room",
      .input = NODE("n", "2", "", "") POD("a", "1", LASTS("6s"), "") POD("b", "1", "", "")
               POD("c", "2", AT("5s"), PRIORITY("9")) POD("d", "1", AT("5500ms"), ""),
      .policy = SETTINGS("pods.stopDelay: 3s"),
      .sql = "SELECT name, outcome FROM pods WHERE name > 'b'",
      .expected = "c running; d pending" },
    { .name = "a PDB moves preemption to another node",
      .input = NODE("m", "1", "", "") NODE("n", "1", "", "") POD("a", "1", LABELS("app: a"), ON("m"))
               POD("b", "1", "", ON("n") PRIORITY("5")) POD("c", "1", AT("5s"), PRIORITY("9"))
               OBJ("PodDisruptionBudget", "a", "",
                   ", spec: {minAvailable: 1, selector: {matchLabels: {app: a}}}"),
      .sql = EVICTED,
      .expected = "b preemption" },
    { .name = "a PriorityClass sets priority and preemptionPolicy",
      .input = NODE("n", "1", "", "") OBJ("PriorityClass", "calm", "", ", value: 7, preemptionPolicy: Never")
               POD("a", "1", "", "") POD("b", "1", AT("1s"), ", priorityClassName: calm"),
      .sql = "SELECT priority, outcome FROM pods",
      .expected = "0 running; 7 pending" },
    { .name = "a DaemonSet's pod preempts on its own node",
      .input = NODE("n", "1", WITH("podsim/count: 2"), "") POD("p", "1", WITH("podsim/count: 2"), "")
               WORKLOAD("DaemonSet", AT("5s"), TEMPLATE("1", "", PRIORITY("9"))),
      .policy = SETTINGS("pods.stopDelay: 1s"),
      .sql = "SELECT e.node = p.only_node FROM evictions e JOIN pods p ON p.pod_id = by_pod_id",
      .expected = "1; 1" },
    { .name = "preemption can be turned off",
      .input = NODE("n", "1", "", "") POD("a", "1", "", "") POD("b", "1", AT("1s"), PRIORITY("9")),
      .policy = SCHEDULER("profiles: [{plugins: {postFilter: {disabled: [{name: '*'}]}}}]"),
      .sql = EVICTED,
      .expected = "" },
};

#define SOFT_TAINT_OR_PREFERENCE \
    NODE("m", "9", "", "") \
    NODE("n", "9", LABELS("a: b"), ", spec: {taints: [{key: k, effect: PreferNoSchedule}]}") \
    POD("p", "1", "", \
        ", affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, " \
        "preference: {matchExpressions: [{key: a, operator: Exists}]}}]}}")

static const struct scenario profiles[] = {
    { .name = "taints outweigh affinity, 3 to 2",
      .input = SOFT_TAINT_OR_PREFERENCE,
      .sql = BOUND,
      .expected = "p 0 m" },
    { .name = "re-listing a plugin lowers its weight to 1",
      .input = SOFT_TAINT_OR_PREFERENCE,
      .policy = SCHEDULER("profiles: [{plugins: {multiPoint: {enabled: [{name: TaintToleration}]}}}]"),
      .sql = BOUND,
      .expected = "p 0 n" },
    { .name = "score's weight wins over multiPoint's",
      .input = SOFT_TAINT_OR_PREFERENCE,
      .policy = SCHEDULER("profiles: [{plugins: {multiPoint: {enabled: [{name: TaintToleration}]}, "
                          "score: {enabled: [{name: TaintToleration, weight: 9}]}}}]"),
      .sql = BOUND,
      .expected = "p 0 m" },
    { .name = "a single scheduler takes pods of every schedulerName",
      .input = NODE("n", "1", "", "") POD("p", "1", "", ", schedulerName: other"),
      .sql = BOUND,
      .expected = "p 0 n" },
    { .name = "several profiles take pods by schedulerName",
      .input = NODE("n", "1", "", "") POD("p", "1", WITH("podsim/until: 9s"), ", schedulerName: other"),
      .policy = SCHEDULER("profiles: [{schedulerName: a}, {schedulerName: b}]"),
      .sql = CAUSE("p"),
      .expected = "no such scheduler - 9" },
    { .name = "an ignored resource does not block a pod",
      .input = NODE("n", "1", "", "")
               OBJ("Pod", "p", "", ", spec: {containers: [{resources: {limits: {x.io/y: 1}}}]}"),
      .policy = SCHEDULER("profiles: [{pluginConfig: [{name: NodeResourcesFit, "
                          "args: {ignoredResourceGroups: [x.io]}}]}]"),
      .sql = "SELECT outcome FROM pods",
      .expected = "running" },
    { .name = "ignoreUnknownPlugins warns of an unknown plugin, and schedules without it",
      .input = NODE("n", "1", "", "") POD("p", "1", "", ""),
      .policy = SETTINGS("scheduler.ignoreUnknownPlugins: true")
                SCHEDULER("profiles: [{plugins: {filter: {enabled: [{name: HomeMade}]}}}]"),
      .sql = "SELECT node, count FROM pods, notes WHERE kind = 'warning' "
             "AND (text LIKE '%HomeMade%' OR example = 'HomeMade')",
      .expected = "n 1" },
    { .name = "what is not modelled is counted",
      .input = NODE("n", "1", "", "")
               POD("p", "1", "", ", resourceClaims: [{name: g}], nodeSelecter: {a: b}"),
      .policy = SCHEDULER("extenders: [{urlPrefix: 'http://localhost', bindVerb: b}], "
                          "profiles: [{plugins: {permit: {enabled: [{name: CapacityScheduling}]}}}]"),
      .sql = "SELECT count(*) FROM notes WHERE kind = 'warning'",
      .expected = "4" },
};

static const struct scenario tiers[] = {
    { .name = "a namespace outranks a priority",
      .input = NODE("n", "1", "", "") POD("a", "1", "", PRIORITY("99")) POD("b", "1", GOLD AT("5s"), ""),
      .policy = POLICY(TWO_TIERS("")),
      .sql = EVICTED,
      .expected = "a preemption" },
    { .name = "a tier that does not preempt still goes first",
      .input = NODE("n", "1", "", "") POD("a", "1", LASTS("9s"), "") POD("b", "1", AT("1s"), "")
               POD("c", "1", GOLD AT("5s"), ""),
      .policy = POLICY(TWO_TIERS(", preempt: false")),
      .sql = BOUND,
      .expected = "a 0 n; b - -; c 9 n" },
    { .name = "a tier that matches nothing is counted",
      .input = NODE("n", "1", "", "") POD("p", "1", "", ""),
      .policy = POLICY(TWO_TIERS("")),
      .sql = "SELECT example FROM notes",
      .expected = "gold" },
    { .name = "a reserve stays free",
      .input = NODE("n", "10", "", "") POD("a", "1", WITH("podsim/count: 10"), "")
               POD("b", "3", GOLD AT("5s"), ""),
      .policy = POLICY(TWO_TIERS(", reserve: {cpu: 30%}")),
      .sql = "SELECT namespace, count(node), (SELECT count(*) FROM evictions) FROM pods GROUP BY 1",
      .expected = "default 7 0; gold 1 0" },
    { .name = "without ageing the low tier waits for every higher pod",
      .input = NODE("n", "1", "", "") POD("g", "1", GOLD WITH("podsim/count: 9, podsim/duration: 10s"), "")
               POD("low", "1", "", ""),
      .policy = POLICY(TWO_TIERS("")),
      .sql = WHEN("low"),
      .expected = "90.1" },
    { .name = "with ageing the low tier is placed, and is not preempted",
      .input = NODE("n", "1", "", "") POD("low", "1", "", "")
               POD("g", "1", GOLD WITH("podsim/count: 9, podsim/duration: 10s"), ""),
      .policy = POLICY(TWO_TIERS("") ", settings: {tiers.ageing: 25s}"),
      .sql = "SELECT round(scheduled_s), outcome FROM pods WHERE name = 'low'",
      .expected = "30 running" },
};

static const struct scenario faults[] = {
    { .name = "a lagging cache is a cause of waiting",
      .input = NODE("n", "1", "", "") POD("a", "1", LASTS("10s"), ON("n")) POD("b", "1", "", ""),
      .policy = SETTINGS("faults.cacheLag: 3s"),
      .sql = "SELECT cause, round(sum(seconds)) FROM causes WHERE name = 'b' AND seconds > 0.5 GROUP BY 1",
      .expected = "shortage 7; stale cache 6" },
    { .name = "a stale view overfills a node, and the pod fails there",
      .input = NODE("n", "1", "", "") POD("a", "1", AT("1s"), ON("n")) POD("b", "1", "", ""),
      .policy = SETTINGS("faults.cacheLag: 3s"),
      .sql = "SELECT outcome FROM pods WHERE name = 'b'",
      .expected = "failed" },
    { .name = "a missed change lasts until the resync",
      .input = NODE("n", "9", "", "") NODE("n", "9", LABELS("disk: ssd") AT("8s"), "")
               POD("p", "1", "", ", nodeSelector: {disk: ssd}"),
      .policy = SETTINGS("faults.missNodeChanges: true, cures.resync: 1m"),
      .sql = CAUSE("p"),
      .expected = "constraint NodeAffinity 8; stale cache - 52" },
    { .name = "a pod waits until an outage ends",
      .input = NODE("n", "1", "", "") POD("p", "1", AT("12s"), ""),
      .policy = SETTINGS("faults: {outageFrom: 10s, outageFor: 30s}"),
      .sql = CAUSE("p"),
      .expected = "scheduler outage - 28" },
};
/* clang-format on */

int main(void)
{
    int failures = RUN_TABLE(queue, check_scenario);
    failures += RUN_TABLE(preemption, check_scenario);
    failures += RUN_TABLE(profiles, check_scenario);
    failures += RUN_TABLE(tiers, check_scenario);
    failures += RUN_TABLE(faults, check_scenario);
    return failures != 0;
}
