/* gpus.h - how much of a cluster's GPUs was allocated, and how much was free but of no use to typical pods */
#ifndef RESULTS_METRICS_GPUS_H
#define RESULTS_METRICS_GPUS_H

#include "results/db/database.h"
#include "results/metrics/metrics.h"

/* Nothing for a cluster that ends without GPUs.  Fragmentation and the curve are only for a run that shares
 * GPUs or is inflated. */
void metrics_add_gpus(struct metrics *metrics, const struct run *run);

void store_gpus(struct database *database, int64_t run_id, const struct run *run,
                const struct metrics *metrics);

#endif
