/* node_costs.h - the nodes that a run had, and what they cost, pool by pool
 *
 * A node is paid for from when it joins to when it goes, cordoned or not, by the labels that it had last. */
#ifndef RUN_NODE_COSTS_H
#define RUN_NODE_COSTS_H

#include "model/pools.h"

struct run;

/* A pool from this instant until its next entry, or the run's end. */
struct pool_cost {
    usec time;
    sym pool; /* in the ledger's own names */
    int64_t nodes;
    double per_hour;
};

struct node_costs {
    struct symbols names;          /* of the pools, numbered from 1 */
    VEC(struct pool_cost) entries; /* by time */
    bool priced;                   /* prices were given */
    size_t nodes;                  /* distinct ones, of the trace and of the run */
    int64_t recorded_actions;      /* of a recording's autoscaler, which the run followed */
    bool scales;                   /* the policy has an autoscaler, which did the next two */
    int64_t added, removed;
};

/* Once the run has ended.  Nodes without a price are counted in its notes. */
void node_costs_compute(struct run *run, const struct pricing *pricing);

void node_costs_release(struct node_costs *node_costs);

#endif
