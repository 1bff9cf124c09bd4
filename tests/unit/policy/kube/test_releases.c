/* test_releases.c - each change between releases, on both of its sides
 *
 * Scores and messages are compared with recordings in tests/fidelity, and tests/cli/releases.test has the
 * ways in which an input shows its release. */
#include "tests/support/scenario.h"

/* clang-format off */
#define UNDER(version) SETTINGS("kubernetes.version: " version)

/* Two rows: the last version without a change and the first with it, each with what it gives. */
#define CHANGE(title, manifests, configuration, query, before, old, after, new) \
    { title " (" before ")", manifests, configuration UNDER(before), query, old }, \
    { title " (" after ")", manifests, configuration UNDER(after), query, new }

#define WHERE(name) "SELECT node FROM pods WHERE name = '" name "'"
#define WHEN(name) "SELECT round(scheduled_s, 1) FROM pods WHERE name = '" name "'"
#define PRIORITY(value) ", priority: " value
#define ON(node) ", nodeName: " node
#define HOST(name, cpu) NODE(name, cpu, LABELS("kubernetes.io/hostname: " name), "")
#define TERM(app, more) "{labelSelector: {matchLabels: {app: " app "}}, topologyKey: kubernetes.io/hostname" more "}"
#define AVOIDS(terms) ", affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [" terms "]}}"
#define SIDECAR(body) ", initContainers: [{name: s, restartPolicy: Always, " body "}]"
#define ASKING(name, requests, more) \
    OBJ("Pod", name, "", ", spec: {containers: [{name: c, image: app, resources: {requests: {" requests "}}}]" more "}")
#define NODE_WITH(name, status) \
    OBJ("Node", name, "", ", status: {allocatable: {cpu: 8, memory: 64Gi, pods: 110}, " status "}")
#define IMAGE(name, bytes) "images: [{names: ['" name ":latest'], sizeBytes: " bytes "}]"
#define IMAGE_VOLUME ", volumes: [{name: v, image: {reference: model}}]"
#define ONLY_SCORE(plugin) SCHEDULER("profiles: [{plugins: {score: {disabled: [{name: '*'}], enabled: [{name: " plugin "}]}}}]")
#define BY_NAME SETTINGS("ties.byName: true")

static const struct scenario filters[] = {
    CHANGE("matchLabelKeys in pod affinity",
           HOST("n", "9") POD("old", "1", LABELS("app: a, rev: r1"), ON("n"))
           POD("p", "1", LABELS("app: a, rev: r2"), AVOIDS(TERM("a", ", matchLabelKeys: [rev]"))),
           "", WHERE("p"), "1.30", "-", "1.31", "n"),
    CHANGE("pod-level resources",
           NODE("n", "2", "", "") POD("p", "1", "", ", resources: {requests: {cpu: 3}}"), "",
           "SELECT node, (SELECT count(*) FROM notes WHERE text LIKE '%PodLevelResources is off%') FROM pods",
           "1.33", "n 1", "1.34", "- 0"),
    CHANGE("pod-level resources in a workload's template",
           NODE("n", "4", "", "") WORKLOAD("Deployment", "", "replicas: 3, " TEMPLATE("1", "", ", resources: {requests: {cpu: 2}}")),
           "", "SELECT count(node) FROM pods", "1.33", "3", "1.34", "2"),
    CHANGE("sidecars' host ports",
           NODE("n", "9", "", "") POD("p", "1", WITH("podsim/count: 2"), SIDECAR("ports: [{hostPort: 80}]")), "",
           "SELECT sum(outcome = 'running') FROM pods", "1.33.5", "2", "1.33.6", "1"),
    CHANGE("a negative namespace selector",
           HOST("n", "9") OBJ("Namespace", "ops", LABELS("team: ops"), "")
           POD("old", "1", LABELS("app: a") ", namespace: ops", ON("n"))
           POD("p", "1", "", AVOIDS(TERM("a", ", namespaceSelector: {matchExpressions: [{key: team, operator: NotIn, values: [ops]}]}"))),
           "", WHERE("p"), "1.35.9", "-", "1.35.10", "n"),
    CHANGE("declared features",
           NODE("a", "99", "", "") NODE_WITH("b", "declaredFeatures: [Other, RestartAllContainersOnContainerExits]")
           POD("p", "4", "", SIDECAR("restartPolicyRules: [{action: RestartAllContainers}]")),
           "", WHERE("p"), "1.35", "a", "1.36", "b"),
    CHANGE("a user namespace on the host's network",
           NODE("n", "9", "", "") POD("p", "1", "", ", hostNetwork: true, hostUsers: false"),
           "", WHERE("p"), "1.35", "n", "1.36", "-"),
    CHANGE("a plugin that was removed", NODE("n", "1", "", "") POD("p", "1", "", ""),
           SCHEDULER("profiles: [{plugins: {filter: {enabled: [{name: EBSLimits}]}}}]"),
           "SELECT count(*) FROM notes WHERE text LIKE '%EBSLimits%would not start%'", "1.31", "0", "1.32", "1"),
};

