/* difference_tables.h - a stored comparison's metrics as tables of text
 *
 * A policy is named by its position in the comparison, where 0 is the baseline.  Errors are left in the
 * database. */
#ifndef REPORT_TEXT_DIFFERENCE_TABLES_H
#define REPORT_TEXT_DIFFERENCE_TABLES_H

#include <stdio.h>

#include "report/render/subject.h"

/* One policy beside the baseline, with each change and its interval.  Only the metrics that changed are
 * listed, unless `verbose`. */
void print_differences(FILE *out, struct database *database, const struct subject *comparison,
                       size_t position, bool verbose);

/* The queues' waits and shares, and the GPU-hours wasted.  Nothing is printed unless work waited for GPUs. */
void print_gpu_overview(FILE *out, struct database *database, const struct subject *comparison);

/* Whether the policies' names are short enough to head the columns of print_side_by_side. */
bool fit_side_by_side(const struct subject *comparison);

/* Every policy beside the baseline, on the metrics that changed for any of them. */
void print_side_by_side(FILE *out, struct database *database, const struct subject *comparison);

#endif
