/* goal.h - what --goal asks the search to lower
 *
 * A goal is a sum of amounts, each of which has a place in the trace.  So the sum can be taken over one part
 * of the trace.  It is a sum and not a mean, because replacing evicted pods would lower a mean. */
#ifndef ANALYSIS_ADVISE_SCHEDULER_GOAL_H
#define ANALYSIS_ADVISE_SCHEDULER_GOAL_H

#include "run/run.h"

/* Places are ordered by their members in turn. */
struct trace_place {
    usec time;
    uint32_t gang;
    uint32_t batch; /* a large job counts as several batches of pods */
};

struct goal_amount {
    struct trace_place place;
    double amount;
};

typedef VEC(struct goal_amount) goal_amounts;

enum goal_kind { GOAL_WAITS, GOAL_COST, GOAL_EVICTIONS };

struct goal {
    enum goal_kind kind;
    const char *name;
    double least_gain; /* the share of the sum below which a gain is not worth a change */
    void (*add_amounts)(const struct run *run, goal_amounts *list);
};

/* `name` is as --goal gives it, or NULL for waits.  Return NULL if there is no such goal, with err set. */
const struct goal *goal_named(const char *name, struct error *err);

/* The metric with which reports show the goal. */
const char *goal_metric(const struct goal *goal, const struct run *baseline);

int trace_place_compare(const struct trace_place *a, const struct trace_place *b);

static inline bool cause_is_unavoidable(enum cause cause)
{
    return cause == CAUSE_OVERSIZED || cause == CAUSE_GATED || cause == CAUSE_NO_SCHEDULER ||
           cause == CAUSE_UNOBSERVED;
}

/* The part of a pod's wait from submission that a scheduler or more nodes might shorten. */
usec avoidable_wait(const struct run *run, const struct run_pod *pod);

#endif
