/* Kueue: quotas, cohorts, flavors, order, preemption, waitForPodsReady, and queues that it would refuse. */
#include "tests/support/kueue_scenario.h"

/* clang-format off */
#define TWO_POOLS(spot) \
    NODE("cheap", "99", LABELS("pool: spot"), "") NODE("dear", "99", LABELS("pool: own"), "") \
    FLAVOR("spot", "nodeLabels: {pool: spot}" spot) FLAVOR("own", "nodeLabels: {pool: own}")
#define BOTH(spot, own) QUOTA("spot", spot) ", " QUOTA("own", own)
#define TIMEOUTS "SELECT DISTINCT round(time_s) FROM evictions"

static const struct scenario quotas[] = {
    { .name = "a job waits for quota",
      .input = ROOMY QUEUE("q", "4", "") JOB("a", "q", "3", "0s") JOB("b", "q", "2", "1s"),
      .policy = KUEUE,
      .sql = STARTS,
      .expected = "a 0; b 100" },
    { .name = "a job has no pods until it is admitted",
      .input = ROOMY QUEUE("q", "4", "") JOB("a", "q", "3", "0s") JOB("b", "q", "2", "1s"),
      .policy = KUEUE,
      .sql = "SELECT queue, submitted_s, round(min(created_s)) FROM jobs JOIN pods ON job = jobs.name "
             "WHERE job = 'b'",
      .expected = "q 1 100" },
    { .name = "the last of the quota can be used",
      .input = ROOMY QUEUE("q", "4", "") JOB("a", "q", "3", "0s") JOB("b", "q", "1", "1s"),
      .policy = KUEUE,
      .sql = STARTS,
      .expected = "a 0; b 1" },
    { .name = "pods that succeed give their quota back",
      .input = ROOMY QUEUE("q", "2", "") JOB("b", "q", "1", "1s")
               OBJ("Job", "a", TO("q"),
                   ", spec: {parallelism: 2, completions: 3, " TEMPLATE("1", LASTS("10s"), "") "}"),
      .policy = KUEUE,
      .sql = STARTS,
      .expected = "a 0; b 10" },
    { .name = "a job that is too large never starts, and the run ends",
      .input = ROOMY QUEUE("q", "4", "") JOB("a", "q", "5", "0s") JOB("b", "q", "1", "1s"),
      .policy = KUEUE,
      .sql = "SELECT name, round(placed_s), round(end_s) FROM jobs, (SELECT end_s FROM runs)",
      .expected = "a - 101; b 1 101" },
    { .name = "a job that requests a resource without a quota never starts",
      .input = ROOMY QUEUE("q", "4", "") JOB("b", "q", "1", "1s")
               JOB_WITH("a", "q", "1", "0s", ", overhead: {memory: 1Gi}"),
      .policy = KUEUE,
      .sql = STARTS,
      .expected = "b 1" },
    { .name = "an excluded resource needs no quota",
      .input = ROOMY QUEUE("q", "4", "") JOB_WITH("a", "q", "1", "0s", ", overhead: {memory: 1Gi}"),
      .policy = CONFIGURATION("v1beta1", "resources: {excludeResourcePrefixes: [mem]}"),
      .sql = STARTS,
      .expected = "a 0" },
    { .name = "pods may have a quota",
      .input = ROOMY JOB("a", "q", "2", "0s") JOB("b", "q", "1", "1s")
               CLUSTER_QUEUE("q",
                   "resourceGroups: [{coveredResources: [cpu, pods], "
                   "flavors: [{name: f, resources: [{name: cpu, nominalQuota: 9}, "
                   "{name: pods, nominalQuota: 2}]}]}]"),
      .policy = KUEUE,
      .sql = STARTS,
      .expected = "a 0; b 100" },
    { .name = "a setting changes a quota",
      .input = ROOMY QUEUE("q", "4", "") JOB("a", "q", "3", "0s") JOB("b", "q", "2", "1s"),
      .policy = POLICY("use: [kueue], settings: {queues.q.quota.cpu: 5}"),
      .sql = STARTS,
      .expected = "a 0; b 1" },
    { .name = "services and single pods need no admission",
      .input = ROOMY QUEUE("default", "0", "") POD("p", "1", "", "")
               WORKLOAD("Deployment", "", TEMPLATE("1", "", "")),
      .policy = KUEUE,
      .sql = "SELECT count(node) FROM pods",
      .expected = "2" },
    { .name = "a pod that names a queue waits, with that cause",
      .input = ROOMY QUEUE("q", "1", "") JOB("a", "q", "1", "0s") POD("p", "1", TO("q") AT("1s"), ""),
      .policy = KUEUE,
      .sql = "SELECT cause, detail, round(seconds) FROM causes WHERE seconds > 1",
      .expected = "queue quota q 99" },
    { .name = "a job that is running at the start counts against quota",
      .input = ROOMY QUEUE("q", "1", "") POD("p", "2", TO("q") LASTS("30s"), ", nodeName: n")
               JOB("a", "q", "1", "0s"),
      .policy = KUEUE,
      .sql = "SELECT round(placed_s) FROM jobs WHERE name = 'a'",
      .expected = "30" },
    { .name = "a queue on hold admits nothing",
      .input = ROOMY QUEUE("q", "4", ", stopPolicy: Hold") QUEUE("r", "4", "") JOB("a", "q", "1", "0s")
               JOB("b", "r", "1", "0s"),
      .policy = KUEUE,
      .sql = STARTS,
      .expected = "b 0" },
    { .name = "a queue admits nothing from namespaces outside its selector",
      .input = ROOMY QUEUE("r", "4", "") JOB("a", "q", "1", "0s") JOB("b", "r", "1", "0s")
               CLUSTER_QUEUE("q",
                   "namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: lab}}, "
                   "resourceGroups: [{coveredResources: [cpu], flavors: [" QUOTA("f", "4") "]}]"),
      .policy = KUEUE,
      .sql = STARTS,
      .expected = "b 0" },
    { .name = "admissions obey the client's rate limit",
      .input = ROOMY QUEUE("q", "9", "") JOB("a", "q", "1", "0s") JOB("b", "q", "1", "0s"),
      .policy = CONFIGURATION("v1beta1", "clientConnection: {qps: 0.2, burst: 1}"),
      .sql = STARTS,
      .expected = "a 0; b 5" },
};

