/* test_native_gangs.c - Kubernetes' own gangs: how they are declared, placed, kept together and preempted */
#include "tests/support/gang_scenario.h"

/* clang-format off */
#define NATIVE POLICY("use: [native-gang]")
#define NATIVE_OF(release) POLICY("use: [native-gang], settings: {kubernetes.version: '" release "'}")
#define GROUP(name, meta, spec) CUSTOM("scheduling.k8s.io/v1beta1", "PodGroup", name, meta, spec)
#define AT_LEAST(count) "schedulingPolicy: {gang: {minCount: " count "}}"
#define JOINS(name) ", schedulingGroup: {podGroupName: " name "}"
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are string literals */
#define JOB(name, pods, cpu, lasts, meta, pod_spec, job_spec) \
    CUSTOM("batch/v1", "Job", name, meta, \
           "parallelism: " pods ", completions: " pods ", " TEMPLATE(cpu, LASTS(lasts), pod_spec) job_spec)
#define GANG_WITH(name, pods, cpu, lasts, meta, group, pod_spec) \
    GROUP(name, meta, AT_LEAST(pods) group) JOB(name, pods, cpu, lasts, meta, JOINS(name) pod_spec, "")
/* NOLINTEND(bugprone-macro-parentheses) */
#define NATIVE_GANG(name, pods, cpu, lasts, meta) GANG_WITH(name, pods, cpu, lasts, meta, "", "")
#define URGENT(name, pods, cpu, meta) GANG_WITH(name, pods, cpu, "20s", meta, ", priority: 5", ", priority: 5")
#define WHOLE ", disruptionMode: {all: {}}"
#define IN_ONE_RACK ", schedulingConstraints: {topology: [{key: rack}]}"
#define RACKED(name, cpu, rack) NODE(name, cpu, LABELS("rack: " rack), "")
#define SERVICE(replicas) WORKLOAD("Deployment", "", "replicas: " replicas ", " TEMPLATE("1", "", ""))
#define GATED ", schedulingGates: [{name: x}]"
#define ONE_SHORT NODES("n", "2", "1", "0s")
#define LATE NODE("late", "1", AT("30s"), "")

#define STARTS_TOGETHER "SELECT count(node), min(scheduled_s) >= 30, max(scheduled_s) - min(scheduled_s) < 1 FROM pods"
#define WAIT_REASON "SELECT cause, message FROM job_causes WHERE name = 'g' ORDER BY seconds DESC LIMIT 1"
#define WHEN(name) "SELECT round(scheduled_s) FROM pods WHERE name = '" name "'"
#define BOUND_AND_EVICTED "SELECT count(node), (SELECT count(*) FROM evictions) FROM pods WHERE job = 'g'"
#define NOTED(pattern) "SELECT kind, count FROM notes WHERE text LIKE '%" pattern "%'"
#define NODES_OF_G "SELECT DISTINCT node FROM pods WHERE job = 'g' ORDER BY 1"

