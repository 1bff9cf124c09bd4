/* Kueue: quotas, cohorts, flavors, order, preemption, waitForPodsReady, and queues that it would refuse. */
#include "tests/support/gang_scenario.h"

/* clang-format off */
#define KUEUE POLICY("use: [kueue]")
#define CONFIGURATION(version, body) "---\n{apiVersion: config.kueue.x-k8s.io/" version ", kind: Configuration, " body "}\n"
#define WAITING(fields) CONFIGURATION("v1beta1", "waitForPodsReady: {enable: true" fields "}")
#define FLAVOR(name, spec) KUEUE_OBJECT("ResourceFlavor", name, "", spec)
#define QUOTA(flavor, cpu) "{name: " flavor ", resources: [{name: cpu, nominalQuota: " cpu "}]}"
#define CLUSTER_QUEUE(name, spec) KUEUE_OBJECT("ClusterQueue", name, "", spec) KUEUE_OBJECT("LocalQueue", "to-" name, "", "clusterQueue: " name)
#define QUEUE_OF(name, flavors, more) CLUSTER_QUEUE(name, "namespaceSelector: {}, resourceGroups: [{coveredResources: [cpu], flavors: [" flavors "]}]" more)
#define QUEUE(name, cpu, more) QUEUE_OF(name, QUOTA("f", cpu), more)
#define MEMBER(name, cpu, more) QUEUE(name, cpu, ", cohort: all" more)
#define TO(queue) LABELS("kueue.x-k8s.io/queue-name: to-" queue)
#define JOB_WITH(name, queue, pods, at, more) OBJ("Job", name, TO(queue) AT(at), ", spec: {parallelism: " pods ", completions: " pods ", " TEMPLATE("1", LASTS("100s"), more) "}")
#define JOB(name, queue, pods, at) JOB_WITH(name, queue, pods, at, "")
#define RANKED(name, queue, pods, at, priority) JOB_WITH(name, queue, pods, at, ", priority: " priority)
#define ROOMY NODE("n", "99", "", "") FLAVOR("f", "")
#define PREEMPTS(rules) ", preemption: {" rules "}"
#define WARNINGS "SELECT count, text FROM notes WHERE kind = 'warning'"
#define VERDICT(job) "SELECT cause, detail, message FROM job_causes WHERE name = '" job "' ORDER BY seconds DESC LIMIT 1"
#define STARTS "SELECT job, round(min(scheduled_s)) FROM pods GROUP BY 1"
#define EVICTED "SELECT job, cause, count(*) FROM evictions JOIN (SELECT pod_id, job FROM pods) USING (pod_id) GROUP BY 1, 2"
#define NODES_USED "SELECT DISTINCT job, node FROM pods ORDER BY 1, 2"
#define TWO_POOLS(spot) NODE("cheap", "99", LABELS("pool: spot"), "") NODE("dear", "99", LABELS("pool: own"), "") \
    FLAVOR("spot", "nodeLabels: {pool: spot}" spot) FLAVOR("own", "nodeLabels: {pool: own}")
#define BOTH(spot, own) QUOTA("spot", spot) ", " QUOTA("own", own)
#define TIMEOUTS "SELECT DISTINCT round(time_s) FROM evictions"

