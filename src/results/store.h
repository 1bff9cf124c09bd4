/* store.h - a run into a results file, in one transaction: it is there whole or not at all, and earlier runs
 * stay */
#ifndef RESULTS_STORE_H
#define RESULTS_STORE_H

#include "base/progress.h"
#include "results/db/database.h"
#include "results/metrics/metrics.h"

struct run_heading {
    const char *name, *policy, *resolved_policy, *inputs;
    const char *command; /* that reproduces it; may be NULL */
};

/* With `totals_only`, the tables that have rows for pods, jobs and objects stay empty.
 * Return the run's id; 0 on failure, with the database's error set. */
int64_t results_store(struct database *database, const struct run *run, const struct metrics *metrics,
                      const struct run_heading *heading, bool totals_only, const struct progress *progress);

/* The same inside a transaction of the caller's. */
int64_t results_add(struct database *database, const struct run *run, const struct metrics *metrics,
                    const struct run_heading *heading, bool totals_only, const struct progress *progress);

/* For a writer that adds the pods itself: then the tables that need no metrics, and last the rest. */
int64_t results_next_id(struct database *database);
void results_add_details(struct database *database, int64_t run_id, const struct run *run);
void results_add_measured(struct database *database, int64_t run_id, const struct run *run,
                          const struct metrics *metrics, const struct run_heading *heading, bool totals_only);

/* For store.c: the tables from which `explain` rebuilds the cluster. */
void store_state(struct database *database, int64_t run_id, const struct run *run);

#endif
