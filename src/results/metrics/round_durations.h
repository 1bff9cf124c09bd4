/* round_durations.h - the limits of a histogram's buckets, and the lengths of a curve's intervals */
#ifndef RESULTS_METRICS_ROUND_DURATIONS_H
#define RESULTS_METRICS_ROUND_DURATIONS_H

#include "base/duration.h"

/* 1, 2, 5, 10, 20 and so on. */
static inline usec next_round_duration(usec value)
{
    usec leading = value;
    while (leading >= 10)
        leading /= 10;
    return leading == 2 ? value / 2 * 5 : value * 2;
}

#endif
