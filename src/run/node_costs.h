/* node_costs.h - the nodes that a run had, and what they cost, pool by pool
 *
 * A node is paid for from when it joins to when it goes, cordoned or not, by the labels that it had last. */
#ifndef RUN_NODE_COSTS_H
#define RUN_NODE_COSTS_H

#include "model/pools.h"
#include "run/run.h"

/* Once the run has ended.  Nodes without a price are counted in its notes. */
void node_costs_compute(struct run *run, const struct pricing *pricing);

#endif
