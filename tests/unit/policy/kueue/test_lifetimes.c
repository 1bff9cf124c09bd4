/* Kueue: its delays, the jobs that it manages, jobs that change in size, and what holds or ends an admission.
 */
#include "tests/support/kueue_scenario.h"

/* clang-format off */
#define REAL POLICY("use: [kueue]")
#define PLAIN CONFIGURATION("v1beta2", "namespace: kueue-system")

static const struct scenario delays[] = {
    { .name = "a Job's status takes a second, and the requeue another",
      .input = ROOMY QUEUE("q", "1", "") JOB("a", "q", "1", "0s") JOB("b", "q", "1", "1s"),
      .policy = REAL, .sql = STARTS, .expected = "a 0; b 102" },
    { .name = "a StrictFIFO head is not set aside",
      .input = ROOMY QUEUE("q", "1", ", queueingStrategy: StrictFIFO") JOB("a", "q", "1", "0s") JOB("b", "q", "1", "1s"),
      .policy = REAL, .sql = STARTS, .expected = "a 0; b 101" },
    { .name = "a new job can take the quota before the requeue",
      .input = ROOMY QUEUE("q", "2", "") JOB("a", "q", "2", "0s") JOB("b", "q", "2", "1s") JOB("c", "q", "1", "101400ms"),
      .policy = REAL, .sql = STARTS, .expected = "a 0; b 203; c 101" },
    { .name = "admission checks hold quota for their delay",
      .input = ROOMY QUEUE("q", "1", ", admissionChecks: [c]") JOB("a", "q", "1", "0s") JOB("b", "q", "1", "1s"),
      .policy = KUEUE SETTINGS("kueue.admissionCheckDelay: 30s"), .sql = STARTS, .expected = "a 30; b 160" },
    { .name = "a check may be for other flavors",
      .input = ROOMY QUEUE("q", "1", ", admissionChecksStrategy: {admissionChecks: [{name: c, onFlavors: [g]}]}")
               JOB("a", "q", "1", "0s"),
      .policy = KUEUE SETTINGS("kueue.admissionCheckDelay: 30s"), .sql = STARTS, .expected = "a 0" },
    { .name = "a job is preempted during its checks",
      .input = ROOMY QUEUE("q", "1", ", admissionChecks: [c]" PREEMPTS("withinClusterQueue: LowerPriority"))
               JOB("a", "q", "1", "0s") RANKED("b", "q", "1", "10s", "5"),
      .policy = KUEUE SETTINGS("kueue.admissionCheckDelay: 30s"), .sql = STARTS, .expected = "a 170; b 40" },
};

#define UNLABELLED(meta) PLAIN_JOB("a", "2", "1", "9s", meta) POD("p", "1", "", "")
#define PLACED_PODS "SELECT count(node) FROM pods"

static const struct scenario managed[] = {
    { .name = "a job without a queue goes to the LocalQueue named default",
      .input = ROOMY QUEUE("q", "1", "") KUEUE_OBJECT("LocalQueue", "default", "", "clusterQueue: q") UNLABELLED(""),
      .policy = PLAIN, .sql = PLACED_PODS, .expected = "1" },
    { .name = "kube-system is left alone",
      .input = ROOMY QUEUE("default", "1", "") UNLABELLED(", namespace: kube-system"),
      .policy = KUEUE, .sql = PLACED_PODS, .expected = "3" },
    { .name = "IgnoreUndeclared admits what has no quota",
      .input = ROOMY QUEUE("q", "4", "") JOB_WITH("a", "q", "1", "0s", ", overhead: {memory: 1Gi}"),
      .policy = CONFIGURATION("v1beta2", "resources: {quotaCheckStrategy: IgnoreUndeclared}"),
      .sql = STARTS, .expected = "a 0" },
};

#define SIZED(name, annotation, at, parallelism, completions) \
    OBJ("Job", name, TO("q") WITH("kueue.x-k8s.io/" annotation ", podsim/at: " at), \
        ", spec: {parallelism: " parallelism ", completions: " completions ", " TEMPLATE("1", LASTS("100s"), "") "}")
#define ELASTIC(at, parallelism) SIZED("a", "elastic-job: 'true'", at, parallelism, "8")
#define WAVES "SELECT job, round(scheduled_s), count(*) FROM pods GROUP BY 1, 2"
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are string literals */
#define SERVICE(replicas, meta) WORKLOAD("Deployment", TO("q") meta, "replicas: " replicas ", " TEMPLATE("1", "", ""))
/* NOLINTEND(bugprone-macro-parentheses) */
#define OUTCOMES_OF_SERVICE \
    "SELECT outcome, round(scheduled_s), count(*) FROM pods WHERE name LIKE 'a-%' GROUP BY 1, 2"

