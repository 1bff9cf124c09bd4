/* Koordinator's MigrationController plugin. */
#include "policy/descheduler/koordinator/migration_rules.h"
#include "tests/unit/policy/descheduler/clusters.h"

/* clang-format off */
#define GATED(controller) \
    ONE_PASS \
    KOORDINATOR("", \
        "defaultJobMode: EvictDirectly, objectLimiters: {workload: {duration: 0s}}, " controller, \
        GOLD_TO_SILVER)
#define NO_WORKLOAD_LIMITS \
    "skipEvictionGates: [MaxMigratingPerWorkload, MaxUnavailablePerWorkload, ExpectedReplicas]"
#define TEN(on_gold, on_silver) \
    GOLD SILVER("9") ON("gold", "a", "0", COPIES(on_gold), "") ON("silver", "b", "0", COPIES(on_silver), "") \
    POD("unplaced", "999", OWNED, "")
#define JOBS "SELECT phase, reason, evicted_s IS NOT NULL FROM pod_migration_jobs"
#define RESERVING(controller) \
    ONE_PASS \
    KOORDINATOR("", "schedulerNames: [default-scheduler], " controller, GOLD_TO_SILVER ", nodeFit: false")
#define LATE_SILVER(cpu) GOLD NODE("silver", cpu, TIER("silver") AT("500ms"), "")
#define PAIR(kind) WORKLOAD(kind, "", "replicas: 2, " TEMPLATE("1", "", ""))

