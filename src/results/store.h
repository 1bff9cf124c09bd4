/* store.h - write a run to a results file
 *
 * A run is written in one transaction, so it is stored either whole or not at all.  Earlier runs are kept. */
#ifndef RESULTS_STORE_H
#define RESULTS_STORE_H

#include "base/progress.h"
#include "results/db/database.h"
#include "results/metrics/metrics.h"

struct run_heading {
    const char *name, *policy, *resolved_policy, *inputs;
    const char *command; /* the command that reproduces the run; may be NULL */
};

/* With `totals_only`, the tables that have a row for each pod, job or object stay empty.  Return the run's
 * id, or 0 on failure with the database's error set. */
int64_t results_store(struct database *database, const struct run *run, const struct metrics *metrics,
                      const struct run_heading *heading, bool totals_only, const struct progress *progress);

/* Like results_store, but inside the caller's transaction. */
int64_t results_add(struct database *database, const struct run *run, const struct metrics *metrics,
                    const struct run_heading *heading, bool totals_only, const struct progress *progress);

/* The steps of results_add, for a caller that writes the pods itself.  results_add_details writes the tables
 * that need no metrics, and results_add_measured then writes the rest. */
int64_t results_next_id(struct database *database);
void results_add_details(struct database *database, int64_t run_id, const struct run *run);
void results_add_measured(struct database *database, int64_t run_id, const struct run *run,
                          const struct metrics *metrics, const struct run_heading *heading, bool totals_only);

/* Add to a run that was stored with `totals_only` the other rows that its summary names. */
void results_add_for_summary(struct database *database, int64_t run_id, const struct run *run);

/* For store.c: write the tables from which `explain` rebuilds the cluster. */
void store_state(struct database *database, int64_t run_id, const struct run *run);

/* For store.c: write the input's Events. */
void store_events(struct database *database, int64_t run_id, const struct trace *trace);

#endif
