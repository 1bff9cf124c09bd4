/* test_koordinator.c - koord-scheduler: its gang annotations, its Coscheduling plugin and its profiles */
#include "tests/support/gang_scenario.h"

/* clang-format off */
#define KOORDINATOR POLICY("use: [koordinator]")
#define WITH_ARGS(args) \
    SCHEDULER("profiles: [{plugins: {multiPoint: {enabled: [{name: Coscheduling}]}}, " \
              "pluginConfig: [{name: Coscheduling, args: {" args "}}]}]")
#define KEY(name) "gang.scheduling.koordinator.sh/" name ": "
#define IN_GANG(name, minimum) KEY("name") name ", " KEY("min-available") "'" minimum "'"
#define MATCHING(policy) ", " KEY("match-policy") policy
#define BOTH_GANGS KEY("groups") "'[\"default/driver\", \"default/workers\"]'"
#define PODS(name, count, cpu, annotations) POD(name, cpu, WITH("podsim/count: " count ", " annotations), "")
#define FROM(time) ", podsim/at: " time
#define FOR(time) ", podsim/duration: " time
#define POD_GROUP(name, meta, minimum) \
    CUSTOM("scheduling.sigs.k8s.io/v1alpha1", "PodGroup", name, meta, "minMember: " minimum)
#define LABELLED(name, count, cpu, labels) POD(name, cpu, WITH("podsim/count: " count) LABELS(labels), "")
#define IN_POD_GROUP(name) "pod-group.scheduling.sigs.k8s.io: " name
#define TWO_THEN_FOUR NODES("n", "2", "1", "0s") NODES("late", "2", "1", "100s")
#define SPANS \
    "SELECT substr(name, 1, 1), count(node), round(min(scheduled_s)), round(max(scheduled_s)) FROM pods " \
    "GROUP BY 1"
#define WAIT_REASON(gang) \
    "SELECT message FROM job_causes WHERE name = '" gang "' ORDER BY seconds DESC LIMIT 1"
#define WARNINGS "SELECT example FROM notes WHERE kind = 'warning' ORDER BY 1"
/* Two members run, and one of them ends.  A third member then comes alone. */
#define ONE_MORE(policy) \
    NODES("n", "4", "1", "0s") PODS("a", "1", "1", IN_GANG("g", "2") MATCHING(policy)) \
    PODS("b", "1", "1", IN_GANG("g", "2") MATCHING(policy) FOR("10s")) \
    PODS("c", "1", "1", IN_GANG("g", "2") MATCHING(policy) FROM("50s"))
#define C_IS_BOUND "SELECT count(node) FROM pods WHERE name LIKE 'c%'"
#define DRIVER_AND_WORKERS \
    PODS("d", "1", "1", IN_GANG("driver", "1") ", " BOTH_GANGS) \
    PODS("w", "3", "1", IN_GANG("workers", "3") ", " BOTH_GANGS)

static const struct scenario declarations[] = {
    { .name = "annotations make a gang",
      .input = TWO_THEN_FOUR PODS("g", "3", "1", IN_GANG("g", "3")),
      .policy = KOORDINATOR, .sql = SPANS, .expected = "g 3 100 100" },
    { .name = "which holds under Volcano too",
      .input = TWO_THEN_FOUR PODS("g", "3", "1", IN_GANG("g", "3")),
      .policy = POLICY("use: [gang]"), .sql = "SELECT count(node), min(scheduled_s) >= 100 FROM pods",
      .expected = "3 1" },
    { .name = "members above the minimum follow when they fit",
      .input = TWO_THEN_FOUR PODS("g", "3", "1", IN_GANG("g", "2")),
      .policy = KOORDINATOR, .sql = SPANS, .expected = "g 3 0 100" },
    { .name = "the older labels make a gang",
      .input = TWO_THEN_FOUR LABELLED("g", "3", "1", "pod-group.scheduling.sigs.k8s.io/name: g, "
                                                     "pod-group.scheduling.sigs.k8s.io/min-available: '3'"),
      .policy = KOORDINATOR, .sql = SPANS, .expected = "g 3 100 100" },
    { .name = "a PodGroup of scheduling.sigs.k8s.io gives the minimum",
      .input = TWO_THEN_FOUR POD_GROUP("g", "", "2") LABELLED("g", "3", "1", IN_POD_GROUP("g")),
      .policy = KOORDINATOR, .sql = SPANS, .expected = "g 3 0 100" },
    { .name = "and overrides the pods' own",
      .input = TWO_THEN_FOUR POD_GROUP("g", "", "3") PODS("g", "3", "1", IN_GANG("g", "1")),
      .policy = KOORDINATOR, .sql = SPANS, .expected = "g 3 100 100" },
    { .name = "a minimum without a name makes no gang",
      .input = TWO_THEN_FOUR PODS("g", "3", "1", KEY("min-available") "'3'"),
      .policy = KOORDINATOR, .sql = SPANS, .expected = "g 3 0 100" },
    { .name = "a network topology is named as not modelled",
      .input = TWO_THEN_FOUR PODS("g", "2", "1", IN_GANG("g", "2") ", " KEY("network-topology-spec") "'{}'"),
      .policy = KOORDINATOR, .sql = WARNINGS, .expected = "network-topology-spec default/g" },
};

