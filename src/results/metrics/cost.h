/* cost.h - a run's ledger as metrics and rows, with the what-ifs that it ran under */
#ifndef RESULTS_METRICS_COST_H
#define RESULTS_METRICS_COST_H

#include "results/db/database.h"
#include "results/metrics/metrics.h"

void add_cost_metrics(struct metrics *metrics, const struct run *run);
void store_cost(struct database *database, int64_t run_id, const struct run *run);

#endif
