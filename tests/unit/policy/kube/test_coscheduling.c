/* test_coscheduling.c - Coscheduling: waiting at Permit, reserved nodes, time-outs, and runs that must end */
#include "tests/support/gang_scenario.h"

/* clang-format off */
#define WITH_ARGS(args) \
    SCHEDULER("profiles: [{plugins: {multiPoint: {enabled: [{name: Coscheduling}], " \
              "disabled: [{name: PrioritySort}]}}, pluginConfig: [{name: Coscheduling, args: {" args \
              "}}]}]")
#define COSCHEDULING POLICY("use: [coscheduling]")
#define GROUP(name, meta, spec) CUSTOM("scheduling.x-k8s.io/v1alpha1", "PodGroup", name, meta, spec)
#define BATCH_JOB(name, pods, cpu, lasts, meta, pod_meta, more) \
    CUSTOM("batch/v1", "Job", name, meta, \
           "parallelism: " pods ", completions: " pods \
           ", template: {metadata: {annotations: {podsim/duration: " lasts "}" pod_meta "}, spec: {" \
           CPU(cpu) more "}}")
#define IN_GROUP(name) LABELS("scheduling.x-k8s.io/pod-group: " name)
#define GROUPED_WITH(name, pods, cpu, lasts, meta, group, more) \
    GROUP(name, meta, "minMember: " pods group) \
    BATCH_JOB(name, pods, cpu, lasts, meta, IN_GROUP(name), more)
#define GROUPED(name, pods, cpu, lasts, meta) GROUPED_WITH(name, pods, cpu, lasts, meta, "", "")
#define MAIN_CAUSE \
    "SELECT cause, detail FROM causes WHERE name LIKE 'g-%' GROUP BY 1, 2 " \
    "ORDER BY sum(seconds) DESC LIMIT 1"
#define WAIT_REASON "SELECT cause, message FROM job_causes WHERE name = 'g' ORDER BY seconds DESC LIMIT 1"
#define WARNINGS "SELECT count, text FROM notes WHERE kind = 'warning'"
#define SPANS \
    "SELECT coalesce(job, name), count(node), round(min(scheduled_s)), round(max(scheduled_s)) FROM pods " \
    "GROUP BY 1"
#define WHEN(name) "SELECT round(scheduled_s) FROM pods WHERE name = '" name "'"
#define ENDS "SELECT count(node), round(end_s) FROM pods, runs"
#define TWELVE NODES("n", "10", "6", "0s") GROUPED("g", "12", "4", "60s", "")
#define TWO_MORE NODES("late", "2", "6", "100s")
#define ONE_SHORT(group) \
    NODES("n", "10", "1", "0s") GROUPED_WITH("g", "11", "1", "60s", "", group, "") \
    POD("p", "1", AT("10s"), "")
#define SERVICE(replicas) WORKLOAD("Deployment", "", "replicas: " replicas ", " TEMPLATE("1", "", ""))