static const struct scenario declarations[] = {
    { .name = "a PodGroup gives the minimum",
      .input = ONE_SHORT LATE NATIVE_GANG("g", "3", "1", "5s", ""),
      .policy = NATIVE,
      .sql = STARTS_TOGETHER,
      .expected = "3 1 1" },
    { .name = "a Job's spec.scheduling needs all its pods by default",
      .input = ONE_SHORT LATE JOB("g", "3", "1", "5s", "", "", ", scheduling: {schedulingPolicy: {gang: {}}}"),
      .policy = NATIVE,
      .sql = STARTS_TOGETHER,
      .expected = "3 1 1" },
    { .name = "a Workload of v1.35 gives the minimum",
      .input = ONE_SHORT LATE
               CUSTOM("scheduling.k8s.io/v1alpha1", "Workload", "w", "",
                      "podGroups: [{name: workers, policy: {gang: {minCount: 3}}}]")
               JOB("g", "3", "1", "5s", "", ", workloadRef: {name: w, podGroup: workers}", ""),
      .policy = NATIVE_OF("1.35"),
      .sql = STARTS_TOGETHER,
      .expected = "3 1 1" },
    { .name = "under the basic policy pods start one by one",
      .input = ONE_SHORT GROUP("g", "", "schedulingPolicy: {basic: {}}") JOB("g", "3", "1", "1h", "", JOINS("g"), ""),
      .policy = NATIVE,
      .sql = "SELECT count(*) FROM pods WHERE scheduled_s < 1",
      .expected = "2" },
    { .name = "another system's gang is a PodGroup too",
      .input = ONE_SHORT LATE GANG("g", "3", "1", "5s", "", ""),
      .policy = NATIVE,
      .sql = STARTS_TOGETHER,
      .expected = "3 1 1" },
    { .name = "Coscheduling takes a native gang",
      .input = ONE_SHORT LATE NATIVE_GANG("g", "3", "1", "5s", ""),
      .policy = POLICY("use: [coscheduling]"),
      .sql = STARTS_TOGETHER,
      .expected = "3 1 1" },
    { .name = "a missing PodGroup is a guess",
      .input = ONE_SHORT JOB("g", "3", "1", "5s", "", JOINS("g"), ""),
      .policy = NATIVE,
      .sql = NOTED("PodGroups are not in the input"),
      .expected = "guess 1" },
    { .name = "a CompositePodGroup is not dropped in silence",
      .input = ONE_SHORT GANG_WITH("g", "2", "1", "5s", "", ", parentCompositePodGroupName: all", ""),
      .policy = NATIVE,
      .sql = "SELECT value FROM summary WHERE metric = 'omissions'",
      .expected = "1" },
    { .name = "a release without native gangs is a guess",
      .input = ONE_SHORT NATIVE_GANG("g", "2", "1", "5s", ""),
      .policy = NATIVE_OF("1.34"),
      .sql = NOTED("GangScheduling"),
      .expected = "guess 1" },
};

static const struct scenario placement[] = {
    { .name = "a gang that lacks one node holds nothing",
      .input = NODES("n", "10", "1", "0s") NATIVE_GANG("g", "11", "1", "60s", "") POD("p", "1", AT("10s"), ""),
      .policy = NATIVE,
      .sql = WHEN("p"),
      .expected = "10" },
    { .name = "in v1.35 it holds its nodes for five minutes",
      .input = NODES("n", "10", "1", "0s") NATIVE_GANG("g", "11", "1", "60s", "") POD("p", "1", AT("10s"), ""),
      .policy = NATIVE_OF("1.35"),
      .sql = WHEN("p"),
      .expected = "300" },
    { .name = "members above the minimum follow when they fit",
      .input = NODE("n", "3", "", "") LATE GROUP("g", "", AT_LEAST("2")) JOB("g", "4", "1", "1h", "", JOINS("g"), ""),
      .policy = NATIVE,
      .sql = "SELECT sum(scheduled_s < 1), sum(scheduled_s BETWEEN 30 AND 45) FROM pods",
      .expected = "3 1" },
    { .name = "members wait for the last to exist",
      .input = NODE("n", "9", "", "") GROUP("g", "", AT_LEAST("2")) POD("a", "1", "", JOINS("g"))
               POD("b", "1", AT("20s"), JOINS("g")),
      .policy = NATIVE,
      .sql = WHEN("a"),
      .expected = "20" },
    { .name = "a gated member does not count",
      .input = NODE("n", "9", "", "") GROUP("g", "", AT_LEAST("2")) POD("a", "1", "", JOINS("g"))
               POD("b", "1", "", JOINS("g") GATED),
      .policy = NATIVE,
      .sql = "SELECT count(node) FROM pods",
      .expected = "0" },
    { .name = "members see one another's anti-affinity",
      .input = NODES("n", "2", "9", "0s")
               GANG_WITH("g", "3", "1", "5s", "", "",
                         ", affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
                         "[{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: a}}}]}}"),
      .policy = NATIVE,
      .sql = "SELECT count(node) FROM pods",
      .expected = "0" },
    { .name = "the wait reason gives the amounts",
      .input = NODES("n", "10", "6", "0s") NODES("late", "2", "6", "100s") NATIVE_GANG("g", "12", "4", "60s", ""),
      .policy = NATIVE,
      .sql = WAIT_REASON,
      .expected = "fragmentation 10 of its 12 members fit; 2 more need 8 cpu, and 20 is free, "
                  "but at most 2 on one node, where a member needs 4" },
    { .name = "a gang that never fits is not retried in a quiet week",
      .input = ONE_SHORT NATIVE_GANG("g", "3", "1", "5s", "") POD("p", "0", LASTS("168h"), ""),
      .policy = NATIVE,
      .sql = "SELECT count(node), max(attempts) <= 3 FROM pods WHERE job = 'g'",
      .expected = "0 1" },
    { .name = "a group whose priority is not its pods' is refused",
      .input = ONE_SHORT GANG_WITH("g", "2", "1", "5s", "", "", ", priority: 5") POD("p", "0", LASTS("1m"), ""),
      .policy = NATIVE_OF("1.37"),
      .sql = WAIT_REASON,
      .expected = "constraint its pods' priority differs from its PodGroup's" },
};

