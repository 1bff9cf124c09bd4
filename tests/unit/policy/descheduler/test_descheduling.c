/* The deschedulers' plugins.  Numbered rows restate scenarios of upstream's unit tests, and run end to end.
 */
#include "policy/descheduler/koordinator/migration_rules.h"
#include "tests/support/descheduler_scenario.h"

/* clang-format off */
#define GOLD NODE("gold", "64", TIER("gold"), "")
#define SILVER(cpu) NODE("silver", cpu, TIER("silver"), "")
#define CUSTOM(args) ONE_PASS KOORDINATOR("", OPEN_GATES, args)
#define SMALL_POD ON("gold", "a", "100m", "", "")
#define TWO_CONTAINERS ASKING("gold", "a", CONTAINER("x", "250m", "128Mi") ", " CONTAINER("y", "250m", "256Mi"))
#define TARGET(cpu, memory) SIZED("silver", cpu, memory, "9", TIER("silver"), "")
#define LEDGER_ONLY CUSTOM(GOLD_TO_SILVER ", mode: DrainNode, nodeFit: false")
#define TWO_SOURCES(cpu, memory) NODE("s", "9", TIER("gold") COPIES("2"), "") TARGET("500m", "1024") \
    ASKING("s-0", "a", CONTAINER("c", "200m", "512")) ASKING("s-1", "b", CONTAINER("c", cpu, memory))
#define EMPTY_TIERS "SELECT count(*) FROM evictions UNION ALL SELECT count FROM notes WHERE text LIKE '%never had a node%'"
#define CORDONS "SELECT count(*) FROM evictions UNION ALL SELECT node || ' ' || (lifted_s IS NULL) FROM cordons"

