/* sweep.h - a stored sweep as text: its conclusion, its Pareto front, and then the other points */
#ifndef REPORT_TEXT_SWEEP_H
#define REPORT_TEXT_SWEEP_H

#include <stdio.h>

#include "report/sweep/figures.h"

/* `verbose` adds the timing assumptions.  Errors are left in the database. */
void print_sweep(FILE *out, struct database *database, int64_t sweep_id, bool verbose);

/* The labelled lines on how to read a ranked sweep, and on what it cannot tell. */
void print_sweep_caveats(FILE *out, const struct sweep_figures *figures);

#endif
