/* bucket.h - a client's token bucket, full at first
 *
 * With demand from time 0, request k leaves at max(0, (k - burst) / qps). */
#ifndef BASE_BUCKET_H
#define BASE_BUCKET_H

#include <math.h>

#include "base/duration.h"

struct bucket {
    double interval, burst;
    double full_at; /* when it would be full again if nothing more were taken */
};

static inline struct bucket bucket_make(double qps, double burst)
{
    return (struct bucket){ (double)SECOND / qps, burst, -INFINITY };
}

/* Ask for a token at `now`, and return when the request may leave. */
static inline usec bucket_take(struct bucket *bucket, usec now)
{
    bucket->full_at = MAX(bucket->full_at, (double)now) + bucket->interval;
    double due = bucket->full_at - bucket->burst * bucket->interval;
    return due > (double)now ? (usec)due : now;
}

#endif