static const struct scenario custom_priority[] = {
    { "1: two distinct tiers are accepted", GOLD SILVER("1") SMALL_POD, CUSTOM(GOLD_TO_SILVER),
      "SELECT name, cause FROM evictions", "a CustomPriority" },
    { "3: a pod must match a selector", GOLD SILVER("1") ON("gold", "a", "100m", LABELS("app: a"), "") ON("gold", "b", "100m", LABELS("app: b"), ""),
      CUSTOM(GOLD_TO_SILVER ", podSelectors: [{name: s, selector: {matchLabels: {app: a}}}]"), WHO_WENT, "a" },
    { "3: without selectors any pod passes", GOLD SILVER("1") ON("gold", "a", "100m", LABELS("app: a"), "") ON("gold", "b", "100m", LABELS("app: b"), ""),
      CUSTOM(GOLD_TO_SILVER ", podSelectors: [{name: empty}]"), WHO_WENT, "a; b" },
    { "4: without a nodeSelector both nodes are considered", GOLD SILVER("1") SMALL_POD, CUSTOM(GOLD_TO_SILVER), EMPTY_TIERS, "1" },
    { "4: one node is considered", GOLD SILVER("1") SMALL_POD, CUSTOM(GOLD_TO_SILVER ", nodeSelector: {matchLabels: {tier: gold}}"), EMPTY_TIERS, "0; 1" },
    { "4 and 13: no node is considered", GOLD SILVER("1") SMALL_POD, CUSTOM(GOLD_TO_SILVER ", nodeSelector: {matchLabels: {tier: bronze}}"), EMPTY_TIERS, "0; 2" },
    { "5: a malformed tier gets no node", GOLD SILVER("1") NODE("bronze", "1", TIER("bronze"), "") SMALL_POD ON("silver", "b", "100m", "", ""),
      CUSTOM("evictionOrder: [" NODES_OF("gold") ", " NODES_OF("silver") ", {name: odd, nodeSelector: {matchExpressions: [{key: tier, operator: Like, values: [bronze]}]}}]"),
      "SELECT name FROM evictions UNION ALL SELECT example FROM notes WHERE text LIKE '%never had a node%'", "a; odd" },
    { "6: containers' requests add up", GOLD TARGET("500m", "384Mi") TWO_CONTAINERS, LEDGER_ONLY, WHO_WENT, "a" },
    { "6: to no less CPU", GOLD TARGET("499m", "384Mi") TWO_CONTAINERS, LEDGER_ONLY, WHO_WENT, "" },
    { "6: and no less memory", GOLD TARGET("500m", "383Mi") TWO_CONTAINERS, LEDGER_ONLY, WHO_WENT, "" },
    { "7: by CPU and then memory", GOLD SILVER("1") ASKING("gold", "a", CONTAINER("c", "200m", "100"))
      ASKING("gold", "b", CONTAINER("c", "100m", "500")) ASKING("gold", "c", CONTAINER("c", "100m", "100")),
      CUSTOM(GOLD_TO_SILVER), "SELECT name FROM pod_migration_jobs", "c; b; a" },
    { "8: the ledger refuses what is over", TWO_SOURCES("400m", "0"), LEDGER_ONLY, WHO_WENT, "a" },
    { "8: and takes what is left", TWO_SOURCES("300m", "512"), LEDGER_ONLY, WHO_WENT, "a; b" },
    { "9: only pods that fit are selected", GOLD SILVER("1") SMALL_POD ON("gold", "b", "2", "", "") ON("gold", "c", "400m", "", "") ON("gold", "d", "3", COPIES("3"), ""),
      CUSTOM(GOLD_TO_SILVER), WHO_WENT, "a; c" },
    { "10: nodeFit off", GOLD SILVER("1") ON("gold", "a", "10m", "", "") ON("gold", "b", "20m", "", ""), CUSTOM(GOLD_TO_SILVER ", nodeFit: false"), EVICTIONS, "2" },
    { "11: a dry run", GOLD SILVER("1") ON("gold", "a", "10m", "", "") ON("gold", "b", "20m", "", ""), CUSTOM(GOLD_TO_SILVER ", nodeFit: false, dryRun: true"),
      EVICTIONS_AND_REFUSED, "evicted 0; dry run 2" },
    { "12: DrainNode cordons and evicts", GOLD SILVER("500m") NODE("bronze", "500m", TIER("bronze"), "") ON("gold", "a", "100m", COPIES("2"), ""),
      CUSTOM("evictionOrder: [" NODES_OF("gold") ", " NODES_OF("silver") ", " NODES_OF("bronze") "], mode: DrainNode, autoCordon: true, nodeFit: false"),
      CORDONS, "2; gold 1" },
    { "13: paused", GOLD SILVER("1") SMALL_POD, CUSTOM(GOLD_TO_SILVER ", paused: true"), EVICTIONS, "0" },

    { "BestEffort promises the same room to all", GOLD SILVER("1") ON("gold", "a", "1", COPIES("10"), ""), CUSTOM(GOLD_TO_SILVER), EVICTIONS, "10" },
    { "BestEffort stops after five misses", GOLD SILVER("1") ON("gold", "a", "10m", COPIES("5"), ", nodeSelector: {tier: gold}") ON("gold", "b", "20m", "", ""),
      CUSTOM(GOLD_TO_SILVER), EVICTIONS_AND_REFUSED, "evicted 0; after five misses 1; fits nowhere 5" },
    { "four misses do not stop it", GOLD SILVER("1") ON("gold", "a", "10m", COPIES("4"), ", nodeSelector: {tier: gold}") ON("gold", "b", "20m", "", ""),
      CUSTOM(GOLD_TO_SILVER), WHO_WENT, "b" },
    { "Koordinator's fit ignores pod slots", GOLD SIZED("silver", "1", "1Gi", "1", TIER("silver"), "") SMALL_POD ON("silver", "b", "0", "", ""), CUSTOM(GOLD_TO_SILVER), WHO_WENT, "a" },
    { "a cordoned target takes nothing", GOLD NODE("silver", "1", TIER("silver"), CORDONED) SMALL_POD, CUSTOM(GOLD_TO_SILVER), WHO_WENT, "" },
    { "DrainNode moves all or none", GOLD SILVER("1") ON("gold", "a", "400m", COPIES("3"), ""), CUSTOM(GOLD_TO_SILVER ", mode: DrainNode, autoCordon: true"), CORDONS, "0" },
    { "a refusal uncordons", GOLD SILVER("1") ON("gold", "a", "100m", COPIES("2"), ""),
      ONE_PASS KOORDINATOR("maxNoOfPodsToEvictTotal: 1, ", OPEN_GATES, GOLD_TO_SILVER ", mode: DrainNode, autoCordon: true"), CORDONS, "1; gold 0" },
    { "even an administrator's cordon", NODE("gold", "1", TIER("gold"), CORDONED) SILVER("1") SMALL_POD,
      ONE_PASS KOORDINATOR("maxNoOfPodsToEvictTotal: 0, ", OPEN_GATES, GOLD_TO_SILVER ", mode: DrainNode, autoCordon: true"),
      "SELECT cause, lifted_s, (SELECT example FROM notes WHERE text LIKE '%lifted%') FROM cordons", "- 1 gold" },
    { "a dry run still cordons", GOLD SILVER("1") SMALL_POD, CUSTOM(GOLD_TO_SILVER ", mode: DrainNode, autoCordon: true, dryRun: true"), CORDONS, "0; gold 1" },
    { "a protected pod stays on a drained node", GOLD SILVER("1") SMALL_POD POD("bare", "1", "", ", nodeName: gold")
      POD("static", "1", ", ownerReferences: [{apiVersion: v1, kind: Node, name: gold}]", ", nodeName: gold"),
      CUSTOM(GOLD_TO_SILVER ", mode: DrainNode, autoCordon: true"),
      "SELECT cause, pods_left, (SELECT value FROM summary WHERE metric = 'disruption.cordoned_not_empty') FROM cordons", "CustomPriority 1 1" },
    { "a cordon outlasts the node's next version", GOLD SILVER("1") SMALL_POD NODE("gold", "32", TIER("gold") AT("9s"), ""),
      CUSTOM(GOLD_TO_SILVER ", mode: DrainNode, autoCordon: true"), CORDONS, "1; gold 1" },
    { "a label named env survives in a selector", NODE("gold", "1", LABELS("env: a"), "") NODE("silver", "1", LABELS("env: b"), "") SMALL_POD,
      CUSTOM("evictionOrder: [{name: a, nodeSelector: {matchLabels: {env: a}}}, {name: b, nodeSelector: {matchLabels: {env: b}}}]"), WHO_WENT, "a" },
};

#define N(name, slots, more) SIZED(name, "4", "8Gi", slots, "", more)
#define EMPTY_DIR ", volumes: [{name: v, emptyDir: {}}]"
#define CRITICAL ", priority: 2000000000"
#define LOW(top, args) ONE_PASS DESCHEDULER(top, "", "balance", "LowNodeUtilization", "thresholds: {cpu: 30, pods: 30}, targetThresholds: {cpu: 50, pods: 50}" args)
#define UNEVEN N("n1", "9", "") N("n2", "10", "") N("n3", "10", CORDONED) ON("n1", "a", "400m", COPIES("5"), "") ON("n1", "local", "400m", "", EMPTY_DIR) \
    ON("n1", "critical", "400m", "", CRITICAL) POD("daemon", "400m", OWNED_BY("DaemonSet", "d"), ", nodeName: n1") ON("n2", "b", "400m", "", "")
