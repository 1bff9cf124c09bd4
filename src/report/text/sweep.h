/* sweep.h - a stored sweep as text: its Pareto front, and then the other points */
#ifndef REPORT_TEXT_SWEEP_H
#define REPORT_TEXT_SWEEP_H

#include <stdio.h>

#include "results/db/database.h"

/* `verbose` adds the timing assumptions.  Errors are left in the database. */
void print_sweep(FILE *out, struct database *database, int64_t sweep_id, bool verbose);

#endif
