#include "results/db/schema.h"

#include <stddef.h>

/* clang-format off */
/* NOLINTBEGIN(bugprone-suspicious-missing-comma): each statement runs over several lines */
const char *const results_schema[] = {
    "CREATE TABLE runs (run_id INTEGER PRIMARY KEY, name TEXT, policy TEXT, seed INTEGER, inputs TEXT,\n"
    "  recorded INTEGER, origin_us INTEGER, end_s REAL, resolved_policy TEXT, podsim_version TEXT,\n"
    "  command TEXT)",

    "CREATE TABLE pods (run_id INTEGER"
#define COLUMN(name, type, cell) ",\n  " name " " type
#include "results/db/pod_columns.def"
#undef COLUMN
    ")",

    "CREATE TABLE jobs (run_id INTEGER, namespace TEXT, name TEXT, queue TEXT, size INTEGER, submitted_s REAL,\n"
    "  placed_s REAL, finished_s REAL, kind TEXT, outcome TEXT,\n"
    "  gang TEXT, minimum INTEGER, priority INTEGER, admitted_s REAL, started_s REAL, wait_s REAL, slowdown REAL,\n"
    "  idle_cpu_s REAL, lost_cpu_s REAL, starved INTEGER, deadlocked INTEGER)",
    "CREATE TABLE job_waits (run_id INTEGER, dimension TEXT, name TEXT, jobs INTEGER, mean_wait_s REAL,\n"
    "  p90_wait_s REAL, max_wait_s REAL, mean_slowdown REAL, starved INTEGER)",
    "CREATE TABLE job_causes (run_id INTEGER, namespace TEXT, name TEXT, cause TEXT, detail TEXT, seconds REAL,\n"
    "  seen_s REAL, message TEXT)",
    "CREATE TABLE queue_shares (run_id INTEGER, time_s REAL, queue TEXT, resource TEXT, used REAL, entitled REAL)",

    "CREATE TABLE evictions (run_id INTEGER, time_s REAL, namespace TEXT, name TEXT, node TEXT, cause TEXT,\n"
    "  pod_id INTEGER, by_pod_id INTEGER, ran_s REAL)",

    "CREATE TABLE replacements (run_id INTEGER, pod_id INTEGER, chain_id INTEGER, step INTEGER, time_s REAL,\n"
    "  cause TEXT, node TEXT, pool TEXT, next_pod_id INTEGER, next_node TEXT, next_pool TEXT, recovery_s REAL,\n"
    "  lost_s REAL, loop INTEGER, broke_gang INTEGER)",

    "CREATE TABLE eviction_refusals (run_id INTEGER, time_s REAL, namespace TEXT, name TEXT, node TEXT, cause TEXT,\n"
    "  reason TEXT, pod_id INTEGER)",

    "CREATE TABLE cordons (run_id INTEGER, time_s REAL, node TEXT, cause TEXT, lifted_s REAL, pods_left INTEGER)",


    "CREATE TABLE replicas (run_id INTEGER, time_s REAL, namespace TEXT, name TEXT, desired INTEGER, ready INTEGER,\n"
    "  kind TEXT)",
    "CREATE TABLE throughput (run_id INTEGER, time_s REAL, created INTEGER, scheduled INTEGER, started INTEGER,\n"
    "  pending INTEGER, running INTEGER)",

    "CREATE TABLE utilisation (run_id INTEGER, from_s REAL, to_s REAL, resource TEXT, requested REAL,\n"
    "  allocatable REAL)",
    "CREATE TABLE node_load (run_id INTEGER, band INTEGER, node TEXT, nodes INTEGER, from_s REAL, to_s REAL,\n"
    "  percent REAL)",

    "CREATE TABLE pending_histogram (run_id INTEGER, le_s REAL, count INTEGER)",
    "CREATE TABLE summary (run_id INTEGER, metric TEXT, value REAL)",
    "CREATE TABLE settings (run_id INTEGER, key TEXT, value TEXT, origin TEXT)",
    "CREATE TABLE notes (run_id INTEGER, kind TEXT, count INTEGER, text TEXT, example TEXT)",

    "CREATE TABLE cause_totals (run_id INTEGER, cause TEXT, detail TEXT, seconds REAL, pods INTEGER)",
    "CREATE TABLE blocks (run_id INTEGER, pod_id INTEGER, cause TEXT, detail TEXT, seconds REAL, seen_s REAL)",

    "CREATE VIEW causes (run_id, pod_id, namespace, name, cause, detail, seconds, seen_s) AS\n"
    "  SELECT run_id, pod_id, namespace, name, cause, detail, seconds, seen_s\n"
    "    FROM blocks JOIN pods USING (run_id, pod_id) UNION ALL\n"
    "  SELECT run_id, pod_id, namespace, name, 'being scheduled', NULL, scheduling_s, NULL\n"
    "    FROM pods WHERE scheduling_s > 0 UNION ALL\n"
    "  SELECT run_id, pod_id, namespace, name, 'behind other pods', NULL, behind_s, NULL\n"
    "    FROM pods WHERE behind_s > 0 UNION ALL\n"
    "  SELECT run_id, pod_id, namespace, name, 'back-off', NULL, backoff_s, NULL\n"
    "    FROM pods WHERE backoff_s > 0 UNION ALL\n"
    "  SELECT run_id, pod_id, namespace, name, 'request limit', NULL, request_limit_s, NULL\n"
    "    FROM pods WHERE request_limit_s > 0",

    "CREATE TABLE remarks (run_id INTEGER, namespace TEXT, name TEXT, time_s REAL, source TEXT, text TEXT)",

    "CREATE TABLE events (run_id INTEGER, namespace TEXT, name TEXT, time TEXT, source TEXT, reason TEXT,\n"
    "  count INTEGER, message TEXT)",
    "CREATE TABLE shapes (run_id INTEGER, shape_id INTEGER, namespace TEXT, labels TEXT, spec_id INTEGER,\n"
    "  owner_selector TEXT, priority INTEGER, never_preempts INTEGER)",
    "CREATE TABLE specs (run_id INTEGER, spec_id INTEGER, json TEXT)",
    "CREATE TABLE claims (run_id INTEGER, namespace TEXT, name TEXT, volume TEXT, zone TEXT, unbound INTEGER)",

    "CREATE TABLE changes (run_id INTEGER, time_s REAL, change TEXT, kind TEXT, namespace TEXT, name TEXT,\n"
    "  labels TEXT, body TEXT, pod_id INTEGER, value INTEGER)",

    "CREATE TABLE wait_groups (run_id INTEGER, dimension TEXT, name TEXT, pods INTEGER, never_placed INTEGER,\n"
    "  mean_wait_s REAL)",

    "CREATE TABLE comparisons (comparison_id INTEGER PRIMARY KEY, inputs TEXT, command TEXT, seeds INTEGER,\n"
    "  horizon_s REAL)",
    "CREATE TABLE contenders (comparison_id INTEGER, position INTEGER, name TEXT, run_id INTEGER, verdict TEXT,\n"
    "  first_difference TEXT, first_difference_s REAL)",
    "CREATE TABLE first_decisions (comparison_id INTEGER, position INTEGER, side INTEGER, policy TEXT, run_id INTEGER,\n"
    "  action TEXT, pod TEXT, node TEXT, time_s REAL, decided_by TEXT, reason TEXT)",
    "CREATE TABLE first_decision_scores (comparison_id INTEGER, position INTEGER, side INTEGER, node TEXT,\n"
    "  chosen INTEGER, status TEXT, total REAL, plugin TEXT, score REAL)",
    "CREATE TABLE contender_runs (comparison_id INTEGER, position INTEGER, seed INTEGER, run_id INTEGER)",
    "CREATE TABLE differences (comparison_id INTEGER, position INTEGER, topic TEXT, metric TEXT, label TEXT,\n"
    "  unit TEXT, baseline REAL, value REAL, difference REAL, low REAL, high REAL, verdict TEXT)",
    "CREATE TABLE group_differences (comparison_id INTEGER, position INTEGER, dimension TEXT, name TEXT,\n"
    "  pods INTEGER, baseline REAL, value REAL, difference REAL, low REAL, high REAL, verdict TEXT)",
    "CREATE TABLE comparison_notes (comparison_id INTEGER, label TEXT, text TEXT)",

    "CREATE TABLE sweeps (sweep_id INTEGER PRIMARY KEY, digest TEXT, inputs TEXT, policy TEXT, command TEXT,\n"
    "  points INTEGER, seeds INTEGER, horizon_s REAL, shard INTEGER, shards INTEGER)",
    "CREATE TABLE sweep_points (sweep_id INTEGER, point INTEGER, name TEXT, standing TEXT)",
    "CREATE TABLE sweep_values (sweep_id INTEGER, point INTEGER, key TEXT, value TEXT)",
    "CREATE TABLE sweep_runs (sweep_id INTEGER, point INTEGER, seed INTEGER, run_id INTEGER)",
    "CREATE TABLE sweep_goals (sweep_id INTEGER, position INTEGER, metric TEXT, unit TEXT, maximise INTEGER)",
    "CREATE TABLE sweep_scores (sweep_id INTEGER, point INTEGER, position INTEGER, value REAL)",

    "CREATE TABLE cost (run_id INTEGER, time_s REAL, pool TEXT, nodes INTEGER, cost_per_hour REAL)",
    "CREATE TABLE nodes (run_id INTEGER, name TEXT, pool TEXT, instance_type TEXT, capacity_type TEXT, zone TEXT,\n"
    "  price_per_hour REAL, added_s REAL, removed_s REAL, removed_for TEXT, launched_s REAL, ready_s REAL, launched_for TEXT)",
    "CREATE TABLE what_ifs (run_id INTEGER, text TEXT)",
    "CREATE TABLE gpu_curve (run_id INTEGER, time_s REAL, arrived_percent INTEGER, allocated_percent REAL,\n"
    "  fragmented_percent REAL)",
    "CREATE TABLE typical_pods (run_id INTEGER, shape_id INTEGER, cpu_milli INTEGER, gpu_milli INTEGER, pods INTEGER)",
    NULL,
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */
/* clang-format on */