#define BACKLOG(strategy) \
    ROOMY QUEUE("q", "4", strategy) JOB("a", "q", "3", "0s") JOB("b", "q", "4", "1s") \
    JOB("c", "q", "1", "2s")
static const struct scenario order[] = {
    { .name = "BestEffortFIFO lets a small job pass",
      .input = BACKLOG(""),
      .policy = KUEUE,
      .sql = STARTS,
      .expected = "a 0; b 102; c 2" },
    { .name = "StrictFIFO lets no job pass",
      .input = BACKLOG(", queueingStrategy: StrictFIFO"),
      .policy = KUEUE,
      .sql = STARTS,
      .expected = "a 0; b 100; c 200" },
    { .name = "priority goes before age",
      .input = ROOMY QUEUE("q", "1", "") JOB("a", "q", "1", "0s") JOB("b", "q", "1", "1s")
               RANKED("c", "q", "1", "2s", "5"),
      .policy = KUEUE,
      .sql = STARTS,
      .expected = "a 0; b 200; c 100" },
    { .name = "a head within its quota goes before a borrower",
      .input = ROOMY MEMBER("q", "2", "") MEMBER("r", "0", "") JOB("a", "q", "2", "0s")
               RANKED("b", "r", "2", "1s", "5") JOB("c", "q", "2", "2s"),
      .policy = KUEUE,
      .sql = STARTS,
      .expected = "a 0; b 200; c 100" },
    { .name = "a strict head keeps its quota from borrowers",
      .input = ROOMY MEMBER("q", "4", ", queueingStrategy: StrictFIFO") MEMBER("r", "0", "")
               JOB("a", "q", "2", "0s") JOB("b", "q", "4", "1s") JOB("c", "r", "1", "2s"),
      .policy = KUEUE,
      .sql = STARTS,
      .expected = "a 0; b 100; c 200" },
};