static const struct scenario rounds[] = {
    { .name = "a gang that is one node short holds none",
      .input = NODES("n", "10", "1", "0s") PODS("g", "11", "1", IN_GANG("g", "11")) POD("p", "1", AT("10s"), ""),
      .policy = KOORDINATOR, .sql = "SELECT name, round(scheduled_s) FROM pods WHERE node IS NOT NULL",
      .expected = "p 10" },
    { .name = "nor does it in NonStrict mode",
      .input = NODES("n", "2", "1", "0s") PODS("g", "3", "1", IN_GANG("g", "3") ", " KEY("mode") "NonStrict")
               POD("p", "1", AT("10s"), ""),
      .policy = KOORDINATOR, .sql = "SELECT name, round(scheduled_s) FROM pods WHERE node IS NOT NULL",
      .expected = "p 10" },
    { .name = "two gangs whose pods alternate in the queue do not split the room",
      .input = NODES("n", "2", "1", "0s")
               POD("a1", "1", WITH(IN_GANG("a", "2") FOR("30s")), "") POD("b1", "1", WITH(IN_GANG("b", "2")), "")
               POD("a2", "1", WITH(IN_GANG("a", "2") FOR("30s")), "") POD("b2", "1", WITH(IN_GANG("b", "2")), ""),
      .policy = KOORDINATOR, .sql = "SELECT name, attempts FROM pods WHERE scheduled_s < 1 ORDER BY 1",
      .expected = "a1 1; a2 1" },
    { .name = "a gang preempts one pod at a time, and is bound together",
      .input = NODES("n", "3", "1", "0s") PODS("p", "3", "1", "")
               POD("g", "1", WITH("podsim/count: 3, " IN_GANG("g", "3") FROM("20s")), ", priority: 10"),
      .policy = POLICY("use: [koordinator], settings: {pods.stopDelay: 10s}"),
      .sql = "SELECT count(node), round(min(scheduled_s)), round(max(scheduled_s)), (SELECT count(*) FROM evictions) "
             "FROM pods WHERE name LIKE 'g%'",
      .expected = "3 30 30 3" },
    { .name = "a snapshot's running gang takes a further member",
      .input = NODE("n", "4", "", "") POD("a", "1", WITH(IN_GANG("g", "3")), ", nodeName: n")
               PODS("c", "1", "1", IN_GANG("g", "3") FROM("50s")),
      .policy = KOORDINATOR, .sql = C_IS_BOUND, .expected = "1" },
    { .name = "the first members wait for the last to exist",
      .input = TWO_THEN_FOUR PODS("a", "1", "1", IN_GANG("g", "2")) PODS("b", "1", "1", IN_GANG("g", "2") FROM("20s")),
      .policy = KOORDINATOR, .sql = SPANS, .expected = "a 1 20 20; b 1 20 20" },
    { .name = "the wait reason gives the amounts",
      .input = TWO_THEN_FOUR PODS("g", "3", "1", IN_GANG("g", "3")),
      .policy = KOORDINATOR, .sql = "SELECT substr(message, 1, 22) FROM job_causes ORDER BY seconds DESC LIMIT 1",
      .expected = "2 of its 3 members fit" },
};

static const struct scenario match_policies[] = {
    { .name = "once a gang has started, a later member needs no others",
      .input = NODES("n", "4", "1", "0s") PODS("a", "1", "1", IN_GANG("g", "3"))
               PODS("b", "2", "1", IN_GANG("g", "3") FOR("10s")) PODS("c", "1", "1", IN_GANG("g", "3") FROM("50s")),
      .policy = KOORDINATOR, .sql = C_IS_BOUND, .expected = "1" },
    { .name = "unless all its pods have gone",
      .input = NODES("n", "4", "1", "0s") PODS("b", "2", "1", IN_GANG("g", "2") FOR("10s"))
               PODS("c", "1", "1", IN_GANG("g", "2") FROM("50s")),
      .policy = KOORDINATOR, .sql = C_IS_BOUND, .expected = "0" },
    { .name = "waiting-and-running counts the member that runs",
      .input = ONE_MORE("waiting-and-running"),
      .policy = KOORDINATOR, .sql = C_IS_BOUND, .expected = "1" },
    { .name = "but not those that have ended",
      .input = NODES("n", "4", "1", "0s") PODS("a", "1", "1", IN_GANG("g", "3"))
               PODS("b", "2", "1", IN_GANG("g", "3") FOR("10s")) PODS("c", "1", "1", IN_GANG("g", "3") FROM("50s")),
      .policy = WITH_ARGS("defaultMatchPolicy: waiting-and-running"), .sql = C_IS_BOUND, .expected = "0" },
    { .name = "only-waiting counts neither",
      .input = ONE_MORE("only-waiting"),
      .policy = KOORDINATOR, .sql = C_IS_BOUND, .expected = "0" },
};

