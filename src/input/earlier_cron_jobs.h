/* earlier_cron_jobs.h - carries a scenario's CronJobs over the start that --from cuts off */
#ifndef INPUT_EARLIER_CRON_JOBS_H
#define INPUT_EARLIER_CRON_JOBS_H

#include "input/history/rewrite.h"

/* `writes` are those that window_writes selected.  Keep each CronJob's clock, and add its unfinished Jobs. */
void add_earlier_cron_jobs(struct reader *reader, usec from, const struct earlier_state *earlier,
                           write_list *writes);

#endif