#define TWO_JOBS(pods) JOB("a", "q", pods, "0s") JOB("b", "q", "1", "1s")
static const struct scenario cohorts[] = {
    { .name = "a queue borrows what its cohort leaves idle",
      .input = ROOMY MEMBER("q", "2", "") MEMBER("r", "4", "") TWO_JOBS("6"),
      .policy = KUEUE,
      .sql = STARTS,
      .expected = "a 0; b 100" },
    { .name = "a queue does not borrow from another cohort",
      .input = ROOMY MEMBER("q", "2", "") QUEUE("r", "4", ", cohortName: other") TWO_JOBS("2"),
      .policy = KUEUE,
      .sql = STARTS,
      .expected = "a 0; b 100" },
    { .name = "a queue borrows up to its borrowingLimit",
      .input = ROOMY MEMBER("q", "2, borrowingLimit: 1", "") MEMBER("r", "4", "") TWO_JOBS("3"),
      .policy = KUEUE,
      .sql = STARTS,
      .expected = "a 0; b 100" },
    { .name = "a queue borrows up to the lender's lendingLimit",
      .input = ROOMY MEMBER("q", "2", "") MEMBER("r", "4, lendingLimit: 1", "") TWO_JOBS("3")
               JOB("c", "r", "3", "2s"),
      .policy = KUEUE,
      .sql = STARTS,
      .expected = "a 0; b 100; c 2" },
    { .name = "a lender waits for what it lent",
      .input = ROOMY MEMBER("q", "2", "") MEMBER("r", "2", "") JOB("a", "q", "4", "0s")
               JOB("b", "r", "1", "1s"),
      .policy = KUEUE,
      .sql = STARTS,
      .expected = "a 0; b 100" },
};

static const struct scenario flavors[] = {
    { .name = "flavors are filled in order, and steer the pods",
      .input = TWO_POOLS("") QUEUE_OF("q", BOTH("2", "2"), "") JOB("a", "q", "2", "0s")
               JOB("b", "q", "2", "1s"),
      .policy = KUEUE,
      .sql = NODES_USED,
      .expected = "a cheap; b dear" },
    { .name = "a node selector rules out a flavor",
      .input = TWO_POOLS("") QUEUE_OF("q", BOTH("2", "2"), "")
               JOB_WITH("a", "q", "2", "0s", ", nodeSelector: {pool: own}"),
      .policy = KUEUE,
      .sql = NODES_USED,
      .expected = "a dear" },
    { .name = "a taint rules out a flavor",
      .input = TWO_POOLS(", nodeTaints: [{key: spot, effect: NoSchedule}]") QUEUE_OF("q", BOTH("9", "9"), "")
               JOB("a", "q", "2", "0s")
               JOB_WITH("b", "q", "2", "0s", ", tolerations: [{key: spot, operator: Exists}]"),
      .policy = KUEUE,
      .sql = NODES_USED,
      .expected = "a dear; b cheap" },
    { .name = "a flavor's tolerations go to the pods",
      .input = NODE("n", "9", "", ", spec: {taints: [{key: gpu, effect: NoSchedule}]}")
               FLAVOR("f", "tolerations: [{key: gpu, operator: Exists}]") QUEUE("q", "2", "")
               JOB("a", "q", "2", "0s"),
      .policy = KUEUE,
      .sql = NODES_USED,
      .expected = "a n" },
    { .name = "borrowing comes before the next flavor",
      .input = TWO_POOLS("") QUEUE_OF("q", BOTH("0", "2"), ", cohort: all")
               QUEUE_OF("r", BOTH("2", "0"), ", cohort: all") JOB("a", "q", "2", "0s"),
      .policy = KUEUE,
      .sql = NODES_USED,
      .expected = "a cheap" },
    { .name = "whenCanBorrow: TryNextFlavor puts the next flavor before borrowing",
      .input = TWO_POOLS("")
               QUEUE_OF("q", BOTH("0", "2"),
                        ", cohort: all, flavorFungibility: {whenCanBorrow: TryNextFlavor}")
               QUEUE_OF("r", BOTH("2", "0"), ", cohort: all") JOB("a", "q", "2", "0s"),
      .policy = KUEUE,
      .sql = NODES_USED,
      .expected = "a dear" },
    { .name = "the next flavor comes before preemption",
      .input = TWO_POOLS("") QUEUE_OF("q", BOTH("2", "2"), PREEMPTS("withinClusterQueue: LowerPriority"))
               JOB("a", "q", "2", "0s") RANKED("b", "q", "2", "1s", "5"),
      .policy = KUEUE,
      .sql = NODES_USED,
      .expected = "a cheap; b dear" },
    { .name = "whenCanPreempt: Preempt puts preemption before the next flavor",
      .input = TWO_POOLS("")
               QUEUE_OF("q", BOTH("2", "2"),
                        PREEMPTS("withinClusterQueue: LowerPriority")
                        ", flavorFungibility: {whenCanPreempt: Preempt}")
               JOB("a", "q", "2", "0s") RANKED("b", "q", "2", "1s", "5"),
      .policy = KUEUE,
      .sql = NODES_USED,
      .expected = "a cheap; a dear; b cheap" },
};

