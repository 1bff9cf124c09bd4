/* replicas.h - write the table `replicas`: how many pods each service wanted, and how many were ready */
#ifndef RESULTS_METRICS_REPLICAS_H
#define RESULTS_METRICS_REPLICAS_H

#include "results/db/database.h"
#include "run/run.h"

void store_replicas(struct database *database, int64_t run_id, const struct run *run);

/* Only one row, at the end, for each workload that then lacks ready pods. */
void store_short_services(struct database *database, int64_t run_id, const struct run *run);

#endif
