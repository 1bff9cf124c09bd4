/* metric_lines.h - a stored run's metrics as lines of text, for the files that print its summary */
#ifndef REPORT_TEXT_METRIC_LINES_H
#define REPORT_TEXT_METRIC_LINES_H

#include <stdio.h>

#include "results/db/database.h"

struct summary {
    FILE *out;
    struct database *database;
    int64_t run_id;
    bool verbose;
};

/* NaN if the run has no such metric. */
double summary_metric(const struct summary *summary, const char *name);

/* Append "5 drain, 2 preemption": the metrics whose names start with `prefix` and that are not 0. */
void list_counts(const struct summary *summary, const char *prefix, struct text *out);

/* One line with the mean, percentiles and maximum that are stored under `prefix`, and then the remark in
 * brackets unless it is empty.  Nothing is printed if the run lacks those metrics. */
void print_spread(const struct summary *summary, const char *label, const char *prefix, const char *remark);

#endif