static const struct scenario quotas[] = {
    { "a job waits for quota", ROOMY QUEUE("q", "4", "") JOB("a", "q", "3", "0s") JOB("b", "q", "2", "1s"), KUEUE, STARTS, "a 0; b 100" },
    { "and has no pods until then", ROOMY QUEUE("q", "4", "") JOB("a", "q", "3", "0s") JOB("b", "q", "2", "1s"), KUEUE,
      "SELECT queue, submitted_s, round(min(created_s)) FROM jobs JOIN pods ON job = jobs.name WHERE job = 'b'", "q 1 100" },
    { "the last of the quota can be used", ROOMY QUEUE("q", "4", "") JOB("a", "q", "3", "0s") JOB("b", "q", "1", "1s"), KUEUE, STARTS, "a 0; b 1" },
    { "pods that succeed give theirs back", ROOMY QUEUE("q", "2", "") JOB("b", "q", "1", "1s")
      OBJ("Job", "a", TO("q"), ", spec: {parallelism: 2, completions: 3, " TEMPLATE("1", LASTS("10s"), "") "}"), KUEUE, STARTS, "a 0; b 10" },
    { "a job that is too large never starts, and the run ends", ROOMY QUEUE("q", "4", "") JOB("a", "q", "5", "0s") JOB("b", "q", "1", "1s"), KUEUE,
      "SELECT name, round(placed_s), round(end_s) FROM jobs, (SELECT end_s FROM runs)", "a - 101; b 1 101" },
    { "so with a resource that has no quota", ROOMY QUEUE("q", "4", "") JOB("b", "q", "1", "1s") JOB_WITH("a", "q", "1", "0s", ", overhead: {memory: 1Gi}"), KUEUE, STARTS, "b 1" },
    { "unless it is excluded", ROOMY QUEUE("q", "4", "") JOB_WITH("a", "q", "1", "0s", ", overhead: {memory: 1Gi}"),
      CONFIGURATION("v1beta1", "resources: {excludeResourcePrefixes: [mem]}"), STARTS, "a 0" },
    { "pods may have a quota", ROOMY JOB("a", "q", "2", "0s") JOB("b", "q", "1", "1s")
      CLUSTER_QUEUE("q", "resourceGroups: [{coveredResources: [cpu, pods], flavors: [{name: f, resources: [{name: cpu, nominalQuota: 9}, {name: pods, nominalQuota: 2}]}]}]"), KUEUE, STARTS, "a 0; b 100" },
    { "a setting changes a quota", ROOMY QUEUE("q", "4", "") JOB("a", "q", "3", "0s") JOB("b", "q", "2", "1s"), POLICY("use: [kueue], settings: {queues.q.quota.cpu: 5}"), STARTS, "a 0; b 1" },
    { "services and lone pods pass", ROOMY QUEUE("default", "0", "") POD("p", "1", "", "") WORKLOAD("Deployment", "", TEMPLATE("1", "", "")), KUEUE, "SELECT count(node) FROM pods", "2" },
    { "a pod that names a queue waits, with that cause", ROOMY QUEUE("q", "1", "") JOB("a", "q", "1", "0s") POD("p", "1", TO("q") AT("1s"), ""), KUEUE,
      "SELECT cause, detail, round(seconds) FROM causes WHERE seconds > 1", "queue quota q 99" },
    { "a job that is found running has its quota", ROOMY QUEUE("q", "1", "") POD("p", "2", TO("q") LASTS("30s"), ", nodeName: n") JOB("a", "q", "1", "0s"), KUEUE, "SELECT round(placed_s) FROM jobs WHERE name = 'a'", "30" },
    { "a queue on hold admits nothing", ROOMY QUEUE("q", "4", ", stopPolicy: Hold") QUEUE("r", "4", "") JOB("a", "q", "1", "0s") JOB("b", "r", "1", "0s"), KUEUE, STARTS, "b 0" },
    { "nor does one for other namespaces", ROOMY QUEUE("r", "4", "") JOB("a", "q", "1", "0s") JOB("b", "r", "1", "0s")
      CLUSTER_QUEUE("q", "namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: lab}}, resourceGroups: [{coveredResources: [cpu], flavors: [" QUOTA("f", "4") "]}]"), KUEUE, STARTS, "b 0" },
    { "admissions take tokens", ROOMY QUEUE("q", "9", "") JOB("a", "q", "1", "0s") JOB("b", "q", "1", "0s"), CONFIGURATION("v1beta1", "clientConnection: {qps: 0.2, burst: 1}"), STARTS, "a 0; b 5" },
};

