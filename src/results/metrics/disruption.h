/* disruption.h - the effects of evictions: chains of replacements, loops, broken gangs and cordoned nodes
 *
 * A chain is an evicted pod, its replacement, the replacement of that pod if it is evicted too, and so on.
 * Evictions of every cause are included, and recorded runs are analysed too. */
#ifndef RESULTS_METRICS_DISRUPTION_H
#define RESULTS_METRICS_DISRUPTION_H

#include "results/db/database.h"
#include "run/metric_set.h"

/* One eviction. */
struct evicted_pod {
    uint32_t pod, chain; /* `chain` is the id of the chain's first pod */
    uint32_t step;       /* 1 for the first eviction in its chain */
    uint32_t next;       /* the replacement, or NONE */
    uint32_t before;     /* the index of the chain's previous eviction, or NONE */
    /* The time until a later pod of the chain started.  If none did, the time until the chain's last pod
     * ended, or the run did. */
    usec recovery;
    bool recovered;
    /* A controller has evicted this chain before: from the same node or tier, or twice from anywhere. */
    bool loops;
    /* A scale-down that undid the chain's previous move.  It counts as a controller's eviction. */
    bool by_autoscaler;
    /* The eviction took a running gang below its minimum, and other members kept running. */
    bool breaks_gang;
};

struct cordon {
    /* Removing the node also lifts its cordon.  `lifted` is NEVER if the node is still cordoned at the
     * end. */
    usec time, lifted;
    uint32_t node;
    const char *cause; /* NULL if the cordon came from the trace */
    int64_t pods_left; /* pods on the node at the end, except DaemonSet pods and static pods */
};

struct disruption {
    VEC(struct evicted_pod) evictions; /* in order of pod id */
    VEC(struct cordon) cordons;        /* in order of time */
    sym *pools;                        /* by node: a symbol in `pool_names`, or 0 for a node in no pool */
    struct symbols pool_names;
};

struct disruption disruption_of(const struct run *run);
void disruption_release(struct disruption *disruption);

void store_disruption(struct database *database, int64_t run_id, const struct run *run);

#endif
