/* gpus.h - how much of a cluster's GPUs was allocated, and how much was free but unusable by typical pods */
#ifndef RESULTS_METRICS_GPUS_H
#define RESULTS_METRICS_GPUS_H

#include "results/db/database.h"
#include "run/metric_set.h"

void store_gpus(struct database *database, int64_t run_id, const struct run *run,
                const struct metrics *metrics);

#endif
