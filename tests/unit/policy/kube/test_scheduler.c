/* The queue, preemption, profiles, tiers and faults.  Scores and messages are held to recordings in
 * verify.test. */
#include "tests/support/scenario.h"

/* clang-format off */
#define BOUND "SELECT name, round(scheduled_s), node FROM pods ORDER BY name"
#define WHEN(name) "SELECT round(scheduled_s, 1) FROM pods WHERE name = '" name "'"
#define CAUSE(name) "SELECT cause, detail, round(seconds) FROM causes WHERE name = '" name "' AND seconds > 0.5 ORDER BY seen_s"
#define EVICTED "SELECT name, cause FROM evictions ORDER BY name"
#define PRIORITY(value) ", priority: " value
#define ON(node) ", nodeName: " node
#define RULE(side, key) ", affinity: {" side ": {requiredDuringSchedulingIgnoredDuringExecution: [{labelSelector: {matchLabels: {app: a}}, topologyKey: " key "}]}}"
#define HOST "kubernetes.io/hostname"
#define TWO_TIERS(first) "tiers: [{name: gold, namespaces: [gold]" first "}, {name: rest}]"
#define GOLD ", namespace: gold"

static const struct scenario queue[] = {
    { "a cycle and a request, and nothing else", NODE("n", "1", "", "") POD("p", "1", "", ""),
      NULL, "SELECT scheduled_s, pending_s, scheduling_s FROM pods", "0.005 0.005 0.005" },
    { "1,000 bindings need 18 s of tokens", NODE("n", "999", WITH("podsim/count: 10"), "") POD("p", "1", WITH("podsim/count: 1000"), ""),
      NULL, "SELECT round(max(scheduled_s), 1), sum(request_limit_s) > sum(behind_s) FROM pods", "18 1" },
    { "clientConnection sets the bucket", NODE("n", "99", "", "") POD("p", "1", WITH("podsim/count: 30"), ""),
      SCHEDULER("clientConnection: {qps: 2, burst: 10}"), "SELECT round(max(scheduled_s), 1) FROM pods", "10" },
    { "priority goes first", NODE("n", "1", "", "") POD("a", "1", LASTS("5s"), "") POD("b", "1", LASTS("5s"), PRIORITY("1")),
      NULL, BOUND, "a 5 n; b 0 n" },
    { "an idle scheduler shows no back-off", NODE("n", "1", "", "") POD("a", "1", LASTS("200ms"), "") POD("b", "1", "", ""),
      NULL, WHEN("b"), "0.2" },
    { "a missed hint waits for the flush", NODE("n", "9", "", "") POD("a", "1", LASTS("10s"), ON("n") RULE("podAntiAffinity", HOST)) POD("b", "1", LABELS("app: a"), ""),
      NULL, WHEN("b"), "330" },
    { "the flush keeps its beat through a quiet year", NODE("n", "9", "", "") POD("a", "1", LASTS("8760h"), ON("n") RULE("podAntiAffinity", HOST)) POD("b", "1", LABELS("app: a"), ""),
      NULL, "SELECT round(scheduled_s), attempts FROM pods WHERE name = 'b'", "31536120 2" },
    { "a gate holds until it is lifted", NODE("n", "1", "", "") POD("p", "1", "", ", schedulingGates: [{name: g}]") POD("p", "1", AT("7s"), ""),
      NULL, CAUSE("p"), "gated - 7" },
    { "a relabelled pod is tried again", NODE("n", "9", "", "") POD("a", "1", "", ON("n") RULE("podAntiAffinity", HOST)) POD("b", "1", LABELS("app: a"), "") POD("b", "1", AT("40s"), ""),
      NULL, WHEN("b"), "330" },
    { "a pod that never fits counts to the end", NODE("n", "1", "", "") POD("a", "1", LASTS("60s"), "") POD("b", "2", "", ""),
      NULL, "SELECT outcome, round(pending_s), (SELECT round(value) FROM summary WHERE metric = 'pending.max') FROM pods WHERE name = 'b'", "pending 60 60" },
    { "nodes that come late", NODE("n", "1", AT("20s"), "") POD("p", "1", "", ""),
      NULL, "SELECT scheduled_s BETWEEN 20 AND 31 FROM pods", "1" },
    { "shortage, then fragmentation", NODE("m", "3", "", "") NODE("n", "3", AT("10s"), "") NODE("o", "4", AT("30s"), "") NODE("m", "3", AT("10s"), ", spec: {taints: [{key: k, effect: PreferNoSchedule}]}") POD("p", "4", "", ""),
      NULL, CAUSE("p"), "shortage cpu 10; fragmentation cpu 20" },
    { "a tainted node does not hide a shortage", NODE("m", "1", "", "") NODE("n", "9", "", ", spec: {taints: [{key: k, effect: NoSchedule}]}") POD("p", "2", WITH("podsim/until: 9s"), ""),
      NULL, CAUSE("p"), "shortage cpu 9" },
    { "a constraint is named", NODE("n", "9", "", "") NODE("n", "9", LABELS("disk: ssd") AT("8s"), "") POD("p", "1", "", ", nodeSelector: {disk: ssd}"),
      NULL, CAUSE("p"), "constraint NodeAffinity 8" },
};

