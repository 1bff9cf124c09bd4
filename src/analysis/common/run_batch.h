/* run_batch.h - many runs, on several threads, with the same outcome at any number of them */
#ifndef ANALYSIS_COMMON_RUN_BATCH_H
#define ANALYSIS_COMMON_RUN_BATCH_H

#include "policy/component/policy.h"
#include "results/metrics/metrics.h"

struct batch_run {
    const char *name; /* for messages */
    const struct policy *policy;
    const struct trace *trace;
    struct replay_options options;
    size_t owner; /* the caller's own number for it */
};

struct run_batch {
    struct batch_run *at;
    size_t len, cap;
    size_t threads;
    struct progress progress;
};

/* Called for each trial in order, one at a time, on any thread.  It returns 0, or -1 having set the error
 * that run_batch_execute was given, which ends the trials. */
typedef int batch_run_keeper(void *context, const struct batch_run *batch_run, const struct run *run,
                             const struct metrics *metrics);

/* Return 0, or -1 with err set. */
int run_batch_execute(const struct run_batch *batch, batch_run_keeper *keep, void *context,
                      struct error *err);

/* Run the trials to their own ends, and give the time that is fair to all: the latest of those ends, but not
 * past that of a recording which leaves work waiting, of whose fate nothing is known.  Return 0, or -1 with
 * err set. */
int run_batch_find_horizon(const struct run_batch *batch, usec *horizon, struct error *err);

/* Whether a pod still waits, or a job has not finished. */
bool run_leaves_work(const struct run *run);

#endif
