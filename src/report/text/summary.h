/* summary.h - a stored run on one screen */
#ifndef REPORT_TEXT_SUMMARY_H
#define REPORT_TEXT_SUMMARY_H

#include <stdio.h>

#include "results/db/database.h"

/* Failure is the database's. */
void print_summary(FILE *out, struct database *database, int64_t run_id);

/* Its last part: costs, warnings and guesses, less those that `known_run` has too, if that is not 0. */
void print_assumptions(FILE *out, struct database *database, int64_t run_id, int64_t known_run);

/* Its parts that are drawn. */
void print_curves(FILE *out, struct database *database, int64_t run_id);
void print_histogram(FILE *out, struct database *database, int64_t run_id);
void print_causes(FILE *out, struct database *database, int64_t run_id);

/* The two halves of print_assumptions.  The second returns whether there were guesses. */
void print_timing_assumptions(FILE *out, struct database *database, int64_t run_id, int64_t known_run);
bool print_stored_notes(FILE *out, struct database *database, int64_t run_id, int64_t known_run);

#endif