static const struct scenario preemption[] = {
    { "the least important goes", NODE("n", "2", "", "") POD("a", "1", "", PRIORITY("1")) POD("b", "1", "", "") POD("c", "1", AT("5s"), PRIORITY("9")),
      NULL, EVICTED, "b preemption" },
    { "it waits for its victim's grace", NODE("n", "1", "", "") POD("a", "1", "", ", terminationGracePeriodSeconds: 4") POD("b", "1", AT("5s"), PRIORITY("9")),
      SETTINGS("pods.stopDelay: 1m"), CAUSE("b"), "waiting for victims - 4" },
    { "a nomination holds the room", NODE("n", "2", "", "") POD("a", "1", LASTS("6s"), "") POD("b", "1", "", "") POD("c", "2", AT("5s"), PRIORITY("9")) POD("d", "1", AT("5500ms"), ""),
      SETTINGS("pods.stopDelay: 3s"), "SELECT name, outcome FROM pods WHERE name > 'b'", "c running; d pending" },
    { "a budget turns it to another node", NODE("m", "1", "", "") NODE("n", "1", "", "") POD("a", "1", LABELS("app: a"), ON("m")) POD("b", "1", "", ON("n") PRIORITY("5")) POD("c", "1", AT("5s"), PRIORITY("9"))
      OBJ("PodDisruptionBudget", "a", "", ", spec: {minAvailable: 1, selector: {matchLabels: {app: a}}}"), NULL, EVICTED, "b preemption" },
    { "a class gives priority and Never", NODE("n", "1", "", "") OBJ("PriorityClass", "calm", "", ", value: 7, preemptionPolicy: Never") POD("a", "1", "", "") POD("b", "1", AT("1s"), ", priorityClassName: calm"),
      NULL, "SELECT priority, outcome FROM pods", "0 running; 7 pending" },
    { "a DaemonSet's pod preempts on its own node", NODE("n", "1", WITH("podsim/count: 2"), "") POD("p", "1", WITH("podsim/count: 2"), "") WORKLOAD("DaemonSet", AT("5s"), TEMPLATE("1", "", PRIORITY("9"))),
      SETTINGS("pods.stopDelay: 1s"), "SELECT e.node = p.only_node FROM evictions e JOIN pods p ON p.pod_id = by_pod_id", "1; 1" },
    { "it can be turned off", NODE("n", "1", "", "") POD("a", "1", "", "") POD("b", "1", AT("1s"), PRIORITY("9")),
      SCHEDULER("profiles: [{plugins: {postFilter: {disabled: [{name: '*'}]}}}]"), EVICTED, "" },
};

#define SOFT_TAINT_OR_PREFERENCE NODE("m", "9", "", "") NODE("n", "9", LABELS("a: b"), ", spec: {taints: [{key: k, effect: PreferNoSchedule}]}") \
    POD("p", "1", "", ", affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: a, operator: Exists}]}}]}}")

static const struct scenario profiles[] = {
    { "taints outweigh affinity, 3 to 2", SOFT_TAINT_OR_PREFERENCE, NULL, BOUND, "p 0 m" },
    { "re-listing a plugin lowers its weight to 1", SOFT_TAINT_OR_PREFERENCE, SCHEDULER("profiles: [{plugins: {multiPoint: {enabled: [{name: TaintToleration}]}}}]"), BOUND, "p 0 n" },
    { "score's weight wins over multiPoint's", SOFT_TAINT_OR_PREFERENCE,
      SCHEDULER("profiles: [{plugins: {multiPoint: {enabled: [{name: TaintToleration}]}, score: {enabled: [{name: TaintToleration, weight: 9}]}}}]"), BOUND, "p 0 m" },
    { "one scheduler takes every name", NODE("n", "1", "", "") POD("p", "1", "", ", schedulerName: other"), NULL, BOUND, "p 0 n" },
    { "several go by name", NODE("n", "1", "", "") POD("p", "1", WITH("podsim/until: 9s"), ", schedulerName: other"),
      SCHEDULER("profiles: [{schedulerName: a}, {schedulerName: b}]"), CAUSE("p"), "no such scheduler - 9" },
    { "an ignored resource", NODE("n", "1", "", "") OBJ("Pod", "p", "", ", spec: {containers: [{resources: {limits: {x.io/y: 1}}}]}"),
      SCHEDULER("profiles: [{pluginConfig: [{name: NodeResourcesFit, args: {ignoredResourceGroups: [x.io]}}]}]"), "SELECT outcome FROM pods", "running" },
    { "what is not modelled is counted", NODE("n", "1", "", "") POD("p", "1", "", ", resourceClaims: [{name: g}], nodeSelecter: {a: b}"),
      SCHEDULER("extenders: [{urlPrefix: 'http://localhost', bindVerb: b}], profiles: [{plugins: {permit: {enabled: [{name: CapacityScheduling}]}}}]"), "SELECT count(*) FROM notes WHERE kind = 'warning'", "4" },
};

