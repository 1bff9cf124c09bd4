/* heats.h - the runs of a comparison: every policy at every seed, to one horizon */
#ifndef ANALYSIS_COMPARE_HEATS_H
#define ANALYSIS_COMPARE_HEATS_H

#include "analysis/common/trials.h"
#include "analysis/compare/contest.h"
#include "results/store.h"

struct entrant {
    struct run_heading heading;
    const struct policy *policy;
    const struct trace *trace;
};

struct heats {
    SPAN(struct entrant) entrants;
    struct replay_options replay; /* but for the seed */
    int64_t seeds;                /* from 1; a recording is run once */
    size_t threads;
    bool first_seed_in_full; /* and of the others only the totals are stored */
    struct progress progress;
};

/* Store the runs, and enter the entrants in the contest.  Return 0, or -1 with the database's error set. */
int heats_run(const struct heats *heats, struct database *database, struct contest *contest);

#endif