#define HIGH(args) ONE_PASS DESCHEDULER("", "", "balance", "HighNodeUtilization", "thresholds: {cpu: 30, pods: 30}" args)
#define THIN N("n1", "10", "") N("n2", "10", "") N("n3", "10", CORDONED) ON("n1", "a", "400m", "", "") ON("n1", "critical", "400m", "", CRITICAL) \
    ON("n2", "b", "400m", COPIES("4"), "") ON("n3", "c", "400m", "", "")
#define THREE NODE("n", "9", COPIES("3"), "")
#define STACKED THREE ON("n-0", "a", "1", COPIES("5"), "") ON("n-1", "b", "1", COPIES("3"), "") ON("n-2", "c", "1", "", "")
#define DUPLICATES(args) ONE_PASS DESCHEDULER("", "", "balance", "RemoveDuplicates", args)
#define GOLD_TERM "{matchExpressions: [{key: tier, operator: In, values: [gold]}]}"
#define NEEDS_GOLD ", affinity: {nodeAffinity: {" REQUIRED ": {nodeSelectorTerms: [" GOLD_TERM "]}}}"
#define LIKES_GOLD ", affinity: {nodeAffinity: {" PREFERRED ": [{weight: 1, preference: " GOLD_TERM "}]}}"
#define AFFINITY(top, type) DESCHEDULER(top, "", "deschedule", "RemovePodsViolatingNodeAffinity", "nodeAffinityType: [" type "]")
#define TAINTS(args) ONE_PASS DESCHEDULER("", "", "deschedule", "RemovePodsViolatingNodeTaints", args)
#define ON_TAINTED(effect) NODE("n", "1", "", TAINTED(effect)) NODE("other", "1", "", "") ON("n", "a", "1", "", "")
#define REPELS(app, key) ", affinity: {podAntiAffinity: {" REQUIRED ": [{topologyKey: " key ", labelSelector: {matchLabels: {app: " app "}}}]}}"
#define ANTI_AFFINITY ONE_PASS DESCHEDULER("", "", "deschedule", "RemovePodsViolatingInterPodAntiAffinity", "")
#define ZONES(last_cpu) NODE("a", "99", IN_ZONE("a"), "") NODE("b", "99", IN_ZONE("b"), "") NODE("c", last_cpu, IN_ZONE("c"), "")
#define SPREADS(when) ", topologySpreadConstraints: [{maxSkew: 1, topologyKey: " ZONE_LABEL ", whenUnsatisfiable: " when ", labelSelector: {matchLabels: {app: a}}}]"
#define SKEWED(when) ON("a", "a", "1", LABELS("app: a") COPIES("8"), SPREADS(when)) ON("b", "b", "1", LABELS("app: a") COPIES("7"), SPREADS(when))
#define SPREAD(args) ONE_PASS DESCHEDULER("", "", "balance", "RemovePodsViolatingTopologySpreadConstraint", args)
#define LIFE_TIME(top, evictor, args) DESCHEDULER(top, evictor, "deschedule", "PodLifeTime", args)
#define PASS_AT(time) SETTINGS("descheduler.interval: 0s, descheduler.start: " time)