#define LENT(rules, priority) \
    ROOMY MEMBER("q", "2", PREEMPTS(rules)) MEMBER("r", "2", "") JOB("a", "r", "2", "0s") \
    JOB("b", "r", "2", "1s") RANKED("c", "q", "2", "10s", priority)
#define TO_BORROW(rules) \
    ROOMY MEMBER("q", "1", PREEMPTS("reclaimWithinCohort: Any" rules)) MEMBER("r", "1", "") \
    MEMBER("s", "2", "") RANKED("a", "r", "3", "0s", "3") RANKED("b", "q", "2", "10s", "5")
static const struct scenario preemption[] = {
    { .name = "by default no job is preempted",
      .input = ROOMY QUEUE("q", "2", "") JOB("a", "q", "2", "0s") RANKED("b", "q", "1", "10s", "5"),
      .policy = KUEUE,
      .sql = STARTS,
      .expected = "a 0; b 100" },
    { .name = "a victim loses all its pods, and starts again",
      .input = ROOMY QUEUE("q", "2", PREEMPTS("withinClusterQueue: LowerPriority")) JOB("a", "q", "2", "0s")
               RANKED("b", "q", "1", "10s", "5"),
      .policy = KUEUE,
      .sql = "SELECT job, outcome, count(*), round(min(scheduled_s)), round(max(ended_s)) FROM pods "
             "GROUP BY 1, 2",
      .expected = "a evicted 2 0 10; a succeeded 2 110 210; b succeeded 1 10 110" },
    { .name = "victims are chosen by lowest priority, then latest admission",
      .input = ROOMY QUEUE("q", "3", PREEMPTS("withinClusterQueue: LowerPriority")) JOB("a", "q", "1", "0s")
               JOB("b", "q", "1", "1s") RANKED("c", "q", "1", "2s", "1") RANKED("d", "q", "1", "10s", "5"),
      .policy = KUEUE,
      .sql = EVICTED,
      .expected = "b preemption 1" },
    { .name = "a candidate that is not needed is spared",
      .input = ROOMY QUEUE("q", "4", PREEMPTS("withinClusterQueue: LowerPriority")) JOB("a", "q", "3", "0s")
               JOB("b", "q", "1", "1s") RANKED("c", "q", "3", "10s", "5"),
      .policy = KUEUE,
      .sql = EVICTED,
      .expected = "a preemption 3" },
    { .name = "no job is evicted if evictions would not free enough",
      .input = ROOMY QUEUE("q", "4", PREEMPTS("withinClusterQueue: LowerPriority")) JOB("a", "q", "1", "0s")
               RANKED("b", "q", "3", "1s", "9") RANKED("c", "q", "2", "10s", "5"),
      .policy = KUEUE,
      .sql = EVICTED,
      .expected = "" },
    { .name = "an older job may preempt a newer one of equal priority",
      .input = ROOMY QUEUE("q", "3", PREEMPTS("withinClusterQueue: LowerOrNewerEqualPriority"))
               JOB("a", "q", "2", "0s") JOB("b", "q", "3", "1s") JOB("c", "q", "1", "50s"),
      .policy = KUEUE,
      .sql = EVICTED,
      .expected = "c preemption 1" },
    { .name = "a lender reclaims only what was borrowed",
      .input = LENT("reclaimWithinCohort: Any", "0"),
      .policy = KUEUE,
      .sql = EVICTED,
      .expected = "b reclaim 2" },
    { .name = "LowerPriority spares jobs of equal priority",
      .input = LENT("reclaimWithinCohort: LowerPriority", "0"),
      .policy = KUEUE,
      .sql = EVICTED,
      .expected = "" },
    { .name = "LowerPriority evicts jobs of lower priority",
      .input = LENT("reclaimWithinCohort: LowerPriority", "1"),
      .policy = KUEUE,
      .sql = EVICTED,
      .expected = "b reclaim 2" },
    { .name = "by default no job reclaims in order to borrow",
      .input = TO_BORROW(""),
      .policy = KUEUE,
      .sql = EVICTED,
      .expected = "" },
    { .name = "borrowWithinCohort lets a job reclaim in order to borrow",
      .input = TO_BORROW(", borrowWithinCohort: {policy: LowerPriority}"),
      .policy = KUEUE,
      .sql = EVICTED,
      .expected = "a reclaim 3" },
    { .name = "borrowWithinCohort obeys maxPriorityThreshold",
      .input = TO_BORROW(", borrowWithinCohort: {policy: LowerPriority, maxPriorityThreshold: 2}"),
      .policy = KUEUE,
      .sql = EVICTED,
      .expected = "" },
    { .name = "a Job gives back its quota as its pods begin to stop",
      .input = LENT("reclaimWithinCohort: Any", "0"),
      .policy = POLICY("use: [kueue], settings: {pods.stopDelay: 7s}"),
      .sql = "SELECT round(placed_s) FROM jobs WHERE name = 'c'",
      .expected = "10" },
};