static const struct scenario permit[] = {
    { .name = "no member binds until all can",
      .input = TWELVE TWO_MORE,
      .policy = COSCHEDULING,
      .sql = SPANS,
      .expected = "g 12 100 100" },
    { .name = "a gang that fits only in total waits for fragmentation",
      .input = TWELVE TWO_MORE,
      .policy = COSCHEDULING,
      .sql = MAIN_CAUSE,
      .expected = "fragmentation cpu" },
    { .name = "the wait reason gives the amounts",
      .input = TWELVE TWO_MORE,
      .policy = COSCHEDULING,
      .sql = WAIT_REASON,
      .expected = "fragmentation 10 of its 12 members fit; 2 more need 8 cpu, and 20 is free, "
                  "but at most 2 on one node, where a member needs 4" },
    { .name = "a Volcano Job's pods also bind together",
      .input = NODES("n", "10", "6", "0s") TWO_MORE GANG("g", "12", "4", "60s", "", ""),
      .policy = COSCHEDULING,
      .sql = SPANS,
      .expected = "g 12 100 100" },
    { .name = "without the plugin ten bind at once",
      .input = TWELVE TWO_MORE,
      .sql = "SELECT sum(scheduled_s < 1) FROM pods",
      .expected = "10" },
    { .name = "members also bind together behind Kueue",
      .input = TWELVE TWO_MORE,
      .policy = POLICY("use: [kueue, coscheduling]"),
      .sql = SPANS,
      .expected = "g 12 100 100" },
    { .name = "a gang that is far from fitting holds nothing",
      .input = TWELVE POD("p", "6", AT("10s"), ""),
      .policy = COSCHEDULING,
      .sql = WHEN("p"),
      .expected = "10" },
    { .name = "a gang that lacks at most a tenth holds its nodes for a minute",
      .input = ONE_SHORT(""),
      .policy = COSCHEDULING,
      .sql = WHEN("p"),
      .expected = "60" },
    { .name = "permitWaitingTimeSeconds sets the time-out",
      .input = ONE_SHORT(""),
      .policy = WITH_ARGS("permitWaitingTimeSeconds: 25"),
      .sql = WHEN("p"),
      .expected = "25" },
    { .name = "scheduleTimeoutSeconds overrides the plugin's time-out",
      .input = ONE_SHORT(", scheduleTimeoutSeconds: 40"),
      .policy = WITH_ARGS("permitWaitingTimeSeconds: 25"),
      .sql = WHEN("p"),
      .expected = "40" },
    { .name = "podGroupRejectPercentage sets how much may be missing",
      .input = ONE_SHORT(""),
      .policy = WITH_ARGS("podGroupRejectPercentage: 0"),
      .sql = WHEN("p"),
      .expected = "10" },
    { .name = "pods waiting at Permit bind when the last finds room",
      .input = NODES("n", "10", "1", "0s") NODE("m", "1", AT("30s"), "") GROUPED("g", "11", "1", "5s", ""),
      .policy = COSCHEDULING,
      .sql = "SELECT count(*), round(min(scheduled_s)), max(attempts) FROM pods",
      .expected = "11 30 2" },
    { .name = "members above the minimum go one by one",
      .input = NODE("n", "3", "", "") GROUP("g", "", "minMember: 2")
               BATCH_JOB("g", "4", "1", "1h", "", IN_GROUP("g"), "") NODE("m", "1", AT("9s"), ""),
      .policy = COSCHEDULING,
      .sql = "SELECT round(scheduled_s), count(*) FROM pods GROUP BY 1",
      .expected = "0 3; 9 1" },
    { .name = "members wait for the last to exist",
      .input = NODE("n", "9", "", "") GROUP("g", "", "minMember: 2") POD("a", "1", IN_GROUP("g"), "")
               POD("b", "1", IN_GROUP("g") AT("20s"), ""),
      .policy = COSCHEDULING,
      .sql = "SELECT round(scheduled_s), (SELECT cause FROM causes WHERE seconds > 1) FROM pods "
             "WHERE name = 'a'",
      .expected = "20 gang incomplete" },
    { .name = "a gang with a gated member holds nothing",
      .input = NODE("n", "8", "", "") GROUP("g", "", "minMember: 3") POD("m", "3", IN_GROUP("g") WITH("podsim/count: '2'"), "")
               POD("gated", "1", IN_GROUP("g"), ", schedulingGates: [{name: x}]") POD("other", "4", AT("5s"), ""),
      .policy = COSCHEDULING,
      .sql = "SELECT name, round(scheduled_s) FROM pods WHERE node NOT NULL",
      .expected = "other 5" },
    { .name = "a gated member above the minimum delays nobody",
      .input = NODE("n", "8", "", "") GROUP("g", "", "minMember: 2") POD("m", "3", IN_GROUP("g") WITH("podsim/count: '2'"), "")
               POD("gated", "1", IN_GROUP("g"), ", schedulingGates: [{name: x}]"),
      .policy = COSCHEDULING,
      .sql = "SELECT count(node) FROM pods",
      .expected = "2" },
    { .name = "two gangs do not each reserve part of the room",
      .input = NODE("n", "6", "", "") GROUPED("a", "4", "1", "10s", "") GROUPED("b", "4", "1", "10s", ""),
      .policy = COSCHEDULING,
      .sql = SPANS,
      .expected = "a 4 0 0; b 4 10 10" },
    { .name = "the older group goes first",
      .input = NODE("m", "0", "", "") NODE("n", "2", AT("9s"), "") GROUPED("z", "2", "1", "10s", "")
               GROUPED("a", "2", "1", "10s", AT("2s")),
      .policy = COSCHEDULING,
      .sql = SPANS,
      .expected = "a 2 19 19; z 2 9 9" },
    { .name = "priority goes before age",
      .input = NODE("m", "0", "", "") NODE("n", "2", AT("9s"), "") GROUPED("z", "2", "1", "10s", "")
               GROUPED_WITH("a", "2", "1", "10s", AT("2s"), "", ", priority: 5"),
      .policy = COSCHEDULING,
      .sql = SPANS,
      .expected = "a 2 9 9; z 2 19 19" },
    { .name = "minResources is checked before any node",
      .input = NODE("n", "4", "", "") NODE("m", "4", AT("30s"), "")
               GROUPED_WITH("g", "2", "1", "5s", "", ", minResources: {cpu: 6}", ""),
      .policy = COSCHEDULING,
      .sql = SPANS,
      .expected = "g 2 30 30" },
    { .name = "a rejected group backs off",
      .input = NODE("n", "1", "", "") NODE("m", "1", AT("5s"), "") GROUPED("g", "2", "1", "5s", ""),
      .policy = WITH_ARGS("podGroupBackoffSeconds: 20"),
      .sql = SPANS,
      .expected = "g 2 20 20" },
    { .name = "another system's gang is a PodGroup too",
      .input = NODE("n", "1", "", "") NODE("m", "1", AT("5s"), "") BATCH_JOB("g", "2", "1", "5s", "", "", ""),
      .policy = POLICY("use: [coscheduling], settings: {gangs.everyJob: true}"),
      .sql = SPANS,
      .expected = "g 2 5 5" },
    { .name = "a plain Job is not a PodGroup",
      .input = NODE("n", "1", "", "") NODE("m", "1", AT("3s"), "") BATCH_JOB("g", "2", "1", "5s", "", "", ""),
      .policy = COSCHEDULING,
      .sql = SPANS,
      .expected = "g 2 0 3" },
    { .name = "a pod waiting at Permit whose node is removed does not count",
      .input = NODES("n", "9", "1", "0s") NODE("x", "1", WITH("podsim/until: 10s"), "")
               NODE("y", "1", AT("20s"), "") NODE("z", "1", AT("30s"), "") GROUPED("g", "11", "1", "5s", ""),
      .policy = COSCHEDULING,
      .sql = SPANS,
      .expected = "g 11 30 30" },
};

