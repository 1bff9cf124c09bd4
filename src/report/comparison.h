/* comparison.h - a stored comparison as text, the answer first */
#ifndef REPORT_COMPARISON_H
#define REPORT_COMPARISON_H

#include <stdio.h>

#include "analysis/measures.h"
#include "results/database.h"

/* Failure is the database's. */
void print_comparison(FILE *out, struct database *database, int64_t comparison_id);

#endif
