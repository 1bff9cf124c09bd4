/* summary.h - a stored run as text: the answer first, and then its main figures on one screen */
#ifndef REPORT_TEXT_SUMMARY_H
#define REPORT_TEXT_SUMMARY_H

#include <stdio.h>

#include "results/db/database.h"

/* `verbose` adds every other figure, and the timing assumptions.  Errors are left in the database. */
void print_summary(FILE *out, struct database *database, int64_t run_id, bool verbose);

/* The summary's labelled lines on what went wrong and why, for a page to open with.  Loops are not among
 * them: see print_loops. */
void print_findings(FILE *out, struct database *database, int64_t run_id);

#endif
