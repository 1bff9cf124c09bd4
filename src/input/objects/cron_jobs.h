/* cron_jobs.h - the Jobs of a CronJob, and the clock that its schedule follows */
#ifndef INPUT_OBJECTS_CRON_JOBS_H
#define INPUT_OBJECTS_CRON_JOBS_H

#include "decode/kinds/workloads/cron_job.h"
#include "model/trace.h"

/* The time since 1970 that is the trace's time 0.  An input without real times starts on Monday 1 January
 * 2024, at 00:00 UTC.  If --from has cut off its start, a CronJob's write has that length in `started`. */
usec cron_job_epoch(const struct trace *trace, const struct write *cron_job);

/* The name of the Job that is due at this time in the trace. */
sym cron_job_name_at(struct trace *trace, const struct write *cron_job, const struct cron *cron, usec due);

/* Whether a CronJob could have given a Job this name, which is NAME-NUMBER.  If so, set the size of NAME. */
bool is_scheduled_job_name(const char *name, size_t *stem_size);

/* The write that would create the CronJob's Job of this name, as if from a manifest at `time`. */
struct write cron_job_make_job(struct decoder *decoder, const struct write *cron_job, sym name, usec time);

#endif
