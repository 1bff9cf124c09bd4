/* usage.h - how full the cluster and its nodes were over time: the tables `utilisation` and `node_load`
 *
 * These are tables and not views, because a query would have to read every pod and decode its spec.  Their
 * size does not grow with the run. */
#ifndef RESULTS_METRICS_USAGE_H
#define RESULTS_METRICS_USAGE_H

#include "results/db/database.h"
#include "run/run.h"

enum { USAGE_BANDS = 40 };

void store_usage(struct database *database, int64_t run_id, const struct run *run);

#endif
