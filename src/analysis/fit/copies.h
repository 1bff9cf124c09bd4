/* copies.h - the writes that apply a further copy of a change
 *
 * A copy keeps its labels, so anti-affinity and spreading hold across copies.  It has claims of its own.
 * DaemonSets are not copied, and a CronJob's copy is as many Jobs as run at one time. */
#ifndef ANALYSIS_FIT_COPIES_H
#define ANALYSIS_FIT_COPIES_H

#include "analysis/fit/items.h"

struct copier {
    struct decoder *decoder; /* for the catalog of the replay's trace */
    const struct change_replay *replay;
    const fit_items *items;
    write_list *writes;
};

/* The number of pods in one further copy. */
int64_t copy_size_of(const struct trace *trace, const fit_items *items);

/* Add the Jobs that stand for the change's own CronJobs. */
void add_cron_runs_as_jobs(const struct copier *copier);

/* Turn the name of a copy into that of its original. */
void drop_copy_suffix(struct full_name *name);

/* `number` is 2 for the first further copy. */
void add_copy(const struct copier *copier, int64_t number, usec time);

#endif
