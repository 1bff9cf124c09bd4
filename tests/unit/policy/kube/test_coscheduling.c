/* Coscheduling: Permit, held nodes, time-outs, and runs that must end. */
#include "tests/support/gang_scenario.h"

/* clang-format off */
#define WITH_ARGS(args) SCHEDULER("profiles: [{plugins: {multiPoint: {enabled: [{name: Coscheduling}], disabled: [{name: PrioritySort}]}}, pluginConfig: [{name: Coscheduling, args: {" args "}}]}]")
#define COSCHEDULING POLICY("use: [coscheduling]")
#define GROUP(name, meta, spec) CUSTOM("scheduling.x-k8s.io/v1alpha1", "PodGroup", name, meta, spec)
#define BATCH_JOB(name, pods, cpu, lasts, meta, pod_meta, more) CUSTOM("batch/v1", "Job", name, meta, \
    "parallelism: " pods ", completions: " pods ", template: {metadata: {annotations: {podsim/duration: " lasts "}" pod_meta "}, spec: {" CPU(cpu) more "}}")
#define IN_GROUP(name) LABELS("scheduling.x-k8s.io/pod-group: " name)
#define GROUPED_WITH(name, pods, cpu, lasts, meta, group, more) GROUP(name, meta, "minMember: " pods group) BATCH_JOB(name, pods, cpu, lasts, meta, IN_GROUP(name), more)
#define GROUPED(name, pods, cpu, lasts, meta) GROUPED_WITH(name, pods, cpu, lasts, meta, "", "")
#define MAIN_CAUSE "SELECT cause, detail FROM causes WHERE name LIKE 'g-%' GROUP BY 1, 2 ORDER BY sum(seconds) DESC LIMIT 1"
#define VERDICT "SELECT cause, message FROM job_causes WHERE name = 'g' ORDER BY seconds DESC LIMIT 1"
#define WARNINGS "SELECT count, text FROM notes WHERE kind = 'warning'"
#define SPANS "SELECT coalesce(job, name), count(node), round(min(scheduled_s)), round(max(scheduled_s)) FROM pods GROUP BY 1"
#define WHEN(name) "SELECT round(scheduled_s) FROM pods WHERE name = '" name "'"
#define ENDS "SELECT count(node), round(end_s) FROM pods, runs"
#define TWELVE NODES("n", "10", "6", "0s") GROUPED("g", "12", "4", "60s", "")
#define TWO_MORE NODES("late", "2", "6", "100s")
#define ONE_SHORT(group) NODES("n", "10", "1", "0s") GROUPED_WITH("g", "11", "1", "60s", "", group, "") POD("p", "1", AT("10s"), "")
#define SERVICE(replicas) WORKLOAD("Deployment", "", "replicas: " replicas ", " TEMPLATE("1", "", ""))