static const struct scenario preemption[] = {
    { .name = "a gang preempts member by member",
      .input = NODES("n", "4", "1", "0s") SERVICE("4")
               GROUPED_WITH("g", "3", "1", "20s", AT("10s"), "", ", priority: 5"),
      .policy = COSCHEDULING,
      .sql = "SELECT count(node), round(max(scheduled_s)), (SELECT count(*) FROM evictions) FROM pods "
             "WHERE job = 'g'",
      .expected = "3 10 3" },
    { .name = "a member without victims does not delay members that have victims",
      .input = NODES("n", "3", "1", "0s") SERVICE("3") GROUP("g", "", "minMember: 3")
               BATCH_JOB("g", "4", "1", "20s", AT("10s"), IN_GROUP("g"), ", priority: 5"),
      .policy = COSCHEDULING,
      .sql = "SELECT count(*) FROM pods WHERE job = 'g' AND scheduled_s < 11",
      .expected = "3" },
    { .name = "a pod waiting at Permit is rejected and not evicted",
      .input = NODES("n", "10", "1", "0s") GROUPED("g", "11", "1", "60s", "")
               POD("p", "1", AT("10s"), ", priority: 5"),
      .policy = COSCHEDULING,
      .sql = "SELECT round(scheduled_s), (SELECT count(*) FROM evictions) FROM pods WHERE name = 'p'",
      .expected = "10 0" },
};

