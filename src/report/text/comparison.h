/* comparison.h - a stored comparison as text, the answer first */
#ifndef REPORT_TEXT_COMPARISON_H
#define REPORT_TEXT_COMPARISON_H

#include <stdio.h>

#include "results/db/database.h"
#include "results/metrics/metric_info.h"

/* Failure is the database's. */
void print_comparison(FILE *out, struct database *database, int64_t comparison_id);

#endif
