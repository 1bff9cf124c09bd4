/* sweep.h - a run for every point of a grid and every seed, in shards that can be stopped, resumed and merged
 *
 * A sweep is known by a digest of all that decides its rows, and not by file names, which differ between
 * machines.  Its runs are numbered point by point, then seed by seed, and shard I of N has those whose number
 * leaves the same remainder by N as I does. */
#ifndef ANALYSIS_SWEEP_SWEEP_H
#define ANALYSIS_SWEEP_SWEEP_H

#include "analysis/common/run_batch.h"
#include "analysis/sweep/grid.h"
#include "results/db/database.h"

struct sweep {
    const struct grid *grid;
    struct policy *const *policies; /* by point */
    const struct trace *trace;
    const char *inputs, *command;
    SPAN(const char *)
    goals; /* each a metric or a key, perhaps after "min:" or "max:"; none to have them chosen */
    struct replay_options replay; /* but for the seed */
    int64_t seeds;
    int64_t shard, shards; /* both 0 for the whole */
    size_t threads;
    struct progress progress;
};

/* Make the shard's runs that the file lacks, each in a transaction of its own, and then rank the sweep.
 * Return its id, with the number of runs that were there already in *found; 0 on failure, with the database's
 * error set. */
int64_t sweep_run(const struct sweep *sweep, struct database *database, int64_t *found);

/* Inside a transaction: if every run is there, store the scores and the front.  Failure is the database's. */
void sweep_rank(struct database *database, int64_t sweep_id);

/* Whether its nodes come and go as a recorded autoscaler had them, so that cost and evictions prove nothing.
 */
bool sweep_follows_autoscaler(struct database *database, int64_t sweep_id);

/* Check that the files hold one sweep, which is the first's latest, and between them all of its runs; give
 * its digest.  Return 0, or -1 with err set. */
int shards_check(const char *const *paths, size_t count, struct brief *digest, struct error *err);

/* Add checked shards to the database as one sweep, in one transaction, with the rows that it would have had
 * unsharded.  Return its id; 0 on failure, with the database's error set. */
int64_t shards_merge(const char *const *paths, size_t count, const char *digest, struct database *database);

/* 0 if the database has no such sweep. */
int64_t sweep_find(struct database *database, const char *digest);

#endif