static const struct scenario scores[] = {
    CHANGE("sidecars on a node",
           NODE("a", "8", "", "") NODE("b", "8", "", "") POD("x", "2", "", ON("a") SIDECAR("resources: {requests: {cpu: 2}}"))
           POD("y", "3", "", ON("b")) POD("p", "1", "", ""),
           ONLY_SCORE("NodeResourcesFit"), WHERE("p"), "1.31", "a", "1.32", "b"),
    CHANGE("the balance of a pod that requests nothing",
           NODE("a", "8", "", "") NODE("b", "8", "", "") POD("x", "4", "", ON("a")) ASKING("p", "", ""),
           ONLY_SCORE("NodeResourcesBalancedAllocation") BY_NAME, WHERE("p"), "1.32", "b", "1.33", "a"),
    CHANGE("balance, or the change in balance",
           NODE("a", "8", "", "") NODE("b", "8", "", "") POD("x", "6", "", ON("b")) ASKING("p", "memory: 8Gi", ""),
           ONLY_SCORE("NodeResourcesBalancedAllocation"), WHERE("p"), "1.35", "a", "1.36", "b"),
    CHANGE("image volumes",
           NODE_WITH("a", IMAGE("app", "400000000")) NODE_WITH("b", IMAGE("model", "900000000")) ASKING("p", "", IMAGE_VOLUME),
           "", WHERE("p"), "1.35", "a", "1.36", "b"),
    CHANGE("the ceiling of image volumes",
           NODE_WITH("a", IMAGE("app", "2200000000")) NODE_WITH("b", IMAGE("model", "4000000000")) ASKING("p", "", IMAGE_VOLUME),
           BY_NAME, WHERE("p"), "1.36", "a", "1.37", "b"),
    /* n-0 and n-1 score lower.  n-3 is the first child of n-1 in the heap, and so comes before n-2. */
    { .name = "without parallelism, a tie goes to the root of a heap",
      .input = NODE("n", "8", WITH("podsim/count: 7"), "") POD("x", "4", "", ON("n-0")) POD("y", "4", "", ON("n-1"))
               POD("p", "1", "", ""),
      .policy = SCHEDULER("parallelism: 1") UNDER("1.35"), .sql = WHERE("p"), .expected = "n-3" },
    CHANGE("ties without parallelism",
           NODE("n", "9999", WITH("podsim/count: 20"), "") ASKING("p1", "", "") ASKING("p2", "", "") ASKING("p3", "", ""),
           SCHEDULER("parallelism: 1, profiles: [{plugins: {score: {disabled: [{name: NodeResourcesFit}]}}}]"),
           "SELECT count(DISTINCT node) = 1 FROM pods", "1.34", "0", "1.35", "1"),
};

#define SPREAD \
    ", topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: a}}}]"
#define REPELLED HOST("n", "9") POD("a", "1", LASTS("10s"), ON("n") AVOIDS(TERM("a", ""))) POD("b", "1", LABELS("app: a"), "")