static const struct scenario topology[] = {
    { .name = "members share a value of the key",
      .input = RACKED("a1", "2", "a") RACKED("b1", "2", "b") RACKED("b2", "1", "b")
               GANG_WITH("g", "3", "1", "5s", "", IN_ONE_RACK, ""),
      .policy = NATIVE,
      .sql = NODES_OF_G,
      .expected = "b1; b2" },
    { .name = "the fullest domain that fits is chosen",
      .input = RACKED("a1", "16", "a") RACKED("b1", "4", "b") GANG_WITH("g", "3", "1", "5s", "", IN_ONE_RACK, ""),
      .policy = NATIVE,
      .sql = NODES_OF_G,
      .expected = "b1" },
    { .name = "the topology is the cause if the gang fits without it",
      .input = RACKED("a1", "2", "a") RACKED("b1", "2", "b") GANG_WITH("g", "3", "1", "5s", "", IN_ONE_RACK, "")
               POD("p", "0", LASTS("1m"), ""),
      .policy = NATIVE,
      .sql = WAIT_REASON,
      .expected = "constraint its members fit in the cluster, but not within one value of rack" },
    { .name = "a policy that ignores the topology says so",
      .input = RACKED("a1", "2", "a") RACKED("b1", "2", "b") GANG_WITH("g", "3", "1", "5s", "", IN_ONE_RACK, ""),
      .policy = POLICY("use: [coscheduling]"),
      .sql = NOTED("one topology domain"),
      .expected = "warning 1" },
};

static const struct scenario preemption[] = {
    { .name = "a gang preempts for all its members at once",
      .input = NODES("n", "4", "1", "0s") SERVICE("4") URGENT("g", "3", "1", AT("10s")),
      .policy = NATIVE,
      .sql = BOUND_AND_EVICTED,
      .expected = "3 3" },
    { .name = "a gang that cannot fit evicts nobody",
      .input = NODES("n", "4", "1", "0s") SERVICE("4") URGENT("g", "6", "1", AT("10s")),
      .policy = NATIVE,
      .sql = BOUND_AND_EVICTED,
      .expected = "0 0" },
    { .name = "a gang loses only the pods that are in the way",
      .input = NODES("n", "4", "1", "0s") NATIVE_GANG("low", "4", "1", "1m", "") URGENT("g", "2", "1", AT("10s")),
      .policy = NATIVE,
      .sql = BOUND_AND_EVICTED,
      .expected = "2 2" },
    { .name = "under the disruption mode all it loses every pod",
      .input = NODES("n", "4", "1", "0s") GANG_WITH("low", "4", "1", "1m", "", WHOLE, "")
               URGENT("g", "2", "1", AT("10s")),
      .policy = NATIVE,
      .sql = BOUND_AND_EVICTED,
      .expected = "2 4" },
    { .name = "a single pod also preempts such a gang as a whole",
      .input = NODES("n", "4", "1", "0s") GANG_WITH("low", "4", "1", "1m", "", WHOLE, "")
               POD("p", "1", AT("10s"), ", priority: 5"),
      .policy = NATIVE,
      .sql = "SELECT count(*) FROM evictions",
      .expected = "4" },
    { .name = "victims are chosen within one domain",
      .input = RACKED("a1", "1", "a") RACKED("b1", "1", "b") RACKED("b2", "1", "b") SERVICE("3")
               GANG_WITH("g", "2", "1", "20s", AT("10s"), IN_ONE_RACK ", priority: 5", ", priority: 5"),
      .policy = NATIVE,
      .sql = "SELECT node FROM evictions ORDER BY 1",
      .expected = "b1; b2" },
};
/* clang-format on */

int main(void)
{
    int failures = RUN_TABLE(declarations, check_scenario);
    failures += RUN_TABLE(placement, check_scenario);
    failures += RUN_TABLE(topology, check_scenario);
    failures += RUN_TABLE(preemption, check_scenario);
    return failures != 0;
}