#define BACKLOG(strategy) ROOMY QUEUE("q", "4", strategy) JOB("a", "q", "3", "0s") JOB("b", "q", "4", "1s") JOB("c", "q", "1", "2s")
static const struct scenario order[] = {
    { "BestEffortFIFO lets a small job pass", BACKLOG(""), KUEUE, STARTS, "a 0; b 102; c 2" },
    { "StrictFIFO does not", BACKLOG(", queueingStrategy: StrictFIFO"), KUEUE, STARTS, "a 0; b 100; c 200" },
    { "priority goes before age", ROOMY QUEUE("q", "1", "") JOB("a", "q", "1", "0s") JOB("b", "q", "1", "1s") RANKED("c", "q", "1", "2s", "5"), KUEUE, STARTS, "a 0; b 200; c 100" },
    { "a head within its quota goes before a borrower", ROOMY MEMBER("q", "2", "") MEMBER("r", "0", "") JOB("a", "q", "2", "0s") RANKED("b", "r", "2", "1s", "5") JOB("c", "q", "2", "2s"), KUEUE, STARTS, "a 0; b 200; c 100" },
    { "a strict head keeps its quota from borrowers", ROOMY MEMBER("q", "4", ", queueingStrategy: StrictFIFO") MEMBER("r", "0", "") JOB("a", "q", "2", "0s") JOB("b", "q", "4", "1s") JOB("c", "r", "1", "2s"),
      KUEUE, STARTS, "a 0; b 100; c 200" },
};

#define TWO_JOBS(pods) JOB("a", "q", pods, "0s") JOB("b", "q", "1", "1s")
static const struct scenario cohorts[] = {
    { "a queue borrows what its cohort leaves idle", ROOMY MEMBER("q", "2", "") MEMBER("r", "4", "") TWO_JOBS("6"), KUEUE, STARTS, "a 0; b 100" },
    { "but not from another cohort", ROOMY MEMBER("q", "2", "") QUEUE("r", "4", ", cohortName: other") TWO_JOBS("2"), KUEUE, STARTS, "a 0; b 100" },
    { "up to its borrowingLimit", ROOMY MEMBER("q", "2, borrowingLimit: 1", "") MEMBER("r", "4", "") TWO_JOBS("3"), KUEUE, STARTS, "a 0; b 100" },
    { "and the lender's lendingLimit", ROOMY MEMBER("q", "2", "") MEMBER("r", "4, lendingLimit: 1", "") TWO_JOBS("3") JOB("c", "r", "3", "2s"), KUEUE, STARTS, "a 0; b 100; c 2" },
    { "a lender waits for what it lent", ROOMY MEMBER("q", "2", "") MEMBER("r", "2", "") JOB("a", "q", "4", "0s") JOB("b", "r", "1", "1s"), KUEUE, STARTS, "a 0; b 100" },
};

static const struct scenario flavors[] = {
    { "flavors are filled in order, and steer the pods", TWO_POOLS("") QUEUE_OF("q", BOTH("2", "2"), "") JOB("a", "q", "2", "0s") JOB("b", "q", "2", "1s"), KUEUE, NODES_USED, "a cheap; b dear" },
    { "a node selector rules one out", TWO_POOLS("") QUEUE_OF("q", BOTH("2", "2"), "") JOB_WITH("a", "q", "2", "0s", ", nodeSelector: {pool: own}"), KUEUE, NODES_USED, "a dear" },
    { "so does a taint", TWO_POOLS(", nodeTaints: [{key: spot, effect: NoSchedule}]") QUEUE_OF("q", BOTH("9", "9"), "") JOB("a", "q", "2", "0s") JOB_WITH("b", "q", "2", "0s", ", tolerations: [{key: spot, operator: Exists}]"),
      KUEUE, NODES_USED, "a dear; b cheap" },
    { "a flavor's tolerations go to the pods", NODE("n", "9", "", ", spec: {taints: [{key: gpu, effect: NoSchedule}]}") FLAVOR("f", "tolerations: [{key: gpu, operator: Exists}]") QUEUE("q", "2", "") JOB("a", "q", "2", "0s"), KUEUE, NODES_USED, "a n" },
    { "borrowing comes before the next flavor", TWO_POOLS("") QUEUE_OF("q", BOTH("0", "2"), ", cohort: all") QUEUE_OF("r", BOTH("2", "0"), ", cohort: all") JOB("a", "q", "2", "0s"), KUEUE, NODES_USED, "a cheap" },
    { "unless the queue says otherwise", TWO_POOLS("") QUEUE_OF("q", BOTH("0", "2"), ", cohort: all, flavorFungibility: {whenCanBorrow: TryNextFlavor}") QUEUE_OF("r", BOTH("2", "0"), ", cohort: all") JOB("a", "q", "2", "0s"),
      KUEUE, NODES_USED, "a dear" },
    { "the next flavor comes before preemption", TWO_POOLS("") QUEUE_OF("q", BOTH("2", "2"), PREEMPTS("withinClusterQueue: LowerPriority")) JOB("a", "q", "2", "0s") RANKED("b", "q", "2", "1s", "5"), KUEUE, NODES_USED, "a cheap; b dear" },
    { "unless the queue says otherwise, too", TWO_POOLS("") QUEUE_OF("q", BOTH("2", "2"), PREEMPTS("withinClusterQueue: LowerPriority") ", flavorFungibility: {whenCanPreempt: Preempt}") JOB("a", "q", "2", "0s") RANKED("b", "q", "2", "1s", "5"),
      KUEUE, NODES_USED, "a cheap; a dear; b cheap" },
};