#define CRAMPED NODE("n", "2", "", "") FLAVOR("f", "") QUEUE("q", "9", "") JOB("a", "q", "3", "0s")
static const struct scenario readiness[] = {
    { .name = "without waitForPodsReady a job may run in part for ever",
      .input = CRAMPED,
      .policy = CONFIGURATION("v1beta2", "featureGates: {DisableWaitForPodsReady: true}"),
      .sql = "SELECT count(node), (SELECT count(*) FROM evictions) FROM pods",
      .expected = "2 0" },
    { .name = "with waitForPodsReady the job is evicted, backs off, and the run ends",
      .input = CRAMPED,
      .policy = WAITING(""),
      .sql = TIMEOUTS,
      .expected = "300; 660; 1080" },
    { .name = "the timeout and the backoff can be set",
      .input = CRAMPED,
      .policy = WAITING(", timeout: 10s, requeuingStrategy: {backoffBaseSeconds: 4, backoffMaxSeconds: 6}"),
      .sql = TIMEOUTS,
      .expected = "10; 24; 40" },
    { .name = "backoffLimitCount deactivates a job",
      .input = CRAMPED NODE("m", "9", AT("1h"), ""),
      .policy = WAITING(", requeuingStrategy: {backoffLimitCount: 1}"),
      .sql = "SELECT count(*), sum(outcome = 'evicted') FROM pods",
      .expected = "6 6" },
    { .name = "without a limit, a new node gives a paused job another try",
      .input = CRAMPED NODE("m", "9", AT("1h"), ""),
      .policy = WAITING(""),
      .sql = "SELECT round(placed_s), outcome FROM jobs",
      .expected = "3600 succeeded" },
    { .name = "a job that is not ready blocks admission",
      .input = CRAMPED JOB("b", "q", "1", "1s"),
      .policy = WAITING(""),
      .sql = "SELECT round(created_s) FROM pods WHERE job = 'b'",
      .expected = "300" },
    { .name = "blockAdmission: false lets other jobs be admitted",
      .input = CRAMPED JOB("b", "q", "1", "1s"),
      .policy = WAITING(", blockAdmission: false"),
      .sql = "SELECT round(min(created_s)) FROM pods WHERE job = 'b'",
      .expected = "1" },
    { .name = "in v1beta2 waitForPodsReady needs no `enable`",
      .input = CRAMPED,
      .policy = CONFIGURATION("v1beta2", "waitForPodsReady: {timeout: 10s}"),
      .sql = TIMEOUTS,
      .expected = "10; 80; 210" },
    { .name = "a job that starts in time is left alone",
      .input = ROOMY QUEUE("q", "9", "") JOB("a", "q", "3", "0s") JOB("b", "q", "3", "0s"),
      .policy = WAITING(", timeout: 10s") SETTINGS("pods.startDelay: 5s"),
      .sql = STARTS,
      .expected = "a 0; b 5" },
    { .name = "waitForPodsReady breaks a deadlock",
      .input = NODE("n", "4", "", "") FLAVOR("f", "") QUEUE("q", "9", "") JOB("a", "q", "3", "0s")
               JOB("b", "q", "3", "0s"),
      .policy = WAITING(", blockAdmission: false"),
      .sql = "SELECT sum(outcome = 'succeeded') FROM jobs",
      .expected = "2" },
};

