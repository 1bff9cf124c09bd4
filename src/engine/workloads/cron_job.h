/* cron_job.h - the CronJob controller: which of a CronJob's Jobs are created, and when
 *
 * The demand has a workload for every Job that a CronJob may create: see struct cron_run.  The first three
 * functions are for such workloads only. */
#ifndef ENGINE_WORKLOADS_CRON_JOB_H
#define ENGINE_WORKLOADS_CRON_JOB_H

#include "engine/workloads/workload_state.h"

/* The `detail` of an EVENT_DEADLINE that is for cron_job_start_missed. */
enum { EVENT_FOR_CRON_JOB = 1 };

/* Return true if the Job's step must not be taken, because the CronJob has not created the Job. */
bool cron_job_holds_back(struct workload_state *job, const struct step *step);

/* Call this when the Job has gained or lost a pod, has finished or has been deleted. */
void cron_job_observe(struct workload_state *job);

void cron_job_start_missed(struct workload_state *job);

/* Leave the Jobs that were never created out of the run's jobs, and free the controller's state. */
void cron_jobs_finish(struct engine *engine);

#endif
