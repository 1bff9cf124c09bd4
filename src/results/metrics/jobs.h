/* jobs.h - write the tables `jobs`, `job_waits` and `job_causes` */
#ifndef RESULTS_METRICS_JOBS_H
#define RESULTS_METRICS_JOBS_H

#include "results/db/database.h"
#include "run/metric_set.h"

/* store_job_waits writes a few rows of totals.  store_jobs writes rows for each job. */
void store_job_waits(struct database *database, int64_t run_id, const struct run *run,
                     const struct metrics *metrics);
void store_jobs(struct database *database, int64_t run_id, const struct run *run,
                const struct metrics *metrics);

#endif
