/* disruption.h - what became of evicted work: chains of replacements, loops, broken gangs and cordoned nodes
 *
 * It holds for evictions of any cause, in recorded runs too. */
#ifndef RESULTS_METRICS_DISRUPTION_H
#define RESULTS_METRICS_DISRUPTION_H

#include "results/db/database.h"
#include "run/metric_set.h"

/* One eviction. */
struct evicted_pod {
    uint32_t pod, chain; /* the chain is known by its first pod */
    uint32_t step;       /* 1 for the first eviction in its chain */
    uint32_t next;       /* the replacement, or NONE */
    uint32_t before;     /* the position of the chain's previous displacement, or NONE */
    usec recovery; /* until a later pod of the chain started, else until the last one's end or the run's */
    bool recovered;
    bool loops; /* an actor has already evicted this chain from the same tier or node, or twice anywhere */
    bool breaks_gang; /* it took a running gang below its minimum, and other members ran on */
};

struct cordon {
    usec time, lifted; /* lifted also by the node's removal; NEVER if it stands at the end */
    uint32_t node;
    const char *cause; /* NULL if it is the trace's */
    int64_t pods_left; /* at the end, other than DaemonSets' and static ones */
};

struct disruption {
    VEC(struct evicted_pod) evictions; /* in order of the pods */
    VEC(struct cordon) cordons;        /* in order of time */
    sym *pools;                        /* by node, among the names below; empty for one that is in none */
    struct symbols pool_names;
};

struct disruption disruption_of(const struct run *run);
void disruption_release(struct disruption *disruption);

void store_disruption(struct database *database, int64_t run_id, const struct run *run);

#endif
