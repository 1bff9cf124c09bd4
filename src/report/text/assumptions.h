/* assumptions.h - what stored runs rest on: warnings, guesses and timing assumptions
 *
 * Errors are left in the database. */
#ifndef REPORT_TEXT_ASSUMPTIONS_H
#define REPORT_TEXT_ASSUMPTIONS_H

#include <stdio.h>

#include "results/db/database.h"

/* A run's warnings and guesses.  Return whether there were any guesses. */
bool print_stored_notes(FILE *out, struct database *database, int64_t run_id);

/* The same, and say so if there were no guesses. */
void print_warnings_and_guesses(FILE *out, struct database *database, int64_t run_id);

/* The same for all the policies of a comparison.  A note that only some of them have names those. */
void print_compared_warnings_and_guesses(FILE *out, struct database *database, int64_t comparison_id);

/* A run's settings, and where each came from.  If `baseline_id` is not 0, only those that differ from that
 * run's. */
void print_timing_assumptions(FILE *out, struct database *database, int64_t run_id, int64_t baseline_id);

/* A run's warnings, without its guesses. */
void print_stored_warnings(FILE *out, struct database *database, int64_t run_id);

#endif
