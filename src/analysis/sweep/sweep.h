/* sweep.h - a run for every point of a grid and every seed, in shards that can be resumed and merged
 *
 * A sweep is identified by a digest of everything that determines its results.  File names are left out,
 * because they differ between machines.  Runs are numbered by point, and within a point by seed.  Shard I of
 * N has the runs whose number equals I modulo N. */
#ifndef ANALYSIS_SWEEP_SWEEP_H
#define ANALYSIS_SWEEP_SWEEP_H

#include "analysis/common/paired.h"
#include "analysis/common/run_batch.h"
#include "analysis/sweep/grid.h"
#include "results/db/database.h"

struct sweep {
    const struct grid *grid;
    struct policy *const *policies; /* by point */
    const struct trace *trace;
    const char *inputs, *command;
    /* Each goal is a metric or a setting's key, optionally after "min:" or "max:".  With no goals, podsim
     * chooses two. */
    SPAN(char const *) goals;
    struct replay_options replay; /* the seed is replaced for each run */
    int64_t seeds;
    double least_change;   /* the smallest change that matters, as a fraction */
    int64_t shard, shards; /* both are 0 for an unsharded sweep */
    size_t threads;
    struct progress progress;
};

/* Execute the shard's runs that the file lacks, storing each in its own transaction, and then rank the sweep.
 * Return the sweep's id, and set *found to the number of runs that were already stored.  On failure, return 0
 * with the database's error set. */
int64_t sweep_run(const struct sweep *sweep, struct database *database, int64_t *found);

/* If all of the sweep's runs are stored, store its scores and its Pareto front.  Call this inside a
 * transaction.  Errors are reported through the database. */
void sweep_rank(struct database *database, int64_t sweep_id, double least_change);

/* Whether nodes are added and removed as a recorded autoscaler did it.  If so, cost and evictions say nothing
 * about the policies. */
bool sweep_follows_autoscaler(struct database *database, int64_t sweep_id);

/* Check that every file holds the same sweep, and that together they have all of its runs.  The sweep is the
 * latest one in the first file, and *digest is set to its digest.  Return 0, or -1 with err set. */
int shards_check(const char *const *paths, size_t count, struct brief *digest, struct error *err);

/* Merge shards that have passed shards_check into the database, in one transaction.  The rows are the same as
 * those of an unsharded sweep.  Return the sweep's id, or 0 with the database's error set. */
int64_t shards_merge(const char *const *paths, size_t count, const char *digest, struct database *database);

/* The id of the sweep with this digest, or 0 if the database has none. */
int64_t sweep_find(struct database *database, const char *digest);

#endif