static const struct scenario sizes[] = {
    { .name = "a Job is admitted with as many pods as fit",
      .input = ROOMY QUEUE("q", "3", "") SIZED("a", "job-min-parallelism: '2'", "0s", "6", "6"),
      .policy = KUEUE, .sql = WAVES, .expected = "a 0 3; a 101 3" },
    { .name = "but not with fewer than its minimum",
      .input = ROOMY QUEUE("q", "4", "") JOB("b", "q", "3", "0s") SIZED("a", "job-min-parallelism: '2'", "1s", "4", "4"),
      .policy = KUEUE, .sql = WAVES, .expected = "a 100 4; b 0 3" },
    { .name = "an elastic Job's added pods wait for quota",
      .input = ROOMY QUEUE("q", "4", "") JOB("b", "q", "2", "0s") ELASTIC("20s", "2") ELASTIC("30s", "4"),
      .policy = KUEUE, .sql = WAVES " LIMIT 2", .expected = "a 20 2; a 100 2" },
    { .name = "an elastic Job that shrinks frees quota",
      .input = ROOMY QUEUE("q", "4", "") ELASTIC("0s", "4") JOB("b", "q", "2", "1s") ELASTIC("30s", "2"),
      .policy = KUEUE, .sql = STARTS, .expected = "a 0; b 30" },
    { .name = "a Deployment's pods are admitted one by one",
      .input = ROOMY QUEUE("q", "3", "") JOB("b", "q", "1", "0s") SERVICE("4", AT("1s")),
      .policy = KUEUE, .sql = OUTCOMES_OF_SERVICE, .expected = "pending - 1; running 1 2; running 100 1" },
    { .name = "and preempted one by one",
      .input = ROOMY QUEUE("q", "3", PREEMPTS("withinClusterQueue: LowerPriority")) SERVICE("3", "")
               RANKED("b", "q", "1", "10s", "5"),
      .policy = KUEUE, .sql = OUTCOMES_OF_SERVICE, .expected = "evicted 0 1; running 0 2; running 110 1" },
    { .name = "a waiting pod that is scaled away stops waiting",
      .input = ROOMY QUEUE("q", "2", "") JOB("b", "q", "1", "0s") SERVICE("2", AT("1s")) SERVICE("1", AT("9s"))
               JOB("c", "q", "1", "20s"),
      .policy = KUEUE, .sql = "SELECT round(placed_s) FROM jobs WHERE name = 'c'", .expected = "100" },
    { .name = "a Deployment whose pods never fit lets the run end",
      .input = NODE("n", "1", "", "") FLAVOR("f", "") QUEUE("q", "9", "") SERVICE("2", ""),
      .policy = KUEUE, .sql = "SELECT count(*) FROM pods WHERE outcome <> 'evicted'", .expected = "2" },
};

#define LIMITED(seconds) \
    OBJ("Job", "a", LABELS("kueue.x-k8s.io/queue-name: to-q, kueue.x-k8s.io/max-exec-time-seconds: '" seconds "'"), \
        ", spec: {" TEMPLATE("1", LASTS("100s"), "") "}")
#define EVICTIONS "SELECT round(time_s), cause FROM evictions"
#define STOP(at, policy) KUEUE_OBJECT("LocalQueue", "to-q", AT(at), "clusterQueue: q, stopPolicy: " policy)
#define STOPPED(policy) \
    ROOMY QUEUE("q", "2", "") JOB("a", "q", "1", "0s") STOP("10s", policy) JOB("b", "q", "1", "20s") STOP("500s", "None")

static const struct scenario endings[] = {
    { .name = "a job past its maximum execution time frees its quota for good",
      .input = ROOMY QUEUE("q", "1", "") LIMITED("30") JOB("b", "q", "1", "1s"),
      .policy = KUEUE, .sql = WAVES, .expected = "a 0 1; b 30 1" },
    { .name = "that time adds up over admissions",
      .input = ROOMY QUEUE("q", "1", PREEMPTS("withinClusterQueue: LowerPriority")) LIMITED("30")
               RANKED("b", "q", "1", "10s", "5"),
      .policy = KUEUE, .sql = EVICTIONS, .expected = "10 preemption; 130 deactivated" },
    { .name = "Hold lets running jobs finish",
      .input = STOPPED("Hold"), .policy = KUEUE, .sql = WAVES, .expected = "a 0 1; b 500 1" },
    { .name = "HoldAndDrain evicts them until the queue is started",
      .input = STOPPED("HoldAndDrain"), .policy = KUEUE, .sql = WAVES, .expected = "a 0 1; a 500 1; b 500 1" },
    { .name = "a job that loses a pod for good is evicted after the recoveryTimeout",
      .input = NODE("m", "1", WITH("podsim/until: 50s"), "") NODE("n", "1", "", "") FLAVOR("f", "") QUEUE("q", "9", "")
               JOB("a", "q", "2", "0s"),
      .policy = CONFIGURATION("v1beta2", "waitForPodsReady: {recoveryTimeout: 20s}"),
      .sql = "SELECT round(min(time_s)) FROM evictions WHERE cause = 'not-ready'", .expected = "70" },
};
/* clang-format on */

int main(void)
{
    int failures = RUN_TABLE(delays, check_scenario);
    failures += RUN_TABLE(managed, check_scenario);
    failures += RUN_TABLE(sizes, check_scenario);
    failures += RUN_TABLE(endings, check_scenario);
    return failures != 0;
}
