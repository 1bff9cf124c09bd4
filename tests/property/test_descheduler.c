/* On seeded random clusters, no descheduler breaks a PDB or a limit, and skipping passes changes nothing.
 */
#include "tests/support/descheduler_scenario.h"
#include "tests/support/properties.h"
#include "tests/support/random_scenario.h"

enum { USUAL_SEEDS = 21 };

/* clang-format off */
/* Six replicas of which one may be down, and which prefer one kind of disk. */
#define GUARDED \
    OBJ("Deployment", "guarded", "", \
        ", spec: {replicas: 6, selector: {matchLabels: {app: a}}, " \
        TEMPLATE("100m", "", \
                 ", priority: 200, affinity: {nodeAffinity: {" PREFERRED \
                 ": [{weight: 1, preference: {matchExpressions: [{key: disk, operator: In, " \
                 "values: [ssd]}]}}]}}") "}") \
    OBJ("PodDisruptionBudget", "guard", "", \
        ", spec: {maxUnavailable: 1, selector: {matchLabels: {app: a}}}") \
    NODE("spare-hdd", "8", LABELS("disk: hdd") COPIES("2"), "") \
    NODE("spare-ssd", "8", LABELS("disk: ssd") AT("25s"), "")

#define LIMITS "maxNoOfPodsToEvictTotal: 7, maxNoOfPodsToEvictPerNode: 2, maxNoOfPodsToEvictPerNamespace: 5, "
#define TIMING SETTINGS("descheduler: {interval: 7s, settle: 2m}")
#define ARGUMENTS \
    "{name: PodLifeTime, args: {maxPodLifeTimeSeconds: 80}}, {name: RemoveDuplicates}, " \
    "{name: RemovePodsViolatingNodeAffinity, args: {nodeAffinityType: [" REQUIRED ", " PREFERRED "]}}, " \
    "{name: RemovePodsViolatingTopologySpreadConstraint, args: {constraints: [DoNotSchedule, " \
    "ScheduleAnyway]}}"
#define EVERY_RULE(evictor, last) \
    DOCUMENT("DeschedulerPolicy", \
             LIMITS "profiles: [{pluginConfig: [{name: DefaultEvictor, args: {" evictor "}}, " ARGUMENTS \
             "], " \
             "plugins: {deschedule: {enabled: [RemovePodsViolatingNodeTaints, " \
             "RemovePodsViolatingInterPodAntiAffinity, RemovePodsViolatingNodeAffinity" last "]}, " \
             "balance: {enabled: [RemoveDuplicates, RemovePodsViolatingTopologySpreadConstraint]}}}]")
#define MIGRATING(controller, args) \
    KOORDINATOR(LIMITS, \
        "schedulerNames: [default-scheduler], maxMigratingGlobally: 4, defaultJobTTL: 50s, " \
        "maxMigratingPerWorkload: 3, maxUnavailablePerWorkload: 3, " \
        "objectLimiters: {workload: {duration: 10s, maxMigrating: 1}}" controller, \
        "evictionOrder: [{name: hdd, nodeSelector: {matchLabels: {disk: hdd}}}, " \
        "{name: rest, nodeSelector: {}}]" args)

static const char *const deschedulers[] = {
    EVERY_RULE("", ""),
    EVERY_RULE("nodeFit: true, minPodAge: 20s, minReplicas: 2, evictDaemonSetPods: true", ", PodLifeTime"),
    DESCHEDULER(LIMITS, "", "balance", "LowNodeUtilization",
            "thresholds: {cpu: 30}, targetThresholds: {cpu: 40}"),
    DESCHEDULER(LIMITS, "nodeFit: true", "balance", "HighNodeUtilization", "thresholds: {cpu: 30}"),
    MIGRATING("", ""),
    MIGRATING(", defaultJobMode: EvictDirectly", ""),
    MIGRATING("", ", mode: DrainNode, autoCordon: true"),
};

#define DESCHEDULED \
    "WITH descheduled AS (SELECT e.*, owner, started_s FROM evictions e JOIN pods USING (pod_id) " \
    "WHERE cause GLOB '[A-Z]*') "

