/* level.h - the mean of a step function over each hundredth of a run
 *
 * A change counts partly in its own interval and fully in all later ones.  Adding a change therefore takes
 * constant time, however long it lasts.  A zeroed level is ready. */
#ifndef RESULTS_METRICS_LEVEL_H
#define RESULTS_METRICS_LEVEL_H

#include "base/duration.h"

enum { LEVEL_INTERVALS = 100 };

struct level {
    double mean[LEVEL_INTERVALS];
    double carried[LEVEL_INTERVALS]; /* the sum of each interval's changes, for level_finish */
};

/* A change at or after the run's `end` is ignored. */
static inline void level_change(struct level *level, usec time, usec end, double change)
{
    if (time >= end || end <= 0)
        return;
    double place = (double)MAX(0, time) / (double)end * LEVEL_INTERVALS;
    size_t interval = MIN((size_t)place, LEVEL_INTERVALS - 1);
    level->mean[interval] += change * ((double)interval + 1 - place);
    level->carried[interval] += change;
}

/* Compute the means.  Call this once, after the last change. */
static inline void level_finish(struct level *level)
{
    double carried = 0;
    for (size_t i = 0; i < LEVEL_INTERVALS; i++) {
        level->mean[i] = MAX(0, level->mean[i] + carried);
        carried += level->carried[i];
    }
}

#endif
