/* batch_controllers.h - what the controllers of Jobs, CronJobs and operators' workloads offer one another */
#ifndef ENGINE_WORKLOADS_BATCH_CONTROLLERS_H
#define ENGINE_WORKLOADS_BATCH_CONTROLLERS_H

#include "engine/workloads/workload_state.h"

/* The Job controller's wait before it replaces a pod is 10 s after the first failure, and doubles up to 10
 * minutes. */
static inline usec job_backoff(int64_t failures)
{
    return MIN(10 * MINUTE, 10 * SECOND << MIN(failures - 1, 10));
}

/* cron_job.c.  The first three functions are only for a workload that has a struct cron_run. */

/* The `detail` of an EVENT_DEADLINE that is for cron_job_start_missed. */
enum { EVENT_FOR_CRON_JOB = 1 };

/* Return true if the Job's step must not be taken, because the CronJob has not created the Job. */
bool cron_job_holds_back(struct workload_state *job, const struct step *step);

/* Call this when the Job has gained or lost a pod, has finished or has been deleted. */
void cron_job_observe(struct workload_state *job);

void cron_job_start_missed(struct workload_state *job);

/* Leave the Jobs that were never created out of the run's jobs, and free the controller's state. */
void cron_jobs_finish(struct engine *engine);

/* operator.c: set when and how each operator's job ended.  Its pods alone do not show that, as some outlive
 * it. */
void operator_jobs_finish(struct engine *engine);

#endif
