/* charts.h - charts of stored runs, drawn in text
 *
 * Errors are left in the database. */
#ifndef REPORT_TEXT_CHARTS_H
#define REPORT_TEXT_CHARTS_H

#include <stdio.h>

#include "report/render/subject.h"

/* The pods that were created, scheduled and running, over time. */
void print_curves(FILE *out, struct database *database, int64_t run_id, int height);

void print_histogram(FILE *out, struct database *database, int64_t run_id);

/* One small chart of pods over time for each policy of a comparison, all to the same scale. */
void print_compared_curves(FILE *out, struct database *database, const struct subject *comparison);

#endif
