/* sweep.h - a stored sweep as text: its trade-off front, and then the other points */
#ifndef REPORT_TEXT_SWEEP_H
#define REPORT_TEXT_SWEEP_H

#include <stdio.h>

#include "results/db/database.h"

/* Failure is the database's. */
void print_sweep(FILE *out, struct database *database, int64_t sweep_id);

#endif
