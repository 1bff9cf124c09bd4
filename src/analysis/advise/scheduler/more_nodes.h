/* more_nodes.h - when pods wait for room, how many more nodes would halve their waits */
#ifndef ANALYSIS_ADVISE_SCHEDULER_MORE_NODES_H
#define ANALYSIS_ADVISE_SCHEDULER_MORE_NODES_H

#include "analysis/advise/scheduler/experiment.h"

/* The goal must be waits.  Set *advised to whether an item was added.  Return 0, or -1 with the request's
 * error set. */
int advise_more_nodes(struct experiment *experiment, bool *advised);

#endif