static const struct scenario kubernetes[] = {
    { "18: LowNodeUtilization", UNEVEN, LOW("", ""), "SELECT node, count(*), cause FROM evictions", "n1 4 LowNodeUtilization" },
    { "19: HighNodeUtilization", THIN, HIGH(""), WHO_WENT, "a; c" },
    { "20: RemoveDuplicates", STACKED, DUPLICATES(""), EVICTED_FROM, "n-0 2" },
    { "21: required node affinity", GOLD SILVER("1") ON("silver", "a", "1", "", NEEDS_GOLD), ONE_PASS AFFINITY("", REQUIRED), WHO_WENT, "a" },
    { "21: a limit of 0 forbids all", GOLD SILVER("1") ON("silver", "a", "1", "", NEEDS_GOLD), ONE_PASS AFFINITY("maxNoOfPodsToEvictPerNode: 0, ", REQUIRED),
      EVICTIONS_AND_REFUSED, "evicted 0; maxNoOfPodsToEvictPerNode 1" },
    { "22: PreferNoSchedule is passed over", ON_TAINTED("PreferNoSchedule"), TAINTS(""), WHO_WENT, "" },
    { "22: unless it is included", ON_TAINTED("PreferNoSchedule"), TAINTS("includePreferNoSchedule: true"), WHO_WENT, "a" },
    { "23: the least important of a conflict goes", NODE("n", "9", TIER("gold"), "") NODE("other", "9", "", "")
      ON("n", "high", "1", LABELS("app: a"), ", priority: 100" REPELS("b", "tier")) ON("n", "middle", "1", LABELS("app: a"), ", priority: 50" REPELS("b", "tier"))
      ON("n", "low", "1", LABELS("app: b"), REPELS("a", "tier")), ANTI_AFFINITY, WHO_WENT, "low" },
    { "24: topology spread", ZONES("99") SKEWED("DoNotSchedule"), SPREAD(""), EVICTED_FROM, "a 3; b 2" },
    { "25: PodLifeTime", THREE ON("n-0", "old", "1", "", "") ON("n-0", "new", "1", AT("604s"), ""),
      PASS_AT("605s") LIFE_TIME("", "", "maxPodLifeTimeSeconds: 600"), WHO_WENT, "old" },

    { "evictionLimits.node", UNEVEN, LOW("", ", evictionLimits: {node: 3}"), EVICTIONS, "3" },
    { "numberOfNodes", UNEVEN, LOW("", ", numberOfNodes: 1"), EVICTIONS, "0" },
    { "excluded namespaces", UNEVEN, LOW("", ", evictableNamespaces: {exclude: [default]}"), EVICTIONS, "0" },
    { "the nodeSelector narrows the nodes", UNEVEN, LOW("nodeSelector: 'kubernetes.io/hostname notin (n2)', ", ""), EVICTIONS, "0" },
    { "a node at its threshold is under-used", N("n", "99", "") N("m", "99", "") ON("n", "a", "1", COPIES("3"), "") ON("m", "b", "1200m", "", ""), LOW("", ""), EVICTIONS, "1" },
    { "a tainted destination is no use", N("n", "99", "") N("m", "99", TAINTED("PreferNoSchedule")) ON("n", "a", "1", COPIES("3"), ""), LOW("", ""), EVICTIONS, "0" },
    { "lower priority and then BestEffort go first", N("n", "4", "") N("m", "99", "") ON("n", "idle", "0", "", "") ON("n", "low", "1", "", ", priority: -1")
      ON("n", "busy", "1", "", "") ON("n", "high", "0", "", ", priority: 1"), LOW("", ""), WHO_WENT, "idle; low" },
    { "deviations from a mean of 50%", N("n", "99", "") N("m", "99", "") ON("n", "a", "500m", COPIES("8"), ""),
      ONE_PASS DESCHEDULER("", "", "balance", "LowNodeUtilization", "useDeviationThresholds: true, thresholds: {cpu: 30}, targetThresholds: {cpu: 25}"), EVICTIONS, "2" },
    { "nothing is packed when all are under-used", THREE ON("n-0", "a", "1", "", ""), HIGH(""), EVICTIONS, "0" },
    { "OnlyThresholdingResources", THIN ON("n3", "idle", "0", "", ""),
      ONE_PASS DESCHEDULER("", "", "balance", "HighNodeUtilization", "thresholds: {cpu: 30}, evictionModes: [OnlyThresholdingResources]"), WHO_WENT, "a; c" },
    { "excludeOwnerKinds", STACKED, DUPLICATES("excludeOwnerKinds: [ReplicaSet]"), EVICTIONS, "0" },
    { "duplicates with one usable node stay", GOLD SILVER("9") ON("gold", "a", "1", COPIES("4"), NEEDS_GOLD), DUPLICATES(""), EVICTIONS, "0" },
    { "a misplaced pod that fits nowhere stays", GOLD SILVER("99") ON("silver", "a", "65", "", NEEDS_GOLD), ONE_PASS AFFINITY("", REQUIRED),
      EVICTIONS_AND_REFUSED, "evicted 0; fits nowhere 1" },
    { "a full preferred node makes a loop", GOLD SILVER("99") ON("silver", "a", "65", "", LIKES_GOLD), EVERY("20m") AFFINITY("", PREFERRED),
      "SELECT value FROM summary WHERE metric IN ('evictions', 'disruption.loops', 'disruption.same_node')", "6; 1; 100" },
    { "a NoSchedule taint", ON_TAINTED("NoSchedule"), TAINTS("includedTaints: [k=v]"), WHO_WENT, "a" },
    { "exclusion wins", ON_TAINTED("NoSchedule"), TAINTS("includedTaints: [k=v], excludedTaints: [k]"), WHO_WENT, "" },
    { "a mutual conflict across a zone costs one pod", NODE("n", "9", IN_ZONE("a") COPIES("2"), "")
      ON("n-0", "a", "1", LABELS("app: a"), REPELS("a", ZONE_LABEL)) ON("n-1", "b", "1", LABELS("app: a"), REPELS("a", ZONE_LABEL)), ANTI_AFFINITY, WHO_WENT, "a" },
    { "soft constraints are passed over", ZONES("99") SKEWED("ScheduleAnyway"), SPREAD(""), EVICTIONS, "0" },
    { "unless they are listed", ZONES("99") SKEWED("ScheduleAnyway"), SPREAD("constraints: [ScheduleAnyway]"), EVICTIONS, "5" },
    { "topologyBalanceNodeFit", ZONES("500m") SKEWED("DoNotSchedule"), SPREAD(""), EVICTIONS_AND_REFUSED, "evicted 0; fits nowhere 5" },
    { "the age must be passed, in whole seconds", THREE ON("n-0", "a", "1", "", ""), EVERY("1s") LIFE_TIME("", "", "maxPodLifeTimeSeconds: 1000"),
      "SELECT group_concat(time_s), (SELECT value FROM summary WHERE metric = 'disruption.loops') FROM evictions", "1001.0,2002.0,3003.0 0" },
    { "states", THREE ON("n-0", "running", "1", "", "") POD("starting", "1", OWNED AT("10s"), ""),
      PASS_AT("15s") SETTINGS("pods.startDelay: 9s") LIFE_TIME("", "", "states: [Pending]"), WHO_WENT, "starting" },
    { "conditions", THREE POD("early", "1", OWNED, "") POD("late", "1", OWNED AT("20s"), ""), PASS_AT("35s") SETTINGS("pods.startDelay: 1m")
      LIFE_TIME("", "", "conditions: [{type: Ready, status: 'False', minTimeSinceLastTransitionSeconds: 30}]"), WHO_WENT, "early" },
    { "ownerKinds", THREE ON("n-0", "a", "1", "", "") POD("b", "1", OWNED_BY("StatefulSet", "s"), ", nodeName: n-0"),
      ONE_PASS LIFE_TIME("", "", "states: [Running], ownerKinds: {include: [StatefulSet]}"), WHO_WENT, "b" },
    { "one node is too few", NODE("n", "1", "", "") ON("n", "a", "1", "", ""), ONE_PASS LIFE_TIME("", "", "states: [Running]"), EVICTIONS, "0" },
};