static const struct scenario scenarios[] = {
    { .name = "15: a third pod from one node is held",
      .input = GOLD SILVER("9") ON("gold", "a", "1", COPIES("3"), ""),
      .policy = GATED(NO_WORKLOAD_LIMITS),
      .sql = EVICTIONS_AND_REFUSED,
      .expected = "evicted 2; maxMigratingPerNode 1" },
    { .name = "15: a third pod from another node is not held",
      .input = NODE("g", "9", TIER("gold") COPIES("3"), "") SILVER("9") ON("g-0", "a", "1", "", "")
               ON("g-1", "b", "1", "", "") ON("g-2", "c", "1", "", ""),
      .policy = GATED(NO_WORKLOAD_LIMITS),
      .sql = EVICTIONS_AND_REFUSED,
      .expected = "evicted 3" },
    { .name = "16: one unavailable pod is within the limit",
      .input = TEN("1", "8"),
      .policy = GATED("maxUnavailablePerWorkload: 2"),
      .sql = EVICTIONS_AND_REFUSED,
      .expected = "evicted 1" },
    { .name = "16: one unavailable and one migrating pod reach the limit",
      .input = TEN("2", "7"),
      .policy = GATED("maxUnavailablePerWorkload: 2"),
      .sql = EVICTIONS_AND_REFUSED,
      .expected = "evicted 1; maxUnavailablePerWorkload 1" },
    { .name = "17: one replica",
      .input = GOLD SILVER("1") SMALL_POD,
      .policy = GATED("maxUnavailablePerWorkload: 1"),
      .sql = EVICTIONS_AND_REFUSED,
      .expected = "evicted 0; expected replicas 1" },
    { .name = "17: as many as the limit",
      .input = GOLD SILVER("1") SMALL_POD ON("silver", "b", "0", COPIES("99"), ""),
      .policy = GATED("maxUnavailablePerWorkload: 100"),
      .sql = EVICTIONS_AND_REFUSED,
      .expected = "evicted 0; expected replicas 1" },
    { .name = "17: more than the limit",
      .input = GOLD SILVER("1") SMALL_POD ON("silver", "b", "0", COPIES("99"), ""),
      .policy = GATED("maxUnavailablePerWorkload: 10"),
      .sql = EVICTIONS_AND_REFUSED,
      .expected = "evicted 1" },
    { .name = "the global limit",
      .input = GOLD SILVER("9") ON("gold", "a", "1", COPIES("2"), ""),
      .policy = GATED(NO_WORKLOAD_LIMITS ", maxMigratingGlobally: 1"),
      .sql = REFUSED,
      .expected = "maxMigratingGlobally 1" },
    { .name = "the limit for a namespace",
      .input = GOLD SILVER("9") ON("gold", "a", "1", COPIES("2"), ""),
      .policy = GATED(NO_WORKLOAD_LIMITS ", maxMigratingPerNamespace: 1"),
      .sql = REFUSED,
      .expected = "maxMigratingPerNamespace 1" },
    { .name = "the default scheduler's pods are never moved",
      .input = LATE_SILVER("9") PAIR("Deployment"),
      .policy = ONE_PASS KOORDINATOR("", "", GOLD_TO_SILVER),
      .sql = "SELECT count, (" EVICTIONS ") FROM notes WHERE text LIKE '%schedulerNames%'",
      .expected = "2 0" },
    { .name = "a Job's pods are never moved",
      .input = LATE_SILVER("9") OBJ("Job", "j", "", ", spec: {" TEMPLATE("1", LASTS("1m"), "") "}"),
      .policy = GATED("skipCheckExpectedReplicas: true"),
      .sql = EVICTIONS_AND_REFUSED,
      .expected = "evicted 0; owner without scale 1" },
    { .name = "the highest eviction cost",
      .input = GOLD SILVER("1")
               ON("gold", "a", "1", WITH("scheduling.koordinator.sh/eviction-cost: '2147483647'"), ""),
      .policy = CUSTOM(GOLD_TO_SILVER),
      .sql = REFUSED,
      .expected = "eviction-cost 1" },
    { .name = "arbitration lets the least important go first, at evictQPS",
      .input = GOLD SILVER("9") ON("gold", "none", "1m", "", "")
               ON("gold", "prod", "2m", "", ", priority: 9000")
               ON("gold", "batch", "3m", "", ", priority: 5000"),
      .policy = ONE_PASS KOORDINATOR("", OPEN_GATES ", evictQPS: '0.5'", GOLD_TO_SILVER),
      .sql = "SELECT name, time_s FROM evictions",
      .expected = "batch 1.502; prod 3.502; none 5.502" },
    { .name = "a namespace's limiter",
      .input = GOLD SILVER("9") ON("gold", "a", "1", COPIES("4"), ""),
      .policy = ONE_PASS
                KOORDINATOR("",
                    "defaultJobMode: EvictDirectly, maxMigratingPerNode: 0, " NO_WORKLOAD_LIMITS
                    ", objectLimiters: {namespace: {duration: 2m, maxMigrating: 2, burst: 2}}",
                    GOLD_TO_SILVER),
      .sql = "SELECT round(time_s) FROM evictions",
      .expected = "2; 2; 62; 122" },
    { .name = "by default four replicas move 150 s apart or more",
      .input = NODE("g", "4", TIER("gold") COPIES("2"), "")
               NODE("s", "32", TIER("silver") WITH("podsim/count: '2', podsim/at: 30s"), "")
               WORKLOAD("Deployment", "",
                        "replicas: 4, " TEMPLATE("1", "", ", schedulerName: koord-scheduler")),
      .policy = KOORDINATOR("deschedulingInterval: 60s, ", "", GOLD_TO_SILVER),
      .sql = "SELECT round(time_s), next_pool FROM replacements ORDER BY 1",
      .expected = "61 silver; 211 silver; 421 silver; 571 silver" },
    { .name = "the replacement takes the reservation",
      .input = LATE_SILVER("1") PAIR("Deployment"),
      .policy = RESERVING(""),
      .sql = "SELECT phase, reserved_node, p.node, p.replaces = j.pod_id FROM pod_migration_jobs j "
             "JOIN pods p ON p.pod_id = claimant_id",
      .expected = "Succeeded silver silver 1" },
    { .name = "without a reservation the replacement returns to the same node",
      .input = LATE_SILVER("1")
               WORKLOAD("Deployment", "",
                        "replicas: 2, "
                        TEMPLATE("1", "",
                                 ", topologySpreadConstraints: [{maxSkew: 1, topologyKey: x, "
                                 "whenUnsatisfiable: ScheduleAnyway}]")),
      .policy = GATED(""),
      .sql = "SELECT next_node, next_pool FROM replacements",
      .expected = "gold gold" },
    { .name = "a reservation keeps others out until its job times out",
      .input = LATE_SILVER("1") PAIR("Deployment") PDB("b", "maxUnavailable: 0")
               POD("rival", "1", AT("9s"), ", nodeSelector: {tier: silver}"),
      .policy = RESERVING("defaultJobTTL: 1m"),
      .sql = "SELECT reason, j.ended_s, round(scheduled_s) FROM pod_migration_jobs j, pods p "
             "WHERE p.name = 'rival'",
      .expected = "Timeout 61 61" },
    { .name = "an unschedulable reservation evicts nothing",
      .input = LATE_SILVER("500m") PAIR("Deployment"),
      .policy = RESERVING(""),
      .sql = JOBS,
      .expected = "Failed Timeout 0" },
    { .name = "a job continues once its reservation fits",
      .input = LATE_SILVER("500m") NODE("silver", "1", TIER("silver") AT("1m"), "") PAIR("Deployment"),
      .policy = RESERVING(""),
      .sql = JOBS,
      .expected = "Succeeded - 1" },
    { .name = "a job without a time limit ends with the run",
      .input = LATE_SILVER("500m") PAIR("Deployment"),
      .policy = RESERVING("defaultJobTTL: 0s"),
      .sql = JOBS,
      .expected = "Running - 0" },
    { .name = "the reserved node is removed",
      .input = GOLD NODE("silver", "1", TIER("silver") WITH("podsim/at: 500ms, podsim/until: 9s"), "")
               PAIR("Deployment") PDB("b", "maxUnavailable: 0"),
      .policy = RESERVING(""),
      .sql = JOBS,
      .expected = "Failed ReservationExpired 0" },
    { .name = "another pod takes the reservation",
      .input = LATE_SILVER("1") PAIR("Deployment") PDB("b", "minAvailable: 9")
               WORKLOAD("Deployment", AT("9s"), "replicas: 3, " TEMPLATE("1", "", "")),
      .policy = RESERVING(""),
      .sql = JOBS,
      .expected = "Failed ForbiddenMigratePod 0" },
    { .name = "the pod ends before it is evicted",
      .input = GOLD SILVER("1") ON("gold", "a", "1", WITH("podsim/until: 1200ms"), ""),
      .policy = CUSTOM(GOLD_TO_SILVER),
      .sql = JOBS,
      .expected = "Failed MissingPod 0" },
    { .name = "Delete ignores PDBs",
      .input = LATE_SILVER("1") PAIR("Deployment") PDB("b", "maxUnavailable: 0"),
      .policy = GATED("evictionPolicy: Delete"),
      .sql = JOBS,
      .expected = "Succeeded - 1" },
    { .name = "SoftEviction only annotates",
      .input = LATE_SILVER("1") PAIR("Deployment"),
      .policy = GATED("evictionPolicy: SoftEviction"),
      .sql = "SELECT reason, (" EVICTIONS ") FROM pod_migration_jobs",
      .expected = "Timeout 0" },
    { .name = "a StatefulSet's job stalls on the token that it spent",
      .input = LATE_SILVER("1") PAIR("StatefulSet"),
      .policy = RESERVING(""),
      .sql = JOBS,
      .expected = "Failed Timeout 1" },
    { .name = "upstream's plugins make jobs too",
      .input = ON_TAINTED("NoSchedule"),
      .policy = ONE_PASS
                DOCUMENT("DeschedulerConfiguration",
                         "profiles: [{pluginConfig: [{name: MigrationController, args: {" OPEN_GATES "}}], "
                         "plugins: {deschedule: {enabled: [{name: RemovePodsViolatingNodeTaints}]}}}]"),
      .sql = "SELECT cause, phase FROM pod_migration_jobs",
      .expected = "RemovePodsViolatingNodeTaints Succeeded" },
    { .name = "with DefaultEvictor, Koordinator evicts at once",
      .input = GOLD SILVER("1") SMALL_POD,
      .policy = ONE_PASS
                DOCUMENT("DeschedulerConfiguration",
                         "profiles: [{pluginConfig: [{name: CustomPriority, args: {" GOLD_TO_SILVER "}}], "
                         "plugins: {balance: {enabled: [{name: CustomPriority}]}, "
                         "evict: {disabled: [{name: '*'}], enabled: [{name: DefaultEvictor}]}, "
                         "filter: {disabled: [{name: '*'}]}}}]"),
      .sql = "SELECT time_s, (SELECT count(*) FROM pod_migration_jobs) FROM evictions",
      .expected = "1 0" },
};

