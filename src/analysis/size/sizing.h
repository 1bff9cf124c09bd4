/* sizing.h - what size is asked, and what it finds for each type and each number of nodes */
#ifndef ANALYSIS_SIZE_SIZING_H
#define ANALYSIS_SIZE_SIZING_H

#include "analysis/common/answer.h"
#include "analysis/common/rule.h"
#include "analysis/size/lower_bound.h"
#include "analysis/size/waiting_pods.h"
#include "policy/component/policy.h"

enum { MOST_TARGETS = 8 };

struct size_request {
    struct trace *trace;       /* its demand is edited for each trial, and restored afterwards */
    const char *pool;          /* a query for node_edits_select, or NULL for the only pool */
    const struct trace *types; /* nodes of other types to try, or NULL */
    struct rule targets[MOST_TARGETS];
    size_t target_count;
    int64_t most_nodes; /* 0 for the larger of 1,000 and four times the pool */
    double spot_share;  /* from 0 to 1; NaN for the pool's own */
    /* The services must outlast the loss of each "zone", each "node", or each value of this label; or NULL.
     */
    const char *survive;
    size_t processes; /* for those outages */
    struct replay_options options;

    /* A policy is prepared for one trace, so each trial loads its own.  Returns NULL on failure, with the
     * error set. */
    struct policy *(*load_policy)(void *context);
    void *context;
};

/* A stuck pod counts as waiting for LONGEST.  A mean that includes it is also far beyond any real wait. */
static inline bool wait_is_endless(double wait_s)
{
    return wait_s > seconds(LONGEST) / 100;
}

enum trial_verdict {
    TRIAL_MEETS,
    TRIAL_PLACES_NO_POD,
    TRIAL_MISSES_TARGET,
    TRIAL_LEAVES_PODS, /* the target holds, but more pods are unserved than with ample nodes */
    TRIAL_FAILS_OUTAGE,
};

struct size_trial {
    int64_t nodes;
    bool largest_first; /* the pods that start in the pool were all scheduled again, the largest first */
    enum trial_verdict verdict;
    bool only_for_the_rest; /* the target holds only without the pods that no number of nodes serves */
    double
        values[MOST_TARGETS]; /* as judged; NaN if the run lacks it; a pod that is stuck waits for LONGEST */
    int64_t unserved;         /* the metric pods.unserved */
    struct waiting_pods obstacle; /* the pods that best show why the trial failed, if any do */

    double prices[CAPACITY_TYPES]; /* of the pool for an hour, were all its nodes of one capacity type */
    double per_hour;               /* at the sizing's share of spot nodes; NaN if a price is missing */
    char *zones;                   /* such as "2 in a, 1 in b"; NULL if the pool has one zone */
    struct notes notes;
};

struct size_curve {
    struct full_name type;
    const struct object *model;
    int64_t present, unusable; /* the pool's nodes of this type now, and those of them that take no pods */

    /* What the replays with ample nodes show. */
    int64_t ample_nodes, ample_unserved;
    waiting_list incurable; /* the pods that more nodes would not serve */

    waiting_list unrecovered; /* the workloads that more nodes would not bring back after an outage */
    struct lower_bound bound;
    struct notes notes;
    bool is_outdone; /* another type serves or saves more, so this one was not searched */

    VEC(struct size_trial) trials; /* sorted by number of nodes, one for each */
    const struct size_trial *best; /* the smallest that meets, or NULL */
    /* The smallest size that meets with the pods in the input's order, or -1; and what kept it from being
     * smaller. */
    int64_t nodes_in_order;
    struct waiting_pods obstacle_in_order;
};

/* Why the types are all priced at one share of spot nodes, and not another. */
enum spot_basis {
    SPOT_AS_ASKED,
    SPOT_AS_IN_POOL,
    SPOT_AS_PRICED, /* the prices do not cover the pool's own share for every type */
};

struct sizing {
    struct full_name pool;
    int64_t most_nodes;
    VEC(struct size_curve) curves;
    const struct size_curve *best; /* the cheapest; without prices, the fewest CPUs; or NULL */

    bool has_prices;
    bool lacks_price; /* there are prices, and a choice of types, but not all have one */
    double spot_share, pool_spot_share;
    enum spot_basis spot_basis;
    bool prices_tell_spot; /* some type has different prices for spot and on-demand nodes */

    int64_t replays;
};

/* Whether the curve's best size is an answer to the whole question, and not only to the part that nodes can
 * cure. */
static inline bool size_curve_answers(const struct size_curve *curve)
{
    return curve->best && !curve->best->only_for_the_rest && curve->unrecovered.len == 0;
}

/* The trial with one node fewer than the best, or NULL. */
static inline const struct size_trial *size_curve_below_best(const struct size_curve *curve)
{
    return curve->best && curve->best > curve->trials.at ? curve->best - 1 : NULL;
}

#endif
