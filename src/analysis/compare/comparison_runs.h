/* comparison_runs.h - the runs of a comparison: every policy at every seed, to one horizon */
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
    struct replay_options replay; /* but for the seed */
    int64_t seeds;                /* from 1; a recording is run once */
    size_t threads;
    bool first_seed_in_full; /* and of the others only the totals are stored */
    struct progress progress;
};

/* Store the runs, and enter the entrants in the contest.  Return 0, or -1 with the database's error set. */
int comparison_runs_make(const struct comparison_runs *comparison_runs, struct database *database,
                         struct comparison *comparison);

#endif
