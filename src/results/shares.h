/* shares.h - what each queue used and was entitled to over time: the table `queue_shares` */
#ifndef RESULTS_SHARES_H
#define RESULTS_SHARES_H

#include "engine/run.h"
#include "results/database.h"

/* A run with one queue and no entitlements gets no rows. */
void store_shares(struct database *database, int64_t run_id, const struct run *run);

#endif
