/* node_costs.h - the number of nodes in each pool over time, and their cost
 *
 * A node is paid for from when it joins until it is removed, even while it is cordoned.  Its last labels
 * determine its pool and its price. */
#ifndef RUN_NODE_COSTS_H
#define RUN_NODE_COSTS_H

#include "model/pools.h"
#include "run/run.h"

/* Call this once the run has ended.  Nodes without a price are counted in the run's notes. */
void node_costs_compute(struct run *run, const struct pricing *pricing);

/* After that: the node's first lifetime that has not ended before `time`, or NULL. */
struct node_lifetime *node_lifetime_at(const struct run *run, uint32_t node, usec time);

#endif