static const struct scenario permit[] = {
    { "no member binds until all can", TWELVE TWO_MORE, COSCHEDULING, SPANS, "g 12 100 100" },
    { "and the cause is fragmentation", TWELVE TWO_MORE, COSCHEDULING, MAIN_CAUSE, "fragmentation cpu" },
    { "with the amounts", TWELVE TWO_MORE, COSCHEDULING, VERDICT,
      "fragmentation 10 of its 12 members fit; 2 more need 8 cpu, and 20 is free, but at most 2 on one node, where a member needs 4" },
    { "so for a Volcano Job", NODES("n", "10", "6", "0s") TWO_MORE GANG("g", "12", "4", "60s", "", ""), COSCHEDULING, SPANS, "g 12 100 100" },
    { "without the plugin ten bind at once", TWELVE TWO_MORE, NULL, "SELECT sum(scheduled_s < 1) FROM pods", "10" },
    { "behind Kueue it is the same", TWELVE TWO_MORE, POLICY("use: [kueue, coscheduling]"), SPANS, "g 12 100 100" },
    { "a gang that is far from fitting holds nothing", TWELVE POD("p", "6", AT("10s"), ""), COSCHEDULING, WHEN("p"), "10" },
    { "one that lacks a tenth holds its nodes for a minute", ONE_SHORT(""), COSCHEDULING, WHEN("p"), "60" },
    { "or for the plugin's time", ONE_SHORT(""), WITH_ARGS("permitWaitingTimeSeconds: 25"), WHEN("p"), "25" },
    { "or for the group's own", ONE_SHORT(", scheduleTimeoutSeconds: 40"), WITH_ARGS("permitWaitingTimeSeconds: 25"), WHEN("p"), "40" },
    { "the tenth is an argument", ONE_SHORT(""), WITH_ARGS("podGroupRejectPercentage: 0"), WHEN("p"), "10" },
    { "waiters bind when the last finds room", NODES("n", "10", "1", "0s") NODE("m", "1", AT("30s"), "") GROUPED("g", "11", "1", "5s", ""),
      COSCHEDULING, "SELECT count(*), round(min(scheduled_s)), max(attempts) FROM pods", "11 30 2" },
    { "members above the minimum go one by one", NODE("n", "3", "", "") GROUP("g", "", "minMember: 2") BATCH_JOB("g", "4", "1", "1h", "", IN_GROUP("g"), "") NODE("m", "1", AT("9s"), ""),
      COSCHEDULING, "SELECT round(scheduled_s), count(*) FROM pods GROUP BY 1", "0 3; 9 1" },
    { "members wait for the last to exist", NODE("n", "9", "", "") GROUP("g", "", "minMember: 2") POD("a", "1", IN_GROUP("g"), "") POD("b", "1", IN_GROUP("g") AT("20s"), ""),
      COSCHEDULING, "SELECT round(scheduled_s), (SELECT cause FROM causes WHERE seconds > 1) FROM pods WHERE name = 'a'", "20 gang incomplete" },
    { "two gangs do not share the room out between them", NODE("n", "6", "", "") GROUPED("a", "4", "1", "10s", "") GROUPED("b", "4", "1", "10s", ""), COSCHEDULING, SPANS, "a 4 0 0; b 4 10 10" },
    { "the older group goes first", NODE("m", "0", "", "") NODE("n", "2", AT("9s"), "") GROUPED("z", "2", "1", "10s", "") GROUPED("a", "2", "1", "10s", AT("2s")), COSCHEDULING, SPANS, "a 2 19 19; z 2 9 9" },
    { "but priority before age", NODE("m", "0", "", "") NODE("n", "2", AT("9s"), "") GROUPED("z", "2", "1", "10s", "") GROUPED_WITH("a", "2", "1", "10s", AT("2s"), "", ", priority: 5"), COSCHEDULING, SPANS, "a 2 9 9; z 2 19 19" },
    { "minResources is checked before any node", NODE("n", "4", "", "") NODE("m", "4", AT("30s"), "") GROUPED_WITH("g", "2", "1", "5s", "", ", minResources: {cpu: 6}", ""), COSCHEDULING, SPANS, "g 2 30 30" },
    { "a rejected group backs off", NODE("n", "1", "", "") NODE("m", "1", AT("5s"), "") GROUPED("g", "2", "1", "5s", ""), WITH_ARGS("podGroupBackoffSeconds: 20"), SPANS, "g 2 20 20" },
    { "another system's gang is a PodGroup too", NODE("n", "1", "", "") NODE("m", "1", AT("5s"), "") BATCH_JOB("g", "2", "1", "5s", "", "", ""),
      POLICY("use: [coscheduling], settings: {gangs.everyJob: true}"), SPANS, "g 2 5 5" },
    { "a plain Job is none", NODE("n", "1", "", "") NODE("m", "1", AT("3s"), "") BATCH_JOB("g", "2", "1", "5s", "", "", ""), COSCHEDULING, SPANS, "g 2 0 3" },
    { "a waiter whose node goes does not count", NODES("n", "9", "1", "0s") NODE("x", "1", WITH("podsim/until: 10s"), "") NODE("y", "1", AT("20s"), "") NODE("z", "1", AT("30s"), "") GROUPED("g", "11", "1", "5s", ""),
      COSCHEDULING, SPANS, "g 11 30 30" },
};

static const struct scenario preemption[] = {
    { "a gang preempts member by member", NODES("n", "4", "1", "0s") SERVICE("4") GROUPED_WITH("g", "3", "1", "20s", AT("10s"), "", ", priority: 5"),
      COSCHEDULING, "SELECT count(node), round(max(scheduled_s)), (SELECT count(*) FROM evictions) FROM pods WHERE job = 'g'", "3 10 3" },
    { "a member without victims does not hold up those with", NODES("n", "3", "1", "0s") SERVICE("3") GROUP("g", "", "minMember: 3") BATCH_JOB("g", "4", "1", "20s", AT("10s"), IN_GROUP("g"), ", priority: 5"),
      COSCHEDULING, "SELECT count(*) FROM pods WHERE job = 'g' AND scheduled_s < 11", "3" },
    { "a waiter is rejected and not evicted", NODES("n", "10", "1", "0s") GROUPED("g", "11", "1", "60s", "") POD("p", "1", AT("10s"), ", priority: 5"),
      COSCHEDULING, "SELECT round(scheduled_s), (SELECT count(*) FROM evictions) FROM pods WHERE name = 'p'", "10 0" },
};