static const struct scenario gang_waits[] = {
    { .name = "a queue that has run out",
      .input = BACKLOG(""),
      .policy = KUEUE,
      .sql = WAIT_REASON("b"),
      .expected = "queue quota q queue q has run out of cpu in flavor f: the job needs 4, "
                  "and 1 is available (3 in use, nominal quota 4)" },
    { .name = "a queue that is too small",
      .input = ROOMY MEMBER("q", "2", "") MEMBER("r", "1", "") JOB("a", "q", "5", "0s")
               JOB("b", "q", "1", "0s"),
      .policy = KUEUE,
      .sql = WAIT_REASON("a"),
      .expected = "queue quota q queue q can never have enough cpu in flavor f: the job needs 5, "
                  "and the most that the queue can get is 3" },
    { .name = "a job behind the head of a StrictFIFO queue",
      .input = ROOMY QUEUE("q", "4", ", queueingStrategy: StrictFIFO") JOB("a", "q", "5", "0s")
               JOB("b", "q", "1", "1s") POD("p", "1", LASTS("9s"), ""),
      .policy = KUEUE,
      .sql = WAIT_REASON("b"),
      .expected = "queue quota q it is behind default/a in a StrictFIFO queue, and for that job, "
                  "queue q can never have enough cpu in flavor f: the job needs 5, "
                  "and the most that the queue can get is 4" },
    { .name = "a time-out keeps its pods' cause",
      .input = CRAMPED,
      .policy = WAITING(""),
      .sql = WAIT_REASON("a"),
      .expected = "shortage cpu only 2 of its 3 pods were ready after waitForPodsReady's 300 s; "
                  "it has been evicted for that 3 times" },
    { .name = "queues are entitled to their nominal quotas",
      .input = TWO_POOLS("") QUEUE_OF("q", BOTH("2", "3"), "") JOB("a", "q", "2", "0s"),
      .policy = KUEUE,
      .sql = "SELECT DISTINCT entitled FROM queue_shares WHERE queue = 'q' AND resource = 'cpu'",
      .expected = "5" },
};