#define LENT(rules, priority) ROOMY MEMBER("q", "2", PREEMPTS(rules)) MEMBER("r", "2", "") JOB("a", "r", "2", "0s") JOB("b", "r", "2", "1s") RANKED("c", "q", "2", "10s", priority)
#define TO_BORROW(rules) ROOMY MEMBER("q", "1", PREEMPTS("reclaimWithinCohort: Any" rules)) MEMBER("r", "1", "") MEMBER("s", "2", "") RANKED("a", "r", "3", "0s", "3") RANKED("b", "q", "2", "10s", "5")
static const struct scenario preemption[] = {
    { "by default nobody is preempted", ROOMY QUEUE("q", "2", "") JOB("a", "q", "2", "0s") RANKED("b", "q", "1", "10s", "5"), KUEUE, STARTS, "a 0; b 100" },
    { "a victim goes whole, and starts again", ROOMY QUEUE("q", "2", PREEMPTS("withinClusterQueue: LowerPriority")) JOB("a", "q", "2", "0s") RANKED("b", "q", "1", "10s", "5"), KUEUE,
      "SELECT job, outcome, count(*), round(min(scheduled_s)), round(max(ended_s)) FROM pods GROUP BY 1, 2", "a evicted 2 0 10; a succeeded 2 110 210; b succeeded 1 10 110" },
    { "the lowest and then the latest go first", ROOMY QUEUE("q", "3", PREEMPTS("withinClusterQueue: LowerPriority")) JOB("a", "q", "1", "0s") JOB("b", "q", "1", "1s") RANKED("c", "q", "1", "2s", "1") RANKED("d", "q", "1", "10s", "5"),
      KUEUE, EVICTED, "b preemption 1" },
    { "one that is not needed is spared", ROOMY QUEUE("q", "4", PREEMPTS("withinClusterQueue: LowerPriority")) JOB("a", "q", "3", "0s") JOB("b", "q", "1", "1s") RANKED("c", "q", "3", "10s", "5"), KUEUE, EVICTED, "a preemption 3" },
    { "nobody goes if it would not be enough", ROOMY QUEUE("q", "4", PREEMPTS("withinClusterQueue: LowerPriority")) JOB("a", "q", "1", "0s") RANKED("b", "q", "3", "1s", "9") RANKED("c", "q", "2", "10s", "5"), KUEUE, EVICTED, "" },
    { "an older equal may preempt", ROOMY QUEUE("q", "3", PREEMPTS("withinClusterQueue: LowerOrNewerEqualPriority")) JOB("a", "q", "2", "0s") JOB("b", "q", "3", "1s") JOB("c", "q", "1", "50s"), KUEUE, EVICTED, "c preemption 1" },
    { "a lender reclaims only what was borrowed", LENT("reclaimWithinCohort: Any", "0"), KUEUE, EVICTED, "b reclaim 2" },
    { "LowerPriority spares equals", LENT("reclaimWithinCohort: LowerPriority", "0"), KUEUE, EVICTED, "" },
    { "and takes the lower", LENT("reclaimWithinCohort: LowerPriority", "1"), KUEUE, EVICTED, "b reclaim 2" },
    { "nobody reclaims in order to borrow", TO_BORROW(""), KUEUE, EVICTED, "" },
    { "without borrowWithinCohort", TO_BORROW(", borrowWithinCohort: {policy: LowerPriority}"), KUEUE, EVICTED, "a reclaim 3" },
    { "which has a threshold", TO_BORROW(", borrowWithinCohort: {policy: LowerPriority, maxPriorityThreshold: 2}"), KUEUE, EVICTED, "" },
    { "the preemptor waits for its victims to stop", LENT("reclaimWithinCohort: Any", "0"), POLICY("use: [kueue], settings: {pods.stopDelay: 7s}"), "SELECT round(placed_s) FROM jobs WHERE name = 'c'", "17" },
};

