/* assessment.h - what a cluster costs in one replay, and how well it serves its pods
 *
 * Workloads are known by a key_pair of namespace and name, in which a pod without an owner stands for itself.
 */
#ifndef ANALYSIS_ADVISE_MONEY_ASSESSMENT_H
#define ANALYSIS_ADVISE_MONEY_ASSESSMENT_H

#include "analysis/advise/value.h"
#include "base/hash.h"
#include "run/run.h"

/* Pods are not packed into more than this share of a pool's CPU or memory. */
#define FULLEST_POOL 0.8

/* Why a change is not advised. */
enum harm {
    HARM_NONE,
    HARM_NO_REPLAY,
    HARM_UNPLACED,
    HARM_WAITS,
    HARM_EVICTIONS,
    HARM_REPLICAS,
    HARM_SHARED_DOMAIN,
    HARM_FULL_POOL,
    HARM_OVERLOAD,
    /* Only stress.h finds these. */
    HARM_ZONE_LOSS,
    HARM_NODE_LOSS,
    HARM_ROLLOUT,
    HARM_MAXIMA,
    HARMS
};

/* What some nodes add up to. */
struct bill {
    double per_month; /* of those that have a price */
    double nodes, unpriced, cores, gpus;
};

/* A zeroed struct is empty and ready. */
struct assessment {
    struct bill bill;          /* for the nodes at the end */
    struct map used_nodes;     /* those that ever had a pod other than a DaemonSet's or a static one */
    struct map fullness;       /* by the hash of an inferred pool's name: its peak, in millionths */
    struct map unplaced;       /* by workload: its pods that never got a node */
    struct map replicas;       /* by workload: the most that it asked for */
    struct map sharing;        /* by workload: 1 if all its replicas end in one zone, and 2 if on one node */
    usec waited, longest_wait; /* for room or admission, among the pods that were placed */
    int64_t held, evictions;
    bool lowers_unreached_maximum;      /* only the plan sets this */
    double peak_usage[USAGE_RESOURCES]; /* of any node, in percent; 0 if unknown */
};

struct assessment assessment_of(const struct run *run);
void assessment_release(struct assessment *assessment);

/* The first way in which `after` serves the pods worse.  Pools may fill up unless `minds_fullness` is set. */
enum harm assessment_harm(const struct assessment *before, const struct assessment *after,
                          bool minds_fullness);

/* A phrase that can follow "would". */
const char *harm_text(enum harm harm);

/* Whether any key has a higher count in `after`. */
bool any_count_grows(const struct map *before, const struct map *after);

void bill_add_node(struct bill *bill, const struct catalog *catalog, const struct object *node,
                   double per_hour);

/* Add `sign` times `other`. */
void bill_add(struct bill *bill, const struct bill *other, double sign);

static inline double pool_fullness(const struct assessment *assessment, const char *pool)
{
    return (double)map_get(&assessment->fullness, hash_text(pool)) / 1e6;
}

uint64_t workload_key_of(const struct run *run, const struct run_pod *pod);

/* Whether the pod never got a node, other than because it was deleted before its turn. */
bool found_no_room(const struct run_pod *pod);

/* Whether the pod had a node, and is neither a DaemonSet's nor static. */
bool is_placed_work(const struct run *run, const struct run_pod *pod);

#endif