static const struct scenario endings[] = {
    { "a gang that never fits ends the run at once", TWELVE, COSCHEDULING, ENDS, "0 0" },
    { "so does one that holds nodes", NODES("n", "10", "1", "0s") GROUPED("g", "11", "1", "60s", ""), COSCHEDULING, ENDS, "0 0" },
    { "it stays Pending with its cause", TWELVE POD("p", "1", LASTS("1h"), ""), COSCHEDULING, MAIN_CAUSE, "fragmentation cpu" },
    { "which may be a shortage", NODES("n", "4", "4", "0s") GROUPED("g", "6", "4", "1s", "") POD("p", "0", LASTS("1h"), ""), COSCHEDULING, MAIN_CAUSE, "shortage cpu" },
    { "members that have finished do not count", NODE("n", "9", "", "") GROUP("g", "", "minMember: 2") POD("a", "1", IN_GROUP("g") LASTS("1s"), "") POD("b", "1", IN_GROUP("g") LASTS("1s"), "")
      POD("c", "1", IN_GROUP("g") AT("9s"), ""), COSCHEDULING, "SELECT name FROM pods WHERE node IS NULL", "c" },
    { "a quiet week costs it one round", TWELVE POD("p", "1", LASTS("168h"), ""), COSCHEDULING, "SELECT max(attempts) <= 3 FROM pods", "1" },
    { "and one that holds nodes, a few", NODES("n", "10", "1", "0s") GROUPED("g", "11", "1", "60s", "") POD("p", "0", LASTS("168h"), ""), COSCHEDULING, "SELECT max(attempts) < 12 FROM pods", "1" },
    { "after which it still times out for a newcomer", NODES("n", "10", "1", "0s") GROUPED("g", "11", "1", "60s", "") POD("p", "1", AT("100h"), ""), COSCHEDULING,
      "SELECT pending_s BETWEEN 0.1 AND 61 FROM pods WHERE name = 'p' AND node IS NOT NULL", "1" },
    { "two do not wake each other all week", TWELVE GROUPED("h", "13", "4", "60s", "") POD("p", "1", LASTS("168h"), ""), COSCHEDULING, "SELECT max(attempts) < 12 FROM pods", "1" },
    { "two that take turns at holding", NODES("n", "10", "1", "0s") GROUPED("a", "11", "1", "1s", "") GROUPED("b", "11", "1", "1s", ""), COSCHEDULING, "SELECT count(node), end_s < 600 FROM pods, runs", "0 1" },
    { "one that preempts in vain", NODES("n", "4", "1", "0s") SERVICE("4") GROUPED_WITH("g", "6", "1", "20s", AT("10s"), "", ", priority: 5"),
      COSCHEDULING, "SELECT count(node), end_s < 600, (SELECT count(*) FROM pods WHERE outcome = 'running') FROM pods, runs WHERE job = 'g'", "0 1 4" },
};

static const struct scenario configuration[] = {
    { "the plugin is modelled", TWELVE, COSCHEDULING, WARNINGS, "" },
    { "it may be enabled point by point", TWELVE TWO_MORE,
      SCHEDULER("profiles: [{plugins: {queueSort: {enabled: [{name: Coscheduling}], disabled: [{name: '*'}]}, preFilter: {enabled: [{name: Coscheduling}]}, "
                "postFilter: {enabled: [{name: Coscheduling}]}, permit: {enabled: [{name: Coscheduling}]}, reserve: {enabled: [{name: Coscheduling}]}}}]"), SPANS, "g 12 100 100" },
    { "two queue orders are counted", TWELVE, SCHEDULER("profiles: [{plugins: {multiPoint: {enabled: [{name: Coscheduling}]}}}]"), WARNINGS,
      "1 profiles have two queueSort plugins, which kube-scheduler refuses; disable PrioritySort" },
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
        idle += pod->idle;
    assert_in_range(idle, 299 * SECOND, 301 * SECOND);
    run_destroy(run);
    policy_destroy(policy);
    trace_destroy(trace);
}

int main(void)
{
    const struct CMUnitTest others[] = { cmocka_unit_test(held_nodes_count_as_idle) };
    return RUN_TABLE(permit, check_scenario) | RUN_TABLE(preemption, check_scenario) |
           RUN_TABLE(endings, check_scenario) | RUN_TABLE(configuration, check_scenario) |
           cmocka_run_group_tests(others, NULL, NULL);
}
