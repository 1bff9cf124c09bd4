/* packing.h - how a run's pods lay on its nodes: the room left unusable, and the risks of lying close
 *
 * The cluster is looked at in the middle of each 64th of the run, so the cost does not grow with the number
 * of changes.  podsim-results(5) defines the metrics. */
#ifndef RESULTS_METRICS_PACKING_H
#define RESULTS_METRICS_PACKING_H

#include "results/metrics/metrics.h"

/* nodes.occupied, fragmentation.RESOURCE, limits.* and replicas_lost.*; each only where it has a meaning. */
void metrics_add_packing(struct metrics *metrics, const struct run *run);

#endif
