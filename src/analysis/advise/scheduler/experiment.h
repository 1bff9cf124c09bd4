/* experiment.h - replays of several policies, on terms that are the same for all
 *
 * Every replay lasts equally long, so that none gains by ending early.  The trace is cut into PARTS, in each
 * of which the user's policy has an equal share of the goal's sum.  The search ranks by the first SEEN_PARTS,
 * with seeds of its own.  The other parts, and the seeds from 1 up, are kept for the confirmation. */
#ifndef ANALYSIS_ADVISE_SCHEDULER_EXPERIMENT_H
#define ANALYSIS_ADVISE_SCHEDULER_EXPERIMENT_H

#include "analysis/advise/check.h"
#include "analysis/advise/scheduler/goal.h"
#include "run/metric_set.h"

enum { PARTS = 12, SEEN_PARTS = 6 };

/* What is kept of one replay. */
struct replay_result {
    double parts[PARTS];    /* of the goal's sum */
    struct metrics metrics; /* only the summary, the causes and the groups */
};

/* One policy on one trace.  Its results are in order of seed. */
struct series {
    const struct policy *policy;
    const struct trace *trace;
    bool has_fresh_seeds; /* those of the confirmation */
    VEC(struct replay_result) results;
};

struct experiment {
    struct adviser *adviser;
    const struct goal *goal;
    const char *metric; /* that shows the goal */
    usec until;
    size_t scheduled_pods; /* in the baseline, those that were not already on a node */
    size_t search_seeds, fresh_seeds;
    struct trace_place part_ends[PARTS - 1];
    struct series baseline, fresh_baseline; /* the second is empty until a confirmation needs it */
};

/* Choose the terms, and replay the user's policy with the search's seeds.  Functions that return an int
 * return 0, or -1 with the request's error set.  Release the experiment in both cases. */
int experiment_begin(struct experiment *experiment, struct adviser *adviser, const struct goal *goal);
void experiment_release(struct experiment *experiment);

/* Replay each series until it has results for that many seeds. */
int experiment_replay(struct experiment *experiment, struct series *const *series, size_t count,
                      size_t seeds);

/* For the goal of waits: a sentence on their main cause under the user's policy. */
const char *experiment_main_cause(const struct experiment *experiment);

/* The sum of the parts from `first` up to but not including `end`. */
double result_sum(const struct replay_result *result, size_t first, size_t end);

/* Means over the series' seeds.  A replay that lacks the metric counts as 0. */
double series_sum(const struct series *series, size_t first, size_t end);
double series_metric(const struct series *series, const char *metric);

/* For the goal of waits: the share of the sum that has one of the causes, which are given as bits. */
double series_share_of_causes(const struct series *series, uint64_t causes);

/* Whether the series gets less work done than the baseline, in its mean of any such metric. */
bool series_does_less_work(const struct series *series, const struct series *baseline);

/* This keeps the policy and the trace. */
void series_release(struct series *series);

#endif