static const struct scenario warnings[] = {
    { .name = "ordinary queues raise no warning",
      .input = ROOMY QUEUE("q", "4", "") JOB("a", "q", "1", "0s"),
      .policy = KUEUE,
      .sql = WARNINGS,
      .expected = "" },
    { .name = "a topology request in a queue that podsim has guessed",
      .input = NODE("n", "9", "", "")
               OBJ("Job", "a", "",
                   ", spec: {"
                   TEMPLATE("1", WITH("podsim/duration: 1s, kueue.x-k8s.io/podset-required-topology: rack"),
                            "") "}"),
      .policy = KUEUE,
      .sql = "SELECT count(node), (SELECT count(*) FROM notes WHERE text LIKE 'jobs ask for a topology%') FROM pods",
      .expected = "1 1" },
    { .name = "a missing Topology, and admission checks without a delay",
      .input = NODE("n", "9", "", "") FLAVOR("f", "topologyName: t") QUEUE("q", "4", ", admissionChecks: [c]")
               JOB("a", "q", "1", "0s"),
      .policy = KUEUE,
      .sql = "SELECT example FROM notes WHERE kind = 'warning' ORDER BY 1",
      .expected = "Topology t; admissionChecks default/a" },
    { .name = "fields of the Configuration",
      .input = ROOMY QUEUE("q", "4", "") JOB("a", "q", "1", "0s"),
      .policy = CONFIGURATION("v1beta1", "health: {healthProbeBindAddress: x}, resources: {transformations: [{input: a}]}"),
      .sql = WARNINGS,
      .expected = "1 Kueue Configurations have the field transformations, which is not modelled and is ignored" },
};

static const struct policy_mistake refusals[] = {
    { .name = "a mistyped strategy",
      .policy = KUEUE QUEUE("q", "4", ", queueingStrategy: FIFO"),
      .message = "ClusterQueue q: queueingStrategy is \"FIFO\"; write one of: BestEffortFIFO StrictFIFO" },
    { .name = "a quota that is no quantity",
      .policy = KUEUE QUEUE("q", "lots", ""),
      .message = "ClusterQueue q: nominalQuota: " },
    { .name = "a limit without a cohort",
      .policy = KUEUE QUEUE("q", "4, borrowingLimit: 1", ""),
      .message = "the queue has no cohort" },
    { .name = "lending more than it has",
      .policy = KUEUE MEMBER("q", "4, lendingLimit: 5", ""),
      .message = "the lendingLimit of cpu is above its nominalQuota" },
    { .name = "a covered resource without a quota",
      .policy = KUEUE
                CLUSTER_QUEUE("q",
                    "resourceGroups: [{coveredResources: [cpu, memory], flavors: [" QUOTA("f", "1") "]}]"),
      .message = "the flavor f has no nominalQuota for memory" },
    { .name = "a flavor twice",
      .policy = KUEUE QUEUE_OF("q", QUOTA("f", "1") ", " QUOTA("f", "2"), ""),
      .message = "the flavor f is listed twice" },
    { .name = "borrowWithinCohort alone",
      .policy = KUEUE MEMBER("q", "4", PREEMPTS("borrowWithinCohort: {policy: LowerPriority}")),
      .message = "reclaimWithinCohort is Never" },
    { .name = "a time-out without a unit",
      .policy = WAITING(", timeout: 300"),
      .message = "waitForPodsReady.timeout: " },
    { .name = "an unknown version",
      .policy = CONFIGURATION("v2", "namespace: x"),
      .message = "write one of: config.kueue.x-k8s.io/v1beta1" },
};
/* clang-format on */

int main(void)
{
    int failures = RUN_TABLE(quotas, check_scenario);
    failures += RUN_TABLE(order, check_scenario);
    failures += RUN_TABLE(cohorts, check_scenario);
    failures += RUN_TABLE(flavors, check_scenario);
    failures += RUN_TABLE(preemption, check_scenario);
    failures += RUN_TABLE(readiness, check_scenario);
    failures += RUN_TABLE(gang_waits, check_scenario);
    failures += RUN_TABLE(warnings, check_scenario);
    failures += RUN_TABLE(refusals, check_policy_mistake);
    return failures != 0;
}
