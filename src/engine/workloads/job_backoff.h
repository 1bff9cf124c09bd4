/* job_backoff.h - how long the Job controller waits before it replaces a failed pod */
#ifndef ENGINE_WORKLOADS_JOB_BACKOFF_H
#define ENGINE_WORKLOADS_JOB_BACKOFF_H

#include "base/duration.h"

/* The wait is 10 s after the first failure, and doubles up to 10 minutes. */
static inline usec job_backoff(int64_t failures)
{
    return MIN(10 * MINUTE, 10 * SECOND << MIN(failures - 1, 10));
}

#endif
