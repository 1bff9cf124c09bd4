/* bucket.h - the token bucket that limits an API client's request rate
 *
 * The bucket starts full.  If all requests are made at time 0, request k is sent at max(0, (k - burst) /
 * qps). */
#ifndef BASE_BUCKET_H
#define BASE_BUCKET_H

#include <math.h>

#include "base/duration.h"

struct bucket {
    double interval, burst;
    double full_at; /* when the bucket will be full again if no more tokens are taken */
};

static inline struct bucket bucket_make(double qps, double burst)
{
    return (struct bucket){ (double)SECOND / qps, burst, -INFINITY };
}

/* Ask for a token at `now`, and return the time at which the request may be sent. */
static inline usec bucket_take(struct bucket *bucket, usec now)
{
    bucket->full_at = MAX(bucket->full_at, (double)now) + bucket->interval;
    double due = bucket->full_at - bucket->burst * bucket->interval;
    return due > (double)now ? (usec)due : now;
}

#endif
