#include "policy/descheduler/declaration.h"

#include "policy/descheduler/koordinator/migration_log.h"

const struct setting_type descheduler_interval_setting = {
    .key = "descheduler.interval",
    .unit = SETTING_DURATION,
    .fallback = 2 * MINUTE,
    .most = LONGEST,
    .help =
        "the time between the descheduler's passes, or 0 for a single pass; overrides deschedulingInterval",
};

const struct setting_type descheduler_start_setting = {
    .key = "descheduler.start",
    .unit = SETTING_DURATION,
    .fallback = 0,
    .most = LONGEST,
    .help = "the time of the descheduler's first pass",
};

const struct setting_type descheduler_settle_setting = {
    .key = "descheduler.settle",
    .unit = SETTING_DURATION,
    .fallback = HOUR,
    .most = LONGEST,
    .help =
        "without --until, how long the descheduler runs after the trace's work ends; by default 0 for a log",
};

const struct setting_type spread_reservations_setting = {
    .key = "descheduler.spreadReservations",
    .unit = SETTING_FLAG,
    .fallback = 0,
    .most = 1,
    .help = "the scheduler's default topology spreading counts a Koordinator Reservation as a replica",
};

static const struct table_type tables[] = {
    { "pod_migration_jobs",
      "namespace TEXT, name TEXT, node TEXT, cause TEXT, mode TEXT, phase TEXT, reason TEXT, created_s REAL, "
      "started_s REAL, reserved_s REAL, reserved_node TEXT, evicted_s REAL, ended_s REAL, pod_id INTEGER, "
      "claimant_id INTEGER",
      migration_log_write },
    { 0 },
};

static void measure(struct metrics *out, const struct run *run)
{
    migration_log_measure(out, run_find_state(run, &descheduler_declaration));
}

static const struct metric_info infos[] = {
    { "migrations", "PodMigrationJobs", "", .direction = LESS_IS_BETTER },
    { "migrations.", "PodMigrationJobs with this result", "", .direction = LESS_IS_BETTER },
    { "migrations.Succeeded", "PodMigrationJobs that succeeded", "", .direction = NEITHER_IS_BETTER },
    { 0 },
};

static const struct metric_set metrics = { infos, measure };

static const struct setting_type *const settings[] = {
    &descheduler_interval_setting,
    &descheduler_start_setting,
    &descheduler_settle_setting,
    &spread_reservations_setting,
    NULL,
};

const struct declaration descheduler_declaration = {
    .settings = settings,
    .run_state_size = sizeof(migration_log),
    .release_run_state = migration_log_release,
    .tables = tables,
    .metrics = &metrics,
};