static const struct scenario endings[] = {
    { .name = "a gang that never fits ends the run at once",
      .input = TWELVE,
      .policy = COSCHEDULING,
      .sql = ENDS,
      .expected = "0 0" },
    { .name = "a gang that holds nodes in vain ends the run at once",
      .input = NODES("n", "10", "1", "0s") GROUPED("g", "11", "1", "60s", ""),
      .policy = COSCHEDULING,
      .sql = ENDS,
      .expected = "0 0" },
    { .name = "a gang that never fits stays Pending with its cause",
      .input = TWELVE POD("p", "1", LASTS("1h"), ""),
      .policy = COSCHEDULING,
      .sql = MAIN_CAUSE,
      .expected = "fragmentation cpu" },
    { .name = "a gang's cause may be a shortage",
      .input = NODES("n", "4", "4", "0s") GROUPED("g", "6", "4", "1s", "") POD("p", "0", LASTS("1h"), ""),
      .policy = COSCHEDULING,
      .sql = MAIN_CAUSE,
      .expected = "shortage cpu" },
    { .name = "members that have finished do not count",
      .input = NODE("n", "9", "", "") GROUP("g", "", "minMember: 2")
               POD("a", "1", IN_GROUP("g") LASTS("1s"), "") POD("b", "1", IN_GROUP("g") LASTS("1s"), "")
               POD("c", "1", IN_GROUP("g") AT("9s"), ""),
      .policy = COSCHEDULING,
      .sql = "SELECT name FROM pods WHERE node IS NULL",
      .expected = "c" },
    { .name = "a gang that never fits gets one round in a quiet week",
      .input = TWELVE POD("p", "1", LASTS("168h"), ""),
      .policy = COSCHEDULING,
      .sql = "SELECT max(attempts) <= 3 FROM pods",
      .expected = "1" },
    { .name = "a gang that holds nodes gets a few rounds in a quiet week",
      .input = NODES("n", "10", "1", "0s") GROUPED("g", "11", "1", "60s", "")
               POD("p", "0", LASTS("168h"), ""),
      .policy = COSCHEDULING,
      .sql = "SELECT max(attempts) < 12 FROM pods",
      .expected = "1" },
    { .name = "a gang at its retry limit still times out for a new pod",
      .input = NODES("n", "10", "1", "0s") GROUPED("g", "11", "1", "60s", "") POD("p", "1", AT("100h"), ""),
      .policy = COSCHEDULING,
      .sql = "SELECT pending_s BETWEEN 0.1 AND 61 FROM pods WHERE name = 'p' AND node IS NOT NULL",
      .expected = "1" },
    { .name = "two gangs do not trigger each other's retries all week",
      .input = TWELVE GROUPED("h", "13", "4", "60s", "") POD("p", "1", LASTS("168h"), ""),
      .policy = COSCHEDULING,
      .sql = "SELECT max(attempts) < 12 FROM pods",
      .expected = "1" },
    { .name = "the run ends when two gangs take turns to hold nodes",
      .input = NODES("n", "10", "1", "0s") GROUPED("a", "11", "1", "1s", "")
               GROUPED("b", "11", "1", "1s", ""),
      .policy = COSCHEDULING,
      .sql = "SELECT count(node), end_s < 600 FROM pods, runs",
      .expected = "0 1" },
    { .name = "the run ends when a gang preempts in vain",
      .input = NODES("n", "4", "1", "0s") SERVICE("4")
               GROUPED_WITH("g", "6", "1", "20s", AT("10s"), "", ", priority: 5"),
      .policy = COSCHEDULING,
      .sql = "SELECT count(node), end_s < 600, (SELECT count(*) FROM pods WHERE outcome = 'running') "
             "FROM pods, runs WHERE job = 'g'",
      .expected = "0 1 4" },
};