static const struct scenario gang_groups[] = {
    { .name = "a driver waits for its workers",
      .input = TWO_THEN_FOUR DRIVER_AND_WORKERS,
      .policy = KOORDINATOR, .sql = SPANS, .expected = "d 1 100 100; w 3 100 100" },
    { .name = "and says so",
      .input = NODES("n", "9", "1", "0s") PODS("d", "1", "1", IN_GANG("driver", "1") ", " BOTH_GANGS)
               PODS("w", "3", "1", IN_GANG("workers", "3") ", " BOTH_GANGS FROM("20s")),
      .policy = KOORDINATOR, .sql = WAIT_REASON("driver"),
      .expected = "its gang group waits for default/workers: it has only 0 of its minimum of 3 pods" },
    { .name = "PodGroups can state the group",
      .input = TWO_THEN_FOUR POD_GROUP("driver", WITH(BOTH_GANGS), "1") POD_GROUP("workers", WITH(BOTH_GANGS), "2")
               LABELLED("d", "1", "1", IN_POD_GROUP("driver")) LABELLED("w", "2", "1", IN_POD_GROUP("workers")),
      .policy = KOORDINATOR, .sql = SPANS, .expected = "d 1 100 100; w 2 100 100" },
    { .name = "a gang that never comes holds the group back",
      .input = TWO_THEN_FOUR PODS("d", "1", "1", IN_GANG("driver", "1") ", " BOTH_GANGS),
      .policy = KOORDINATOR, .sql = WAIT_REASON("driver"),
      .expected = "its gang group includes default/workers, which has no pods in the input" },
    { .name = "a malformed list is named",
      .input = TWO_THEN_FOUR PODS("d", "1", "1", IN_GANG("driver", "1") ", " KEY("groups") "workers"),
      .policy = KOORDINATOR, .sql = WARNINGS, .expected = "default/driver" },
};

#define ONE_POD NODES("n", "1", "1", "0s") POD("p", "1", "", "")
#define OBJECT_OF(version, kind, name, more) OBJ(kind, name, "", ", apiVersion: " version more)

static const struct scenario omissions[] = {
    { .name = "a plugin that podsim lacks is named once, without a complaint about its arguments",
      .input = ONE_POD,
      .policy = SCHEDULER("profiles: [{pluginConfig: [{name: LoadAwareScheduling, args: {a: 1}}], plugins: {"
                          "filter: {enabled: [{name: LoadAwareScheduling}]}, preBind: {enabled: [{name: DefaultPreBind}]}}}]"),
      .sql = WARNINGS, .expected = "LoadAwareScheduling" },
    { .name = "so is preemption by whole gangs",
      .input = ONE_POD, .policy = WITH_ARGS("enablePreemption: true"),
      .sql = "SELECT example FROM notes WHERE text LIKE '%not modelled%'", .expected = "enablePreemption" },
    { .name = "and so are the objects that would change the answer",
      .input = ONE_POD OBJECT_OF("scheduling.koordinator.sh/v1alpha1", "Reservation", "held", "")
               OBJECT_OF("scheduling.koordinator.sh/v1alpha1", "PodMigrationJob", "done", ", status: {phase: Succeeded}")
               OBJECT_OF("config.koordinator.sh/v1alpha1", "ClusterColocationProfile", "spark", "")
               OBJECT_OF("scheduling.sigs.k8s.io/v1alpha1", "ElasticQuota", "team", "")
               OBJECT_OF("scheduling.sigs.k8s.io/v1alpha1", "ElasticQuota", "koordinator-root-quota", "")
               OBJECT_OF("example.com/v1", "Reservation", "table", ""),
      .sql = WARNINGS, .expected = "ClusterColocationProfile spark; ElasticQuota team; Reservation held" },
};

static const struct policy_mistake mistakes[] = {
    { "a timeout without a unit", WITH_ARGS("defaultTimeout: soon"), "defaultTimeout" },
    { "an unknown match policy", WITH_ARGS("defaultMatchPolicy: any"), "once-satisfied" },
    { "an argument of the other Coscheduling", WITH_ARGS("defaultTimeout: 1m, permitWaitingTimeSeconds: 5"),
      "permitWaitingTimeSeconds" },
};
/* clang-format on */

int main(void)
{
    int failures = RUN_TABLE(declarations, check_scenario);
    failures += RUN_TABLE(rounds, check_scenario);
    failures += RUN_TABLE(match_policies, check_scenario);
    failures += RUN_TABLE(gang_groups, check_scenario);
    failures += RUN_TABLE(omissions, check_scenario);
    failures += RUN_TABLE(mistakes, check_policy_mistake);
    return failures != 0;
}
