/* outcomes.h - reads from a replay's rows whether each item completed, and how long it took */
#ifndef ANALYSIS_FIT_OUTCOMES_H
#define ANALYSIS_FIT_OUTCOMES_H

#include "analysis/fit/items.h"

/* Fill in each item's pods, its outcome and its figures, but not its obstacle. */
void items_judge(fit_items *items, const struct change_replay *replay);

/* How long one run of a CronJob lasts if all its pods have room, or NEVER.  It must have a run. */
usec cron_run_length(const struct trace *trace, const struct fit_item *item);

/* For outcomes.c: judge an ITEM_SERVICE whose `pods` and `had` are set. */
void service_judge(struct fit_item *item, const struct change_replay *replay);

#endif
