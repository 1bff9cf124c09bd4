/* more_nodes.h - when pods wait for room, how many more nodes they need */
#ifndef ANALYSIS_ADVISE_SCHEDULER_MORE_NODES_H
#define ANALYSIS_ADVISE_SCHEDULER_MORE_NODES_H

#include "analysis/advise/scheduler/experiment.h"

/* The goal must be waits.  The nodes halve them, and end `long_waits`, a sum in seconds, if twice the pool
 * would.  Set *advised to whether an item was added.  Return 0, or -1 with the request's error set. */
int advise_more_nodes(struct experiment *experiment, double long_waits, bool *advised);

#endif
