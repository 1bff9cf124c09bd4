#include "tests/support/random_scenario.h"

#include "base/hash.h"
#include "tests/support/scenario.h"

struct dice {
    uint64_t state;
    struct text *out;
};

static unsigned roll(struct dice *dice, unsigned sides)
{
    dice->state = hash_mix(dice->state, 1);
    return (unsigned)(dice->state % sides);
}

/* Write one of the choices, which "|" separates. */
static void pick(struct dice *dice, const char *choices)
{
    unsigned count = 1;
    for (const char *c = choices; *c; c++)
        count += *c == '|';
    for (unsigned skipped = roll(dice, count); skipped > 0; skipped--)
        choices += strcspn(choices, "|") + 1;
    text_append(dice->out, choices, strcspn(choices, "|"));
}

static void maybe(struct dice *dice, unsigned percent, const char *choices)
{
    if (roll(dice, 100) < percent)
        pick(dice, choices);
}

static void write_node(struct dice *dice, unsigned index, unsigned at)
{
    text_format(dice->out, "---\n{kind: Node, metadata: {name: n%u, annotations: {podsim/at: %us", index, at);
    maybe(dice, 8, ", podsim/until: 70s|, podsim/drain: 61s|, podsim/drain: 75s");
    pick(dice, "}, labels: {");
    maybe(
        dice, 92,
        "topology.kubernetes.io/zone: a, |topology.kubernetes.io/zone: b, |topology.kubernetes.io/zone: c, ");
    pick(dice, "disk: ssd}}, spec: {|disk: hdd}}, spec: {");
    maybe(dice, 20,
          "unschedulable: true|taints: [{key: t, effect: NoSchedule}]|taints: [{key: t, effect: "
          "PreferNoSchedule}]|taints: [{key: t, effect: NoExecute}]");
    pick(dice, "}, status: {");
    maybe(dice, 30, "images: [{names: ['big:1'], sizeBytes: 900000000}], ");
    /* The size follows the name, since a node that shrinks under its pods is over-committed by nobody's
     * fault. */
    static const char *const sizes[] = { "cpu: 4, memory: 16Gi, pods: 5",
                                         "cpu: 7910m, memory: 15032384Ki, pods: 110",
                                         "cpu: 8, memory: 32G, pods: 110, x.io/gpu: 2", "cpu: 2, pods: 110" };
    text_format(dice->out, "allocatable: {%s}}}\n", sizes[hash_mix(index, 7) % ARRAY_LEN(sizes)]);
}

static void write_term(struct dice *dice)
{
    pick(dice, "{labelSelector: {matchLabels: {app: x}}|{labelSelector: {matchLabels: {app: "
               "y}}|{labelSelector: {matchExpressions: [{key: app, operator: NotIn, values: [x]}]}");
    pick(dice, ", topologyKey: kubernetes.io/hostname|, topologyKey: topology.kubernetes.io/zone");
}

static void write_affinity(struct dice *dice)
{
    pick(dice, ", affinity: {");
    maybe(dice, 25,
          "nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 9, preference: "
          "{matchExpressions: [{key: disk, operator: In, values: [ssd]}]}}]}, "
          "|nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: "
          "[{matchFields: [{key: metadata.name, operator: In, values: [n1]}]}]}}, ");
    if (roll(dice, 100) < 30) {
        bool required = roll(dice, 2);
        pick(dice, "podAffinity: {|podAntiAffinity: {");
        pick(dice, required
                       ? "requiredDuringSchedulingIgnoredDuringExecution: ["
                       : "preferredDuringSchedulingIgnoredDuringExecution: [{weight: 40, podAffinityTerm: ");
        write_term(dice);
        maybe(dice, 30, ", namespaceSelector: {matchLabels: {team: t}}|, namespaces: [default, other]");
        pick(dice, required ? "}]}" : "}}]}");
    }
    pick(dice, "}");
}

static void write_spec(struct dice *dice)
{
    pick(dice, "spec: {containers: [{image: 'big:1'|spec: {containers: [{image: 'small:1'");
    maybe(dice, 10, ", ports: [{hostPort: 80}]");
    pick(dice, ", resources: {requests: {");
    maybe(dice, 90, "cpu: 500m, |cpu: 1, |cpu: 1500m, |cpu: 3, ");
    maybe(dice, 80, "memory: 1Gi, |memory: 3e9, |memory: 7Gi, ");
    maybe(dice, 10, "x.io/gpu: 1");
    pick(dice, "}}}]");
    maybe(dice, 50, ", priority: -5|, priority: 10|, priority: 100");
    maybe(dice, 15, ", nodeSelector: {disk: ssd}");
    maybe(dice, 20,
          ", tolerations: [{operator: Exists}]|, tolerations: [{key: t, operator: Exists, effect: NoExecute, "
          "tolerationSeconds: 40}]");
    maybe(dice, 5, ", volumes: [{name: v, persistentVolumeClaim: {claimName: c}}]");
    write_affinity(dice);
    if (roll(dice, 100) < 20) {
        pick(dice, ", topologySpreadConstraints: [");
        write_term(dice);
        maybe(dice, 30, ", nodeTaintsPolicy: Honor|, nodeAffinityPolicy: Ignore");
        pick(dice, ", maxSkew: 1, whenUnsatisfiable: DoNotSchedule}]|, maxSkew: 2, whenUnsatisfiable: "
                   "ScheduleAnyway}]");
    }
    pick(dice, "}");
}