static const struct limit_row {
    const char *name;
    struct workload_limit limit;
    int32_t replicas, pods;
} limits[] = {
    { "14: unset",               { 0 },                  6,  2 },
    { "14: 80% is rounded down", { true, { 80, true } }, 6,  4 },
    { "14: a number",            { true, { 5, false } }, 6,  5 },
    { "14: at most the replicas", { true, { 7, false } }, 6, 6 },
    { "0 becomes 1",             { true, { 0, false } }, 6,  1 },
    { "unset, with 3",           { 0 },                  3,  1 },
    { "unset, with 19",          { 0 },                  19, 1 },
    { "unset, with 30",          { 0 },                  30, 3 },
};

static const struct policy_mistake mistakes[] = {
    { .name = "a negative limit",
      .policy = KOORDINATOR("", "maxMigratingPerNode: -1", GOLD_TO_SILVER),
      .message = "maxMigratingPerNode is -1" },
    { .name = "both lists of namespaces",
      .policy = KOORDINATOR("", "namespaces: {include: [a], exclude: [b]}", GOLD_TO_SILVER),
      .message = "both include and exclude" },
    { .name = "no evictions a second",
      .policy = KOORDINATOR("", "evictQPS: 0", GOLD_TO_SILVER),
      .message = "evictQPS is \"0\"" },
    { .name = "an unknown job mode",
      .policy = KOORDINATOR("", "defaultJobMode: Evict", GOLD_TO_SILVER),
      .message = "EvictDirectly ReservationFirst" },
    { .name = "another plugin's args",
      .policy = KOORDINATOR("", "kind: CustomPriorityArgs", GOLD_TO_SILVER),
      .message = "write MigrationControllerArgs" },
};
/* clang-format on */

static void check_limit(void **state)
{
    const struct limit_row *row = *state;
    assert_int_equal(workload_limit_of(row->limit, row->replicas), row->pods);
}

int main(void)
{
    int failures = RUN_TABLE(scenarios, check_scenario);
    failures += RUN_TABLE(limits, check_limit);
    failures += RUN_TABLE(mistakes, check_policy_mistake);
    return failures != 0;
}
