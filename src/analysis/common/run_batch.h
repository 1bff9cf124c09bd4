/* run_batch.h - executing many runs on several threads, with results that do not depend on the number of
 * threads */
#ifndef ANALYSIS_COMMON_RUN_BATCH_H
#define ANALYSIS_COMMON_RUN_BATCH_H

#include "policy/component/policy.h"
#include "results/metrics/metrics.h"

struct batch_run {
    const char *name; /* for messages */
    const struct policy *policy;
    const struct trace *trace;
    struct replay_options options;
    size_t owner; /* a number for the caller's use, such as the index of a policy */
};

struct run_batch {
    struct batch_run *at;
    size_t len, cap;
    size_t threads;
    struct progress progress;
};

/* Called for each finished run, in the batch's order, one call at a time, on any thread.  Return 0 to
 * continue.  To stop the batch, set the error that was given to run_batch_execute, and return -1. */
typedef int batch_run_keeper(void *context, const struct batch_run *batch_run, const struct run *run,
                             const struct metrics *metrics);

/* Return 0, or -1 with err set. */
int run_batch_execute(const struct run_batch *batch, batch_run_keeper *keep, void *context,
                      struct error *err);

/* Find one end time that is fair to all the runs.  Each run is executed to its natural end, and the horizon
 * is the latest of those ends.  But if a run of `recorded` ends with unfinished work, the horizon is no later
 * than that run's end, because what happened afterwards is unknown.  Return 0, or -1 with err set. */
int run_batch_find_horizon(const struct run_batch *batch, usec *horizon, struct error *err);

/* The same horizon, for a caller that executes the runs itself.  Start from { 0, NEVER }. */
struct run_ends {
    usec latest, known_to;
};
void run_ends_add(struct run_ends *ends, const struct run *run);

static inline usec run_ends_horizon(const struct run_ends *ends)
{
    return MIN(ends->latest, ends->known_to);
}

/* Whether the run ends with a Pending pod or an unfinished job. */
bool run_leaves_work(const struct run *run);

#endif
