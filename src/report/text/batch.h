/* batch.h - jobs, gangs and queues in words */
#ifndef REPORT_TEXT_BATCH_H
#define REPORT_TEXT_BATCH_H

#include <stdio.h>

#include "results/db/database.h"

/* The summary's lines on waste and on waits by queue, priority and size; nothing for a run without gangs,
 * queues or lost work. */
void print_batch_summary(FILE *out, struct database *database, int64_t run_id);

/* When a job was submitted, placed and finished, and why it waited.  Return false if the run has no
 * such job. */
bool print_job(FILE *out, struct database *database, int64_t run_id, const char *namespace, const char *name);

/* What the scheduler said about one pod's gang, if anything. */
void print_gang_of_pod(FILE *out, struct database *database, int64_t run_id, int64_t pod_id);

#endif