static const struct scenario queue[] = {
    CHANGE("a binding that evens out a spread",
           HOST("m", "9") HOST("n", "1") POD("x", "1", LABELS("app: a"), ON("m")) POD("p", "2", LABELS("app: a"), SPREAD)
           POD("y", "1", LABELS("app: a") AT("10s"), ON("n")),
           "", WHEN("p"), "1.30", "330", "1.31", "10"),
    CHANGE("any pod's end, or only one that a hint accepts", REPELLED, "", WHEN("b"), "1.31", "10", "1.32", "330"),
    CHANGE("a node that has no room",
           NODE("m", "1", "", "") NODE("n", "4", AT("10s"), "") POD("x", "3", AT("5s") , ON("n")) POD("p", "2", "", "")
           NODE("o", "4", AT("20s"), ""),
           "", "SELECT attempts, node FROM pods WHERE name = 'p'", "1.31", "2 o", "1.32", "3 o"),
    CHANGE("back-off at an idle scheduler", NODE("n", "1", "", "") POD("a", "1", LASTS("200ms"), "") POD("b", "1", "", ""),
           "", WHEN("b"), "1.32", "2", "1.33", "0.2"),
    { .name = "an older scheduler does not round back-off that has already ended",
      .input = NODE("n", "1", "", "") POD("a", "1", LASTS("1500ms"), "") POD("b", "1", "", ""),
      .policy = UNDER("1.32"), .sql = WHEN("b"), .expected = "1.5" },
    CHANGE("a nominated pod is deleted",
           NODE("n", "4", "", "") POD("x", "2", "", ON("n"))
           POD("big", "4", WITH("podsim/at: 1s, podsim/until: 10s"), PRIORITY("9")) POD("p", "1", AT("2s"), ""),
           SETTINGS("pods.stopDelay: 20s"), "SELECT round(scheduled_s) FROM pods WHERE name = 'p'", "1.32", "21", "1.33", "10"),
    CHANGE("a refused pod's status patch", NODE("n", "1", "", "") POD("a", "2", "", "") POD("b", "1", "", ""),
           SETTINGS("api.latency: 1s"), WHEN("b"), "1.34.1", "1", "1.34.2", "2"),
    CHANGE("the end of a pod with anti-affinity", REPELLED, "", WHEN("b"), "1.35", "330", "1.36", "10"),
    CHANGE("one anti-affinity term of two",
           HOST("n", "9") POD("a", "1", LABELS("app: a") LASTS("10s"), ON("n")) POD("b", "1", "", AVOIDS(TERM("a", "") ", " TERM("z", ""))),
           "", WHEN("b"), "1.36", "330", "1.37", "10"),
    CHANGE("a pod's own new labels",
           HOST("n", "9") POD("a", "1", "", ON("n") AVOIDS(TERM("a", ""))) POD("b", "1", LABELS("app: a"), "") POD("b", "1", AT("40s"), ""),
           "", WHEN("b"), "1.36", "330", "1.37", "40"),
};

#define BUDGET OBJ("PodDisruptionBudget", "b", "", ", spec: {minAvailable: 9, selector: {matchLabels: {app: a}}}")

static const struct scenario preemption[] = {
    CHANGE("the most important victim has no budget",
           NODE("a", "2", "", "") NODE("b", "2", "", "") BUDGET
           POD("a1", "1", LABELS("app: a"), ON("a") PRIORITY("1")) POD("a2", "1", "", ON("a") PRIORITY("8"))
           POD("b1", "1", LABELS("app: a"), ON("b") PRIORITY("5")) POD("b2", "1", "", ON("b") PRIORITY("2"))
           POD("p", "2", AT("5s"), PRIORITY("9")),
           "", WHERE("p"), "1.31.2", "a", "1.31.3", "b"),
    CHANGE("the next pod waits while victims are deleted",
           NODE("m", "1", "", "") NODE("n", "4", "", "") POD("x", "3", "", ON("n"))
           POD("big", "3", AT("5s"), PRIORITY("9")) POD("p", "1", AT("5s"), ""),
           SETTINGS("api.latency: 1s"), "SELECT round(scheduled_s) FROM pods WHERE name = 'p'", "1.32", "9", "1.33", "7"),
    /* With one request a second, the two requests for the victim hold up the next pod's binding. */
    CHANGE("a victim that is already terminating",
           NODE("m", "1", "", "") NODE("n", "4", "", "") POD("x", "3", "", ON("n"))
           POD("first", "3", WITH("podsim/at: 1s, podsim/until: 4s"), PRIORITY("9"))
           POD("big", "3", AT("5s"), PRIORITY("9")) POD("p", "1", AT("5s"), ""),
           SETTINGS("pods.stopDelay: 20s, scheduler.qps: 1, scheduler.burst: 1"),
           "SELECT round(scheduled_s) FROM pods WHERE name = 'p'", "1.34", "8", "1.35", "6"),
};
/* clang-format on */

int main(void)
{
    int failures = RUN_TABLE(filters, check_scenario);
    failures += RUN_TABLE(scores, check_scenario);
    failures += RUN_TABLE(queue, check_scenario);
    failures += RUN_TABLE(preemption, check_scenario);
    return failures != 0;
}
