/* size.h - the fewest nodes of each type with which a pool meets a target
 *
 * Each trial replays the trace with a given number of nodes of one type in the pool.  The number is doubled
 * until the target is met, and a binary search then finds the minimum.  This assumes that more nodes never
 * make the result worse. */
#ifndef ANALYSIS_CAPACITY_SIZE_H
#define ANALYSIS_CAPACITY_SIZE_H

#include "analysis/common/answer.h"
#include "analysis/common/rule.h"
#include "policy/component/policy.h"
#include "whatif/node_edits.h"

enum { MOST_TARGETS = 8 };

struct size_request {
    struct trace *trace;       /* its demand is edited for each trial, and restored afterwards */
    const char *pool;          /* a query for node_edits_select, or NULL for the only pool */
    const struct trace *types; /* nodes of other types to try, or NULL */
    struct rule targets[MOST_TARGETS];
    size_t target_count;
    int64_t most_nodes; /* 0 for the larger of 1,000 and four times the pool */
    struct replay_options options;

    /* A policy is prepared for one trace, so each trial loads its own.  Returns NULL on failure, with the
     * error set. */
    struct policy *(*load_policy)(void *context);
    void *context;
};

struct size_trial {
    int64_t nodes;
    double values[MOST_TARGETS]; /* NaN if the run lacks it; a pod that is stuck waits for LONGEST */
    bool holds;                  /* every target is met */
    int64_t unserved;            /* the metric pods.unserved */
    double per_hour;             /* the pool's cost; NaN if a node has no price */
    struct notes notes;
};

struct size_curve {
    struct full_name type;
    const struct object *model;
    int64_t present;               /* the number of nodes of this type that the pool has now */
    VEC(struct size_trial) trials; /* sorted by number of nodes */
    const struct size_trial *best; /* or NULL */
};

struct sizing {
    struct full_name pool;
    int64_t most_nodes;
    VEC(struct size_curve) curves;
    /* The lowest pods.unserved of any trial.  A trial with more unserved pods fails, unless one of the
     * targets is itself about pods.unserved. */
    int64_t tolerated;
    const struct size_curve *best; /* the cheapest; without prices, the fewest CPUs; or NULL */
    bool priced;                   /* every type that meets the target has a price */
    bool lacks_price; /* prices were given, and there is a choice of types, but not all have one */
};

/* Return 0, or -1 with err set.  Release the sizing either way. */
int size_pool(const struct size_request *request, struct sizing *out, struct error *err);
void sizing_release(struct sizing *sizing);

/* Cannot tell if the best size rests on an incomplete input, or if a type that meets the target lacks a
 * price. */
enum answer sizing_answer(const struct sizing *sizing);

static inline bool size_trial_meets(const struct sizing *sizing, const struct size_trial *trial)
{
    return trial->holds && trial->unserved <= sizing->tolerated;
}

#endif
