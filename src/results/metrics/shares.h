/* shares.h - what each queue used and was entitled to over time: the table `queue_shares` */
#ifndef RESULTS_METRICS_SHARES_H
#define RESULTS_METRICS_SHARES_H

#include "results/db/database.h"
#include "run/run.h"

/* A run with one queue and no entitlements gets no rows. */
void store_shares(struct database *database, int64_t run_id, const struct run *run);

#endif
