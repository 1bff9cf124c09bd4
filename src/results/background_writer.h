/* background_writer.h - write a run's pods on a second thread during the replay
 *
 * The rows, and their order, are the same as those from results_store.  The transaction begins with the first
 * batch, so other writers wait until a long replay ends.  Readers do not: see database_begin. */
#ifndef RESULTS_BACKGROUND_WRITER_H
#define RESULTS_BACKGROUND_WRITER_H

#include "engine/engine.h"
#include "results/store.h"

/* The file is not opened until there is something to write.  `database` must be zeroed, and the caller must
 * not use it until background_writer_commit.  The caller closes it, after background_writer_destroy. */
struct background_writer *background_writer_create(struct database *database, const char *path);
void background_writer_destroy(struct background_writer *writer); /* accepts NULL */

/* Put the result in replay_options.watcher. */
struct run_watcher background_writer_watcher(struct background_writer *writer);

/* Call this when the run has ended.  It starts writing the remaining pods, and the tables that need no
 * metrics.  The run must last until background_writer_commit. */
void background_writer_catch_up(struct background_writer *writer, const struct run *run);

/* Write the rest of the run, and commit.  Return the run's id, or 0 on failure with err set.  The database
 * reports any later errors in `err` too. */
int64_t background_writer_commit(struct background_writer *writer, const struct metrics *metrics,
                                 const struct run_heading *heading, struct error *err);

#endif
