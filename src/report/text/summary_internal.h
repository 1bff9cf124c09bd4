/* summary_internal.h - a stored run's metrics, for the files that print its summary */
#ifndef REPORT_TEXT_SUMMARY_INTERNAL_H
#define REPORT_TEXT_SUMMARY_INTERNAL_H

#include <stdio.h>

#include "results/db/database.h"

struct stored {
    FILE *out;
    struct database *database;
    int64_t run_id;
};

/* "2 preemption, 5 drain", for the metrics under a prefix that are not 0. */
void list_counts(const struct stored *run, const char *prefix, struct text *out);

/* Nothing if the run lacks those metrics. */
void print_spread(const struct stored *run, const char *label, const char *prefix, const char *remark);

/* disruptions.c: what came of the evictions, and those that were refused.  Nothing if there were none. */
void print_disruptions(const struct stored *run);

#endif
