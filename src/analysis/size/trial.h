/* trial.h - replaying a trace with one size of the pool, and judging the run */
#ifndef ANALYSIS_SIZE_TRIAL_H
#define ANALYSIS_SIZE_TRIAL_H

#include "analysis/size/sizing.h"

/* What all the trials of one question share. */
struct sizer {
    const struct size_request *request;
    struct resizing resizing;
    struct error *err;
    int64_t replays;
    bool has_prices, has_placed_pods;
    bool measured[MOST_TARGETS]; /* some run had the metric */
    struct error missing;        /* the error for the latest metric that a run lacked */
};

struct trial_plan {
    struct resizing_plan pool; /* if it starts empty, the largest pods come first */
    struct map favoured;       /* for order_largest_first */
};

/* What is not held against a trial, because no number of nodes cures it. */
struct allowances {
    int64_t unserved;       /* for the metric pods.unserved */
    struct map incurable;   /* pods, by owner_key */
    struct map unrecovered; /* the most pods that stay missing after an outage, by name_key */
};

struct replay {
    struct policy *policy;
    struct run *run;
};

/* Edit the trace as planned.  Return false if the plan is for another order, and there is none. */
bool sizer_arrange(struct sizer *sizer, const struct trial_plan *plan);

/* Replay the trace as it stands.  Return 0, or -1 with the error set.  Release `out` either way, and before
 * the trace is edited again. */
int sizer_replay(struct sizer *sizer, usec until, struct replay *out);
void replay_release(struct replay *replay);

/* A trial with the size, zones and prices of the pool as it is now arranged. */
struct size_trial trial_begin(const struct sizer *sizer, const struct trial_plan *plan,
                              const struct policy *policy);

/* Fill in the rest of the trial, but for outages.  `unserved` is the run's waiting_pods_unserved.  This
 * spoils the run's waits.  Return 0, or -1 with the error set if a target names no metric. */
int trial_judge(struct sizer *sizer, struct run *run, const waiting_list *unserved,
                const struct allowances *allowed, struct size_trial *trial);

/* Return 0 if some run had each target's metric or none placed a pod, or -1 with the error set. */
int sizer_check_metrics(const struct sizer *sizer);

/* Whether a target itself says how many pods may go unserved. */
bool request_limits_unserved(const struct size_request *request);

void size_trial_release(struct size_trial *trial);

#endif
