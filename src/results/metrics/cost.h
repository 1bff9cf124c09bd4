/* cost.h - write the tables `cost`, `nodes` and `what_ifs` */
#ifndef RESULTS_METRICS_COST_H
#define RESULTS_METRICS_COST_H

#include "results/db/database.h"
#include "run/metric_set.h"

void store_cost(struct database *database, int64_t run_id, const struct run *run);
void store_nodes(struct database *database, int64_t run_id, const struct run *run);

#endif
