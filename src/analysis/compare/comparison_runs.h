/* comparison_runs.h - the runs of a comparison: every policy at every seed, all of the same length */
#ifndef ANALYSIS_COMPARE_COMPARISON_RUNS_H
#define ANALYSIS_COMPARE_COMPARISON_RUNS_H

#include "analysis/common/run_batch.h"
#include "analysis/compare/comparison.h"
#include "results/store.h"

struct compared_policy {
    struct run_heading heading;
    const struct policy *policy;
    const struct trace *trace;
};

struct comparison_runs {
    SPAN(struct compared_policy) policies;
    struct replay_options replay; /* its seed is ignored */
    int64_t seeds;                /* from 1; a recording is run once */
    size_t threads;
    bool first_seed_in_full; /* if set, only the totals of the other seeds are stored */
    struct progress progress;
};

/* An inflated run ends with its last pod, whatever the policy. */
static inline bool comparison_needs_horizon(const struct comparison_runs *comparison_runs)
{
    return comparison_runs->replay.until == NEVER &&
           !(comparison_runs->policies.at[0].trace->demand.inflation > 0);
}

/* A run for every policy at each seed from `first` to `last`.  A run's owner is its policy's index. */
struct run_batch comparison_batch(const struct comparison_runs *comparison_runs, int64_t first, int64_t last,
                                  usec until);

/* Make and store the runs, and add each policy to the comparison.  Return 0, or -1 with the database's error
 * set. */
int comparison_runs_make(const struct comparison_runs *comparison_runs, struct database *database,
                         struct comparison *comparison);

#endif
