/* background_writer.h - write a run's pods on a second thread, while the replay goes on
 *
 * The rows are the same, and in the same order, as results_store gives.  The transaction begins with the
 * first batch, so a long replay keeps other writers out of the file until it is done. */
#ifndef RESULTS_BACKGROUND_WRITER_H
#define RESULTS_BACKGROUND_WRITER_H

#include "engine/engine.h"
#include "results/store.h"

/* The file is not touched until there is something to write.  `database` is the caller's to close, after
 * background_writer_destroy; it must be zeroed, and belongs to the scribe until background_writer_commit. */
struct background_writer *background_writer_create(struct database *database, const char *path);
void background_writer_destroy(struct background_writer *writer); /* accepts NULL */

/* For the options of the replay. */
struct run_watcher background_writer_watcher(struct background_writer *writer);

/* The run has ended: start on the pods that are left, and what else needs no metrics.  It must last until
 * background_writer_commit. */
void background_writer_catch_up(struct background_writer *writer, const struct run *run);

/* Write the rest of the run, and commit.  Return its id; 0 on failure, with err set, which is then the
 * database's. */
int64_t background_writer_commit(struct background_writer *writer, const struct metrics *metrics,
                                 const struct run_heading *heading, struct error *err);

#endif