/* What each pass gave up: jobs under Koordinator, and otherwise evictions. */
#define SUBMITTED \
    DESCHEDULED \
    ", submitted AS (SELECT created_s time_s, node, namespace FROM pod_migration_jobs UNION ALL " \
    "SELECT time_s, node, namespace FROM descheduled WHERE cause <> 'CustomPriority') "

static const char *const breaches[] = {
    DESCHEDULED
        "SELECT 'budget', name FROM descheduled d WHERE owner = 'guarded' AND started_s IS NOT NULL AND 5 > "
        "(SELECT count(*) FROM pods WHERE owner = 'guarded' AND started_s <= d.time_s "
        "AND coalesce(stopping_s, ended_s, 1e18) >= d.time_s AND pod_id NOT IN (SELECT pod_id "
        "FROM descheduled WHERE time_s = d.time_s))",
    SUBMITTED
        "SELECT 'total', time_s FROM submitted GROUP BY time_s HAVING count(*) > 7 "
        "UNION ALL SELECT 'node', time_s FROM submitted GROUP BY time_s, node HAVING count(*) > 2 "
        "UNION ALL SELECT 'namespace', time_s FROM submitted GROUP BY time_s, namespace HAVING count(*) > 5",
    "SELECT 'jobs at once', a.name FROM pod_migration_jobs a "
        "JOIN pod_migration_jobs b ON b.created_s <= a.created_s AND coalesce(b.ended_s, 1e18) > a.created_s "
        "JOIN pods p ON p.pod_id = b.pod_id GROUP BY a.rowid HAVING count(*) > 4 OR sum(b.node = a.node "
        "AND coalesce(p.ended_s, 1e18) > a.created_s) > 2",
    DESCHEDULED
        "SELECT 'limiter', a.name FROM descheduled a JOIN descheduled b USING (owner, cause) "
        "WHERE owner = 'guarded' AND cause = 'CustomPriority' AND a.pod_id < b.pod_id "
        "AND abs(a.time_s - b.time_s) < 10 - 1e-9",
    DESCHEDULED "SELECT 'bare', name FROM descheduled WHERE owner IS NULL",
    "SELECT 'evicted without room', name FROM pod_migration_jobs WHERE mode = 'ReservationFirst' "
        "AND evicted_s IS NOT NULL AND (reserved_s IS NULL OR reserved_s > evicted_s OR reserved_node = "
        "node)",
    "SELECT 'replacements' WHERE (SELECT count(*) FROM replacements) <> (SELECT count(*) FROM evictions)",
    "SELECT 'causes' WHERE (SELECT sum(value) FROM summary WHERE metric GLOB 'evictions.*') <> "
        "(SELECT count(*) FROM evictions)",
    DESCHEDULED
        "SELECT 'the descheduler wanted nothing, so this tests nothing' WHERE NOT EXISTS (SELECT 1 "
        "FROM descheduled UNION ALL SELECT 1 FROM eviction_refusals WHERE cause <> 'drain') AND (SELECT seed "
        "FROM runs) <= 7",
};
/* clang-format on */

static void check_run(const struct run *run)
{
    for (size_t i = 0; i < ARRAY_LEN(breaches); i++)
        assert_no_rows(run, breaches[i]);
}

static void check_seed(uint64_t seed)
{
    struct text manifests = { 0 };
    struct text policy = { 0 };
    /* The reference path is slow on the large clusters that multiples of four give. */
    random_manifests(2 * seed + 1, &manifests);
    text_format(&manifests, "%s", GUARDED);
    random_policy(seed, seed % 5 == 3, &policy);
    text_format(&policy, "%s%s", TIMING, deschedulers[seed % ARRAY_LEN(deschedulers)]);
    check_both_paths(text_string(&manifests), text_string(&policy), seed, check_run);
    text_release(&manifests);
    text_release(&policy);
}

int main(void)
{
    return run_seeds("random clusters under deschedulers", USUAL_SEEDS, check_seed) != 0;
}
