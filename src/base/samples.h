/* samples.h - exact statistics of a list of durations */
#ifndef BASE_SAMPLES_H
#define BASE_SAMPLES_H

#include "base/duration.h"
#include "base/vec.h"

typedef VEC(usec) samples;

void samples_sort(samples *list);

/* The nearest-rank percentile of a sorted list that is not empty. */
usec samples_percentile(const samples *sorted, unsigned percent);

/* Sort the list and return its median, or NEVER if it is empty. */
usec samples_median(samples *list);

/* The mean in seconds, or 0 for an empty list. */
double samples_mean(const samples *list);

#endif