#define CRAMPED NODE("n", "2", "", "") FLAVOR("f", "") QUEUE("q", "9", "") JOB("a", "q", "3", "0s")
static const struct scenario readiness[] = {
    { "without it a job may run in part for ever", CRAMPED, KUEUE, "SELECT count(node), (SELECT count(*) FROM evictions) FROM pods", "2 0" },
    { "with it the job is evicted, backs off, and the run ends", CRAMPED, WAITING(""), TIMEOUTS, "300; 660; 1080" },
    { "the times may be set", CRAMPED, WAITING(", timeout: 10s, requeuingStrategy: {backoffBaseSeconds: 4, backoffMaxSeconds: 6}"), TIMEOUTS, "10; 24; 40" },
    { "a limit deactivates it", CRAMPED NODE("m", "9", AT("1h"), ""), WAITING(", requeuingStrategy: {backoffLimitCount: 1}"), "SELECT count(*), sum(outcome = 'evicted') FROM pods", "6 6" },
    { "otherwise a new node gives it another try", CRAMPED NODE("m", "9", AT("1h"), ""), WAITING(""), "SELECT round(placed_s), outcome FROM jobs", "3600 succeeded" },
    { "it blocks admission meanwhile", CRAMPED JOB("b", "q", "1", "1s"), WAITING(""), "SELECT round(created_s) FROM pods WHERE job = 'b'", "300" },
    { "unless told not to", CRAMPED JOB("b", "q", "1", "1s"), WAITING(", blockAdmission: false"), "SELECT round(min(created_s)) FROM pods WHERE job = 'b'", "1" },
    { "in v1beta2 the section is the switch", CRAMPED, CONFIGURATION("v1beta2", "waitForPodsReady: {timeout: 10s}"), TIMEOUTS, "10; 80; 210" },
    { "a job that starts in time is left alone", ROOMY QUEUE("q", "9", "") JOB("a", "q", "3", "0s") JOB("b", "q", "3", "0s"), WAITING(", timeout: 10s") SETTINGS("pods.startDelay: 5s"), STARTS, "a 0; b 5" },
    { "it breaks a deadlock", NODE("n", "4", "", "") FLAVOR("f", "") QUEUE("q", "9", "") JOB("a", "q", "3", "0s") JOB("b", "q", "3", "0s"), WAITING(", blockAdmission: false"), "SELECT sum(outcome = 'succeeded') FROM jobs", "2" },
};

static const struct scenario gang_waits[] = {
    { "a queue that has run out", BACKLOG(""), KUEUE, VERDICT("b"),
      "queue quota q queue q has run out of cpu in flavor f: the job needs 4, and 1 is available (3 in use, nominal quota 4)" },
    { "one that is too small", ROOMY MEMBER("q", "2", "") MEMBER("r", "1", "") JOB("a", "q", "5", "0s") JOB("b", "q", "1", "0s"), KUEUE, VERDICT("a"),
      "queue quota q queue q can never have enough cpu in flavor f: the job needs 5, and the most that the queue can get is 3" },
    { "behind a strict head", ROOMY QUEUE("q", "4", ", queueingStrategy: StrictFIFO") JOB("a", "q", "5", "0s") JOB("b", "q", "1", "1s") POD("p", "1", LASTS("9s"), ""), KUEUE, VERDICT("b"),
      "queue quota q it is behind default/a in a StrictFIFO queue, and for that job, queue q can never have enough cpu in flavor f: the job needs 5, and the most that the queue can get is 4" },
    { "a time-out keeps its pods' cause", CRAMPED, WAITING(""), VERDICT("a"),
      "shortage cpu only 2 of its 3 pods were running after waitForPodsReady's 300 s; it has been evicted for that 3 times" },
    { "queues are entitled to their nominal quotas", TWO_POOLS("") QUEUE_OF("q", BOTH("2", "3"), "") JOB("a", "q", "2", "0s"), KUEUE,
      "SELECT DISTINCT entitled FROM queue_shares WHERE queue = 'q' AND resource = 'cpu'", "5" },
};