static const struct scenario tiers[] = {
    { "a namespace outranks a priority", NODE("n", "1", "", "") POD("a", "1", "", PRIORITY("99")) POD("b", "1", GOLD AT("5s"), ""), POLICY(TWO_TIERS("")), EVICTED, "a preemption" },
    { "a tier that does not preempt still goes first", NODE("n", "1", "", "") POD("a", "1", LASTS("9s"), "") POD("b", "1", AT("1s"), "") POD("c", "1", GOLD AT("5s"), ""),
      POLICY(TWO_TIERS(", preempt: false")), BOUND, "a 0 n; b - -; c 9 n" },
    { "a tier that matches nothing is counted", NODE("n", "1", "", "") POD("p", "1", "", ""), POLICY(TWO_TIERS("")), "SELECT example FROM notes", "gold" },
    { "a reserve stays free", NODE("n", "10", "", "") POD("a", "1", WITH("podsim/count: 10"), "") POD("b", "3", GOLD AT("5s"), ""),
      POLICY(TWO_TIERS(", reserve: {cpu: 30%}")), "SELECT namespace, count(node), (SELECT count(*) FROM evictions) FROM pods GROUP BY 1", "default 7 0; gold 1 0" },
    { "without ageing the low tier waits for all", NODE("n", "1", "", "") POD("g", "1", GOLD WITH("podsim/count: 9, podsim/duration: 10s"), "") POD("low", "1", "", ""), POLICY(TWO_TIERS("")), WHEN("low"), "90.1" },
    { "with ageing it gets its turn, and keeps it", NODE("n", "1", "", "") POD("low", "1", "", "") POD("g", "1", GOLD WITH("podsim/count: 9, podsim/duration: 10s"), ""),
      POLICY(TWO_TIERS("") ", settings: {tiers.ageing: 25s}"), "SELECT round(scheduled_s), outcome FROM pods WHERE name = 'low'", "30 running" },
};

static const struct scenario faults[] = {
    { "a lagging cache", NODE("n", "1", "", "") POD("a", "1", LASTS("10s"), ON("n")) POD("b", "1", "", ""),
      SETTINGS("faults.cacheLag: 3s"), "SELECT cause, round(sum(seconds)) FROM causes WHERE name = 'b' AND seconds > 0.5 GROUP BY 1", "shortage 7; stale cache 6" },
    { "a stale view overfills a node, and the pod fails there", NODE("n", "1", "", "") POD("a", "1", AT("1s"), ON("n")) POD("b", "1", "", ""),
      SETTINGS("faults.cacheLag: 3s"), "SELECT outcome FROM pods WHERE name = 'b'", "failed" },
    { "a missed change lasts until the resync", NODE("n", "9", "", "") NODE("n", "9", LABELS("disk: ssd") AT("8s"), "") POD("p", "1", "", ", nodeSelector: {disk: ssd}"),
      SETTINGS("faults.missNodeChanges: true, cures.resync: 1m"), CAUSE("p"), "constraint NodeAffinity 8; stale cache - 52" },
    { "an outage", NODE("n", "1", "", "") POD("p", "1", AT("12s"), ""), SETTINGS("faults: {outageFrom: 10s, outageFor: 30s}"), CAUSE("p"), "scheduler outage - 28" },
};
/* clang-format on */

int main(void)
{
    return RUN_TABLE(queue, check_scenario) | RUN_TABLE(preemption, check_scenario) |
           RUN_TABLE(profiles, check_scenario) | RUN_TABLE(tiers, check_scenario) |
           RUN_TABLE(faults, check_scenario);
}