#define EVERYONE(top, evictor) ONE_PASS LIFE_TIME(top, evictor, "states: [Running]")
#define MIXED THREE ON("n-0", "plain", "1", LABELS("app: a"), "") ON("n-0", "local", "1", "", EMPTY_DIR) ON("n-0", "critical", "1", "", CRITICAL) \
    POD("bare", "1", "", ", nodeName: n-0") POD("daemon", "1", OWNED_BY("DaemonSet", "d"), ", nodeName: n-0") \
    ON("n-1", "claim", "1", "", ", priority: 5, volumes: [{name: v, persistentVolumeClaim: {claimName: c}}]")
#define BUDGET(name, spec) OBJ("PodDisruptionBudget", name, "", ", spec: {selector: {matchLabels: {app: a}}, " spec "}")
#define SERVICE(count) THREE WORKLOAD("Deployment", "", "replicas: " count ", " TEMPLATE("1", "", ""))

static const struct scenario evictor[] = {
    { "the default protections", MIXED, EVERYONE("", ""), WHO_WENT, "claim; plain" },
    { "are recorded", MIXED, EVERYONE("", ""), REFUSED, "local storage 1; no owner 1; priority 1" },
    { "are lifted by flags", MIXED, EVERYONE("", "evictLocalStoragePods: true, evictDaemonSetPods: true, ignorePvcPods: true"), WHO_WENT, "daemon; local; plain" },
    { "and by name", MIXED, EVERYONE("", "podProtections: {defaultDisabled: [SystemCriticalPods], extraEnabled: [PodsWithPVC]}"), WHO_WENT, "critical; plain" },
    { "a priority threshold", MIXED, EVERYONE("", "priorityThreshold: {value: 5}"), WHO_WENT, "plain" },
    { "by its class", MIXED OBJ("PriorityClass", "five", "", ", value: 5"), EVERYONE("", "priorityThreshold: {name: five}"), WHO_WENT, "plain" },
    { "a label selector", MIXED, EVERYONE("", "labelSelector: {matchLabels: {app: a}}"), WHO_WENT, "plain" },
    { "pods without a budget", MIXED BUDGET("b", "minAvailable: 0"), EVERYONE("", "ignorePodsWithoutPDB: true"), WHO_WENT, "plain" },
    { "namespaces by label", THREE ON("n-0", "a", "1", "", "") ON("n-0", "b", "1", ", namespace: lab", ""),
      EVERYONE("", "namespaceLabelSelector: {matchLabels: {kubernetes.io/metadata.name: lab}}"), WHO_WENT, "b" },
    { "the evict annotation", THREE POD("bare", "1", WITH("descheduler.alpha.kubernetes.io/evict: ''"), ", nodeName: n-0"), EVERYONE("", ""),
      "SELECT next_pod_id, recovery_s, (SELECT value FROM summary WHERE metric = 'disruption.unrecovered') FROM replacements", "- - 1" },
    { "prefer-no-eviction, when mandatory", THREE ON("n-0", "a", "1", WITH("descheduler.alpha.kubernetes.io/prefer-no-eviction: 'true'"), ""),
      EVERYONE("", "noEvictionPolicy: Mandatory"), EVICTIONS_AND_REFUSED, "evicted 0; prefer-no-eviction 1" },
    { "minReplicas", SERVICE("2"), EVERYONE("", "minReplicas: 3"), EVICTIONS_AND_REFUSED, "evicted 0; minReplicas 2" },
    { "minPodAge is waited for", ON_TAINTED("NoSchedule"), EVERY("10s") DESCHEDULER("", "minPodAge: 45s", "deschedule", "RemovePodsViolatingNodeTaints", ""),
      "SELECT time_s FROM evictions", "50" },
    { "nodeFit wants another node", GOLD SILVER("1") ON("gold", "big", "2", "", "") SMALL_POD, EVERYONE("", "nodeFit: true"), WHO_WENT, "a" },
    { "with a free slot", GOLD SIZED("full", "9", "1Gi", "1", "", "") POD("bare", "0", "", ", nodeName: full") SMALL_POD, EVERYONE("", "nodeFit: true"), WHO_WENT, "" },
    { "the total limit", SERVICE("6"), EVERYONE("maxNoOfPodsToEvictTotal: 4, ", ""), EVICTIONS, "4" },
    { "the limit for a node", SERVICE("6"), EVERYONE("maxNoOfPodsToEvictPerNode: 1, ", ""), EVICTED_FROM, "n-0 1; n-1 1; n-2 1" },
    { "the limit for a namespace", SERVICE("6") ON("n-0", "b", "1", ", namespace: lab", ""), EVERYONE("maxNoOfPodsToEvictPerNamespace: 2, ", ""), EVICTIONS, "3" },
    { "a budget's refusals do not use up a limit", SERVICE("6") BUDGET("b", "maxUnavailable: 2") ON("n-0", "b", "1", AT("1s"), ""), EVERYONE("maxNoOfPodsToEvictTotal: 3, ", ""),
      EVICTIONS_AND_REFUSED, "evicted 3; disruption budget 4" },
    { "two budgets refuse outright", SERVICE("1") BUDGET("b", "minAvailable: 0") BUDGET("c", "minAvailable: 0"), EVERYONE("", ""), REFUSED, "several disruption budgets 1" },
    { "gracePeriodSeconds", SERVICE("1"), SETTINGS("pods.stopDelay: 20s, pods.startDelay: 500ms") EVERYONE("gracePeriodSeconds: 5, ", ""),
      "SELECT ended_s, round(recovery_s, 1) FROM replacements JOIN pods USING (pod_id)", "6 0.5" },
    { "an eviction breaks a gang", THREE OBJ("Job", "j", WITH("podsim/gang-minimum: '3'"), ", spec: {parallelism: 3, completions: 3, " TEMPLATE("1", LASTS("1m"), "") "}"),
      EVERYONE("maxNoOfPodsToEvictTotal: 2, ", ""), "SELECT sum(broke_gang), (SELECT value FROM summary WHERE metric = 'disruption.broken_gangs') FROM replacements", "1 1" },
};