static const struct scenario warnings[] = {
    { "ordinary queues raise none", ROOMY QUEUE("q", "4", "") JOB("a", "q", "1", "0s"), KUEUE, WARNINGS, "" },
    { "a topology request", ROOMY QUEUE("q", "4", "") OBJ("Job", "a", TO("q"), ", spec: {" TEMPLATE("1", WITH("podsim/duration: 1s, kueue.x-k8s.io/podset-required-topology: rack"), "") "}"),
      KUEUE, WARNINGS " AND text LIKE '%topology%'", "1 gangs ask for a topology (Kueue's topology-aware scheduling), which podsim does not model" },
    { "fields of queues and flavors", NODE("n", "9", "", "") FLAVOR("f", "topologyName: t") QUEUE("q", "4", ", admissionChecks: [c]") JOB("a", "q", "1", "0s"), KUEUE, WARNINGS,
      "1 ClusterQueues have the field admissionChecks, which is not modelled; 1 ResourceFlavors have the field topologyName, which is not modelled" },
    { "fields of the Configuration", ROOMY QUEUE("q", "4", "") JOB("a", "q", "1", "0s"), CONFIGURATION("v1beta1", "health: {healthProbeBindAddress: x}, fairSharing: {enable: true}"), WARNINGS,
      "1 Kueue Configurations have the field fairSharing, which is not modelled" },
};

static const struct policy_mistake refusals[] = {
    { "a mistyped strategy", KUEUE QUEUE("q", "4", ", queueingStrategy: FIFO"), "ClusterQueue q: queueingStrategy is \"FIFO\"; write one of: BestEffortFIFO StrictFIFO" },
    { "a quota that is no quantity", KUEUE QUEUE("q", "lots", ""), "ClusterQueue q: nominalQuota: " },
    { "a limit without a cohort", KUEUE QUEUE("q", "4, borrowingLimit: 1", ""), "the queue has no cohort" },
    { "lending more than it has", KUEUE MEMBER("q", "4, lendingLimit: 5", ""), "the lendingLimit of cpu is above its nominalQuota" },
    { "a covered resource without a quota", KUEUE CLUSTER_QUEUE("q", "resourceGroups: [{coveredResources: [cpu, memory], flavors: [" QUOTA("f", "1") "]}]"), "the flavor f has no nominalQuota for memory" },
    { "a flavor twice", KUEUE QUEUE_OF("q", QUOTA("f", "1") ", " QUOTA("f", "2"), ""), "the flavor f is listed twice" },
    { "borrowWithinCohort alone", KUEUE MEMBER("q", "4", PREEMPTS("borrowWithinCohort: {policy: LowerPriority}")), "reclaimWithinCohort is Never" },
    { "a time-out without a unit", WAITING(", timeout: 300"), "waitForPodsReady.timeout: " },
    { "an unknown version", CONFIGURATION("v2", "namespace: x"), "write one of: config.kueue.x-k8s.io/v1beta1" },
};
/* clang-format on */

int main(void)
{
    return RUN_TABLE(quotas, check_scenario) | RUN_TABLE(order, check_scenario) |
           RUN_TABLE(cohorts, check_scenario) | RUN_TABLE(flavors, check_scenario) |
           RUN_TABLE(preemption, check_scenario) | RUN_TABLE(readiness, check_scenario) |
           RUN_TABLE(gang_waits, check_scenario) | RUN_TABLE(warnings, check_scenario) |
           RUN_TABLE(refusals, check_policy_mistake);
}
