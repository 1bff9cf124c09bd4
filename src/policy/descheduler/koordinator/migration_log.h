/* migration_log.h - a run's PodMigrationJobs, as the table pod_migration_jobs and as metrics */
#ifndef POLICY_DESCHEDULER_KOORDINATOR_MIGRATION_LOG_H
#define POLICY_DESCHEDULER_KOORDINATOR_MIGRATION_LOG_H

#include "run/metric_set.h"

/* One PodMigrationJob.  `claimant` is the pod that took its Reservation. */
struct migration_record {
    uint32_t pod;
    uint32_t reserved_node, claimant; /* or NONE */
    bool reserves;
    const char *cause;
    const char *failure; /* upstream's reason, or NULL */
    usec created, started, reserved, evicted, ended;
};

/* The state that the descheduler component keeps in a run. */
typedef VEC(struct migration_record) migration_log;

void migration_log_release(void *log);
void migration_log_write(struct table_writer *writer, const struct run *run, const void *log);
void migration_log_measure(struct metrics *metrics, const migration_log *log);

#endif