#define GATED(controller) ONE_PASS KOORDINATOR("", "defaultJobMode: EvictDirectly, objectLimiters: {workload: {duration: 0s}}, " controller, GOLD_TO_SILVER)
#define NO_WORKLOAD_LIMITS "skipEvictionGates: [MaxMigratingPerWorkload, MaxUnavailablePerWorkload, ExpectedReplicas]"
#define TEN(on_gold, on_silver) GOLD SILVER("9") ON("gold", "a", "0", COPIES(on_gold), "") ON("silver", "b", "0", COPIES(on_silver), "") POD("unplaced", "999", OWNED, "")
#define JOBS "SELECT phase, reason, evicted_s IS NOT NULL FROM pod_migration_jobs"
#define RESERVING(controller) ONE_PASS KOORDINATOR("", "schedulerNames: [default-scheduler], " controller, GOLD_TO_SILVER ", nodeFit: false")
#define LATE_SILVER(cpu) GOLD NODE("silver", cpu, TIER("silver") AT("500ms"), "")
#define PAIR(kind) WORKLOAD(kind, "", "replicas: 2, " TEMPLATE("1", "", ""))

static const struct scenario migrations[] = {
    { "15: a third pod from one node is held", GOLD SILVER("9") ON("gold", "a", "1", COPIES("3"), ""), GATED(NO_WORKLOAD_LIMITS),
      EVICTIONS_AND_REFUSED, "evicted 2; maxMigratingPerNode 1" },
    { "15: and from other nodes is not", NODE("g", "9", TIER("gold") COPIES("3"), "") SILVER("9") ON("g-0", "a", "1", "", "") ON("g-1", "b", "1", "", "") ON("g-2", "c", "1", "", ""),
      GATED(NO_WORKLOAD_LIMITS), EVICTIONS_AND_REFUSED, "evicted 3" },
    { "16: one unavailable pod leaves room", TEN("1", "8"), GATED("maxUnavailablePerWorkload: 2"), EVICTIONS_AND_REFUSED, "evicted 1" },
    { "16: and one migrating takes it", TEN("2", "7"), GATED("maxUnavailablePerWorkload: 2"), EVICTIONS_AND_REFUSED, "evicted 1; maxUnavailablePerWorkload 1" },
    { "17: one replica", GOLD SILVER("1") SMALL_POD, GATED("maxUnavailablePerWorkload: 1"), EVICTIONS_AND_REFUSED, "evicted 0; expected replicas 1" },
    { "17: as many as the limit", GOLD SILVER("1") SMALL_POD ON("silver", "b", "0", COPIES("99"), ""), GATED("maxUnavailablePerWorkload: 100"),
      EVICTIONS_AND_REFUSED, "evicted 0; expected replicas 1" },
    { "17: more than the limit", GOLD SILVER("1") SMALL_POD ON("silver", "b", "0", COPIES("99"), ""), GATED("maxUnavailablePerWorkload: 10"), EVICTIONS_AND_REFUSED, "evicted 1" },

    { "the global limit", GOLD SILVER("9") ON("gold", "a", "1", COPIES("2"), ""), GATED(NO_WORKLOAD_LIMITS ", maxMigratingGlobally: 1"), REFUSED, "maxMigratingGlobally 1" },
    { "the namespace's", GOLD SILVER("9") ON("gold", "a", "1", COPIES("2"), ""), GATED(NO_WORKLOAD_LIMITS ", maxMigratingPerNamespace: 1"), REFUSED, "maxMigratingPerNamespace 1" },
    { "the default scheduler's pods are never moved", LATE_SILVER("9") PAIR("Deployment"), ONE_PASS KOORDINATOR("", "", GOLD_TO_SILVER),
      "SELECT count, (" EVICTIONS ") FROM notes WHERE text LIKE '%schedulerNames%'", "2 0" },
    { "nor are a Job's", LATE_SILVER("9") OBJ("Job", "j", "", ", spec: {" TEMPLATE("1", LASTS("1m"), "") "}"), GATED("skipCheckExpectedReplicas: true"),
      EVICTIONS_AND_REFUSED, "evicted 0; owner without scale 1" },
    { "the highest eviction cost", GOLD SILVER("1") ON("gold", "a", "1", WITH("scheduling.koordinator.sh/eviction-cost: '2147483647'"), ""), CUSTOM(GOLD_TO_SILVER), REFUSED, "eviction-cost 1" },
    { "arbitration lets the least important go first, at evictQPS", GOLD SILVER("9") ON("gold", "none", "1m", "", "") ON("gold", "prod", "2m", "", ", priority: 9000")
      ON("gold", "batch", "3m", "", ", priority: 5000"), ONE_PASS KOORDINATOR("", OPEN_GATES ", evictQPS: '0.5'", GOLD_TO_SILVER),
      "SELECT name, time_s FROM evictions", "batch 1.502; prod 3.502; none 5.502" },
    { "a namespace's limiter", GOLD SILVER("9") ON("gold", "a", "1", COPIES("4"), ""), ONE_PASS KOORDINATOR("", "defaultJobMode: EvictDirectly, maxMigratingPerNode: 0, "
      NO_WORKLOAD_LIMITS ", objectLimiters: {namespace: {duration: 2m, maxMigrating: 2, burst: 2}}", GOLD_TO_SILVER), "SELECT round(time_s) FROM evictions", "2; 2; 62; 122" },
    { "by default four replicas move 150 s apart or more", NODE("g", "4", TIER("gold") COPIES("2"), "") NODE("s", "32", TIER("silver") WITH("podsim/count: '2', podsim/at: 30s"), "")
      WORKLOAD("Deployment", "", "replicas: 4, " TEMPLATE("1", "", ", schedulerName: koord-scheduler")), KOORDINATOR("deschedulingInterval: 60s, ", "", GOLD_TO_SILVER),
      "SELECT round(time_s), next_pool FROM replacements ORDER BY 1", "61 silver; 211 silver; 421 silver; 571 silver" },
    { "the replacement takes the reservation", LATE_SILVER("1") PAIR("Deployment"), RESERVING(""),
      "SELECT phase, reserved_node, p.node, p.replaces = j.pod_id FROM pod_migration_jobs j JOIN pods p ON p.pod_id = claimant_id", "Succeeded silver silver 1" },
    { "without one it goes back", LATE_SILVER("1") WORKLOAD("Deployment", "", "replicas: 2, " TEMPLATE("1", "", ", topologySpreadConstraints: [{maxSkew: 1, topologyKey: x, whenUnsatisfiable: ScheduleAnyway}]")),
      GATED(""), "SELECT next_node, next_pool FROM replacements", "gold gold" },
    { "a reservation keeps others out until its job times out", LATE_SILVER("1") PAIR("Deployment") BUDGET("b", "maxUnavailable: 0") POD("rival", "1", AT("9s"), ", nodeSelector: {tier: silver}"),
      RESERVING("defaultJobTTL: 1m"), "SELECT reason, j.ended_s, round(scheduled_s) FROM pod_migration_jobs j, pods p WHERE p.name = 'rival'", "Timeout 61 61" },
    { "an unschedulable reservation evicts nothing", LATE_SILVER("500m") PAIR("Deployment"), RESERVING(""), JOBS, "Failed Timeout 0" },
    { "and goes on once there is room", LATE_SILVER("500m") NODE("silver", "1", TIER("silver") AT("1m"), "") PAIR("Deployment"), RESERVING(""), JOBS, "Succeeded - 1" },
    { "a job without a time limit ends with the run", LATE_SILVER("500m") PAIR("Deployment"), RESERVING("defaultJobTTL: 0s"), JOBS, "Running - 0" },
    { "the reserved node goes", GOLD NODE("silver", "1", TIER("silver") WITH("podsim/at: 500ms, podsim/until: 9s"), "") PAIR("Deployment") BUDGET("b", "maxUnavailable: 0"),
      RESERVING(""), JOBS, "Failed ReservationExpired 0" },
    { "another pod takes the reservation", LATE_SILVER("1") PAIR("Deployment") BUDGET("b", "minAvailable: 9") WORKLOAD("Deployment", AT("9s"), "replicas: 3, " TEMPLATE("1", "", "")),
      RESERVING(""), JOBS, "Failed ForbiddenMigratePod 0" },
    { "the pod goes first", GOLD SILVER("1") ON("gold", "a", "1", WITH("podsim/until: 1200ms"), ""), CUSTOM(GOLD_TO_SILVER), JOBS, "Failed MissingPod 0" },
    { "Delete asks no budget", LATE_SILVER("1") PAIR("Deployment") BUDGET("b", "maxUnavailable: 0"), GATED("evictionPolicy: Delete"), JOBS, "Succeeded - 1" },
    { "SoftEviction only annotates", LATE_SILVER("1") PAIR("Deployment"), GATED("evictionPolicy: SoftEviction"), "SELECT reason, (" EVICTIONS ") FROM pod_migration_jobs", "Timeout 0" },
    { "a StatefulSet's job stalls on the token that it spent", LATE_SILVER("1") PAIR("StatefulSet"), RESERVING(""), JOBS, "Failed Timeout 1" },
    { "upstream's plugins make jobs too", ON_TAINTED("NoSchedule"), ONE_PASS DOCUMENT("DeschedulerConfiguration", "profiles: [{pluginConfig: [{name: MigrationController, args: {" OPEN_GATES "}}], "
      "plugins: {deschedule: {enabled: [{name: RemovePodsViolatingNodeTaints}]}}}]"), "SELECT cause, phase FROM pod_migration_jobs", "RemovePodsViolatingNodeTaints Succeeded" },
    { "or DefaultEvictor evicts at once", GOLD SILVER("1") SMALL_POD, ONE_PASS DOCUMENT("DeschedulerConfiguration", "profiles: [{pluginConfig: [{name: CustomPriority, args: {" GOLD_TO_SILVER "}}], "
      "plugins: {balance: {enabled: [{name: CustomPriority}]}, evict: {disabled: [{name: '*'}], enabled: [{name: DefaultEvictor}]}, filter: {disabled: [{name: '*'}]}}}]"),
      "SELECT time_s, (SELECT count(*) FROM pod_migration_jobs) FROM evictions", "1 0" },
};