static void write_work(struct dice *dice, unsigned index, unsigned most_pods)
{
    static const char *const kinds[] = { "Pod",        "Pod",        "Job",         "Job",      "Job",
                                         "Deployment", "Deployment", "StatefulSet", "DaemonSet" };
    const char *kind = kinds[roll(dice, ARRAY_LEN(kinds) - (most_pods > 20))];
    const char *namespace = roll(dice, 4) ? "default" : "other";
    char app = (char)('x' + roll(dice, 3));
    bool finite = same(kind, "Job") || same(kind, "Pod");
    for (unsigned versions = finite ? 1 : 1 + roll(dice, 2), at = roll(dice, 40); versions > 0;
         versions--, at += 1 + roll(dice, 30)) {
        unsigned pods = 1 + roll(dice, most_pods);
        text_format(dice->out,
                    "---\n{kind: %s, metadata: {name: w%u, namespace: %s, labels: {app: %c}, annotations: "
                    "{podsim/at: %us",
                    kind, index, namespace, app, at);
        if (finite)
            text_format(dice->out, ", podsim/duration: %ums", 500 + roll(dice, 30000));
        maybe(dice, versions == 1 ? 15 : 0, ", podsim/until: 72s");
        if (same(kind, "Pod")) {
            text_format(dice->out, ", podsim/count: %u}}, ", pods);
            write_spec(dice);
            pick(dice, "}\n");
            continue;
        }
        text_format(dice->out,
                    finite ? "}}, spec: {parallelism: %u, completions: %u, "
                           : "}}, spec: {replicas: %u, minReadySeconds: %u, ",
                    pods, finite ? pods + roll(dice, 3) : roll(dice, 3));
        text_format(dice->out,
                    "selector: {matchLabels: {app: %c}}, template: {metadata: {labels: {app: %c}}, ", app,
                    app);
        write_spec(dice);
        pick(dice, "}}}\n");
    }
}

void random_manifests(uint64_t seed, struct text *out)
{
    struct dice dice = { seed, out };
    bool large = seed % 4 == 0;
    unsigned nodes = large ? 130 + roll(&dice, 150) : 2 + roll(&dice, 12);
    for (unsigned node = 0; node < nodes; node++) {
        unsigned joins = roll(&dice, 10) ? 0 : roll(&dice, 30);
        write_node(&dice, node, joins);
        if (roll(&dice, large ? 30 : 4) == 0)
            write_node(&dice, node, joins + 1 + roll(&dice, 30));
    }
    maybe(&dice, 60, OBJ("Namespace", "other", LABELS("team: t") AT("15s"), ""));
    maybe(&dice, 50, OBJ("Service", "s", AT("10s"), ", spec: {selector: {app: x}}"));
    maybe(
        &dice, 60,
        OBJ("PodDisruptionBudget", "b", "",
            ", spec: {minAvailable: 2, selector: {matchLabels: {app: y}}}") "|" OBJ("PodDisruptionBudget",
                                                                                    "b", "",
                                                                                    ", spec: "
                                                                                    "{maxUnavailable: 30%, "
                                                                                    "selector: {matchLabels: "
                                                                                    "{app: x}}}"));
    for (unsigned work = 0; work < 24; work++)
        write_work(&dice, work, large ? 36 : 6);
}

#define FIT(strategy)                                                                                        \
    SCHEDULER("profiles: [{pluginConfig: [{name: NodeResourcesFit, args: {scoringStrategy: {resources: "     \
              "[{name: cpu, weight: 3}, {name: memory}, {name: x.io/gpu, weight: 7}], " strategy "}}}]}]")

void random_policy(uint64_t seed, bool faults, struct text *out)
{
    struct dice dice = { ~seed, out };
    maybe(&dice, 70,
          FIT("type: MostAllocated") "|" FIT("type: LeastAllocated") "|" FIT(
              "type: RequestedToCapacityRatio, "
              "requestedToCapacityRatio: "
              "{shape: [{utilization: 10, "
              "score: 0}, {utilization: 60, "
              "score: 10}, {utilization: 100, "
              "score: 3}]}") "|" SCHEDULER("percentageOfNodesToScore: 100, profiles: [{pluginConfig: [{name: "
                                           "NodeResourcesBalancedAllocation, args: {resources: [{name: cpu}, "
                                           "{name: memory}, {name: "
                                           "x.io/gpu}]}}]}]") "|" SCHEDULER("profiles: [{plugins: {score: "
                                                                            "{disabled: [{name: '*'}]}}}]"));
    maybe(&dice, 25,
          POLICY("tiers: [], settings: {tiers.ageing: 10s}") "|" POLICY(
              "tiers: [{name: a, labels: {app: x}, reserve: {cpu: 10%}}, {name: b, namespaces: [other], "
              "preempt: false}]"));
    maybe(&dice, 70,
          SETTINGS("pods: {startDelay: 700ms, stopDelay: 2s}") "|" SETTINGS(
              "pods.stopDelay: 9s, scheduler: {qps: 20, burst: 5}"));
    maybe(&dice, faults ? 100 : 0,
          SETTINGS("faults.cacheLag: 1500ms") "|" SETTINGS(
              "faults.missNodeChanges: true, cures.resync: 45s") "|" SETTINGS("faults: {outageFrom: 20s, "
                                                                              "outageFor: 25s, "
                                                                              "zeroScoresRefuse: true}, "
                                                                              "cures.fallback: true"));
}
