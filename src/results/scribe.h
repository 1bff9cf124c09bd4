/* scribe.h - write a run's pods on a second thread, while the replay goes on
 *
 * The rows are the same, and in the same order, as results_store gives.  The transaction begins with the
 * first batch, so a long replay keeps other writers out of the file until it is done. */
#ifndef RESULTS_SCRIBE_H
#define RESULTS_SCRIBE_H

#include "engine/engine.h"
#include "results/store.h"

/* The file is not touched until there is something to write.  `database` is the caller's to close, after
 * scribe_destroy; it must be zeroed, and belongs to the scribe until scribe_commit. */
struct scribe *scribe_create(struct database *database, const char *path);
void scribe_destroy(struct scribe *scribe); /* accepts NULL */

/* For the options of the replay. */
struct run_watcher scribe_watcher(struct scribe *scribe);

/* The run has ended: start on the pods that are left, and what else needs no metrics.  It must last until
 * scribe_commit. */
void scribe_catch_up(struct scribe *scribe, const struct run *run);

/* Write the rest of the run, and commit.  Return its id; 0 on failure, with err set, which is then the
 * database's. */
int64_t scribe_commit(struct scribe *scribe, const struct metrics *metrics, const struct run_heading *heading,
                      struct error *err);

#endif