static const struct scenario configuration[] = {
    { .name = "the plugin is modelled",
      .input = TWELVE,
      .policy = COSCHEDULING,
      .sql = WARNINGS,
      .expected = "" },
    { .name = "the plugin may be enabled at each extension point",
      .input = TWELVE TWO_MORE,
      .policy = SCHEDULER("profiles: [{plugins: {queueSort: {enabled: [{name: Coscheduling}], "
                          "disabled: [{name: '*'}]}, preFilter: {enabled: [{name: Coscheduling}]}, "
                          "postFilter: {enabled: [{name: Coscheduling}]}, "
                          "permit: {enabled: [{name: Coscheduling}]}, "
                          "reserve: {enabled: [{name: Coscheduling}]}}}]"),
      .sql = SPANS,
      .expected = "g 12 100 100" },
    { .name = "the plugin may be under both multiPoint and queueSort, as in its own manifests",
      .input = TWELVE,
      .policy = SCHEDULER("profiles: [{plugins: {multiPoint: {enabled: [{name: Coscheduling}]}, "
                          "queueSort: {enabled: [{name: Coscheduling}], disabled: [{name: '*'}]}}}]"),
      .sql = "SELECT count(node), (SELECT count(*) FROM notes WHERE kind = 'warning') FROM pods",
      .expected = "0 0" },
    { .name = "the other plugins of its Helm chart are omissions",
      .input = TWELVE,
      .policy = SCHEDULER("profiles: [{plugins: {multiPoint: {enabled: [{name: Coscheduling}, "
                          "{name: CapacityScheduling}, {name: NodeResourceTopologyMatch}, "
                          "{name: NodeResourcesAllocatable}], disabled: [{name: PrioritySort}]}}}]"),
      .sql = "SELECT value FROM summary WHERE metric = 'omissions'",
      .expected = "3" },
    { .name = "the label of its first design gives a warning",
      .input = NODE("n", "1", "", "") BATCH_JOB("g", "2", "1", "5s", "", LABELS("pod-group.scheduling.x-k8s.io/name: g"), ""),
      .policy = COSCHEDULING,
      .sql = "SELECT count FROM notes WHERE kind = 'warning' AND text LIKE '%no longer reads%'",
      .expected = "1" },
    { .name = "two queueSort plugins give a warning",
      .input = TWELVE,
      .policy = SCHEDULER("profiles: [{plugins: {multiPoint: {enabled: [{name: Coscheduling}]}}}]"),
      .sql = WARNINGS,
      .expected = "1 profiles have two queueSort plugins, which kube-scheduler would refuse; "
                  "podsim runs them anyway; disable PrioritySort" },
};
/* clang-format on */

/* Ten members hold a node each from about 0 s until the eleventh gets one at 30 s. */
static void held_nodes_count_as_idle(void **state)
{
    struct trace *trace =
        trace_of(NODES("n", "10", "1", "0s") NODE("m", "1", AT("30s"), "") GROUPED("g", "11", "1", "5s", ""));
    struct policy *policy = policy_of(COSCHEDULING, trace);
    struct error err;
    struct run *run = policy_run(policy, trace, &(struct replay_options){ .seed = 1, .until = NEVER }, &err);
    usec idle = 0;
    (void)state;
    EACH (pod, run->pods)
        idle += pod->extras->idle;
    assert_in_range(idle, 299 * SECOND, 301 * SECOND);
    run_destroy(run);
    policy_destroy(policy);
    trace_destroy(trace);
}

int main(void)
{
    const struct CMUnitTest others[] = { cmocka_unit_test(held_nodes_count_as_idle) };
    int failures = RUN_TABLE(permit, check_scenario);
    failures += RUN_TABLE(preemption, check_scenario);
    failures += RUN_TABLE(endings, check_scenario);
    failures += RUN_TABLE(configuration, check_scenario);
    failures += cmocka_run_group_tests(others, NULL, NULL);
    return failures != 0;
}