static const struct limit_row { const char *name; struct workload_limit limit; int32_t replicas, pods; } limits[] = {
    { "14: unset",               { 0 },                  6,  2 },
    { "14: 80% is rounded down", { true, { 80, true } }, 6,  4 },
    { "14: a number",            { true, { 5, false } }, 6,  5 },
    { "14: at most the replicas", { true, { 7, false } }, 6, 6 },
    { "0 becomes 1",             { true, { 0, false } }, 6,  1 },
    { "unset, with 3",           { 0 },                  3,  1 },
    { "unset, with 19",          { 0 },                  19, 1 },
    { "unset, with 30",          { 0 },                  30, 3 },
};

#define USAGE(args) DESCHEDULER("", "", "balance", "LowNodeUtilization", args)

static const struct policy_mistake mistakes[] = {
    { "1: no evictionOrder", KOORDINATOR("", "", ""), "policy:2: CustomPriority: evictionOrder has fewer than 2 tiers" },
    { "1: one tier", KOORDINATOR("", "", "evictionOrder: [" NODES_OF("gold") "]"), "fewer than 2 tiers" },
    { "2: two tiers share a name", KOORDINATOR("", "", "evictionOrder: [" NODES_OF("gold") ", " NODES_OF("gold") "]"), "are named gold" },
    { "a tier without a selector", KOORDINATOR("", "", "evictionOrder: [" NODES_OF("gold") ", {name: b}]"), "has no nodeSelector" },
    { "podSelector for podSelectors", KOORDINATOR("", "", GOLD_TO_SILVER ", podSelector: {}"), "unknown field CustomPriority.podSelector" },
    { "a malformed pod selector", KOORDINATOR("", "", GOLD_TO_SILVER ", podSelectors: [{selector: {matchExpressions: [{key: a, operator: Like}]}}]"), "operator is \"Like\"" },
    { "an unknown field", KOORDINATOR("interval: 1m, ", "", GOLD_TO_SILVER), "unknown field interval" },
    { "an interval without a unit", KOORDINATOR("deschedulingInterval: 60, ", "", GOLD_TO_SILVER), "deschedulingInterval: " },
    { "a negative limit", KOORDINATOR("", "maxMigratingPerNode: -1", GOLD_TO_SILVER), "maxMigratingPerNode is -1" },
    { "both lists of namespaces", KOORDINATOR("", "namespaces: {include: [a], exclude: [b]}", GOLD_TO_SILVER), "both include and exclude" },
    { "no evictions a second", KOORDINATOR("", "evictQPS: 0", GOLD_TO_SILVER), "evictQPS is \"0\"" },
    { "an unknown job mode", KOORDINATOR("", "defaultJobMode: Evict", GOLD_TO_SILVER), "EvictDirectly ReservationFirst" },
    { "another plugin's args", KOORDINATOR("", "kind: CustomPriorityArgs", GOLD_TO_SILVER), "write MigrationControllerArgs" },
    { "no evictor", DOCUMENT("DeschedulerConfiguration", "profiles: [{plugins: {evict: {disabled: [{name: '*'}]}}}]"), "leaves no plugin" },
    { "a mistyped kind", DOCUMENT("Deschedulerpolicy", "profiles: []"), "write DeschedulerPolicy" },
    { "the old version", "{apiVersion: descheduler/v1alpha1, kind: DeschedulerPolicy, strategies: {}}", "convert the file" },
    { "a mistyped plugin", DESCHEDULER("", "", "balance", "RemoveDuplicate", ""), "did you mean RemoveDuplicates?" },
    { "Koordinator's plugin", DESCHEDULER("", "", "balance", "CustomPriority", ""), "is Koordinator's plugin" },
    { "the wrong point", DESCHEDULER("", "", "deschedule", "RemoveDuplicates", ""), "enable it under plugins.balance" },
    { "no thresholds", USAGE(""), "thresholds names 0 resources" },
    { "over 100%", USAGE("thresholds: {cpu: 120}"), "thresholds.cpu is \"120\"" },
    { "unlike thresholds", USAGE("thresholds: {cpu: 20}, targetThresholds: {memory: 50}"), "name different resources" },
    { "crossed thresholds", USAGE("thresholds: {cpu: 60}, targetThresholds: {cpu: 50}"), "above targetThresholds.cpu" },
    { "no criterion", LIFE_TIME("", "", ""), "PodLifeTime: it has no criterion" },
    { "old and new protections", EVERYONE("", "ignorePvcPods: true, podProtections: {extraEnabled: [PodsWithPVC]}"), "mixed with the older" },
    { "an open bracket", EVERYONE("nodeSelector: 'a in (b', ", ""), "nodeSelector is \"a in (b\"" },
    { "a colon for an equals sign", EVERYONE("nodeSelector: 'a: b', ", ""), "write a selector such as" },
};
/* clang-format on */

static void check_limit(void **state)
{
    const struct limit_row *row = *state;
    assert_int_equal(workload_limit_of(row->limit, row->replicas), row->pods);
}

int main(void)
{
    return RUN_TABLE(custom_priority, check_scenario) + RUN_TABLE(kubernetes, check_scenario) +
               RUN_TABLE(evictor, check_scenario) + RUN_TABLE(migrations, check_scenario) +
               RUN_TABLE(limits, check_limit) + RUN_TABLE(mistakes, check_policy_mistake) !=
           0;
}
