/* trials.h - many runs, on several threads, with the same outcome at any number of them */
#ifndef ANALYSIS_COMMON_TRIALS_H
#define ANALYSIS_COMMON_TRIALS_H

#include "policy/component/policy.h"
#include "results/metrics/metrics.h"

struct trial {
    const char *name; /* for messages */
    const struct policy *policy;
    const struct trace *trace;
    struct replay_options options;
    size_t owner; /* the caller's own number for it */
};

struct trials {
    struct trial *at;
    size_t len, cap;
    size_t threads;
    struct progress progress;
};

/* Called for each trial in order, one at a time, on any thread.  It returns 0, or -1 having set the error
 * that trials_run was given, which ends the trials. */
typedef int trial_keeper(void *context, const struct trial *trial, const struct run *run,
                         const struct metrics *metrics);

/* Return 0, or -1 with err set. */
int trials_run(const struct trials *trials, trial_keeper *keep, void *context, struct error *err);

/* Run the trials to their own ends, and give the time that is fair to all: the latest of those ends, but not
 * past that of a recording which leaves work waiting, of whose fate nothing is known.  Return 0, or -1 with
 * err set. */
int trials_find_horizon(const struct trials *trials, usec *horizon, struct error *err);

/* Whether a pod still waits, or a job has not finished. */
bool run_leaves_work(const struct run *run);

#endif
